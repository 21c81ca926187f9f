# The built-in recogniser. Run gather.py first.
task: rec
tier: tiny
branches: false
dictionary: dictionary.txt
height: 32
step: 4
squeeze: [0.68, 0.98]  # times `stretch`
stretch: 0.8

synthetic: 1
no_text: 0.04
fonts:  # a folder named twice is used twice as often
  [data/fonts/book, data/fonts/book, data/fonts/office, data/fonts/office, data/fonts/emphasis,
   data/fonts/sans, data/fonts/typewriter, data/fonts/till, data/fonts/till, data/fonts/book,
   data/fonts/office, data/fonts/scripts]
texts:
  [data/words/english, data/words/english, data/words/english, data/words/english,
   data/words/english, data/words/english, data/words/english, data/words/french, data/words/french,
   data/words/western, data/words/western, data/words/other, data/words/russian, data/words/russian,
   data/words/cyrillic, data/words/greek, data/words/greek, data/words/vietnamese,
   data/words/vietnamese, data/words/vietnamese, data/words/english, data/words/other,
   data/words/other]

init: rec.safetensors
freeze_norm: true
optimizer: muon
learning_rate: 2e-3
weight_decay: 0.05
batch_size: 48
steps: 5000
warmup: 20
decay: 0.9
ema: 0.995
save_every: 100
seed: 6
