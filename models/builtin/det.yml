# The built-in detector. Run gather.py first.
task: det
tier: tiny
branches: false
threshold_head: false
deep_supervision: false
size: 224
min_text_size: 4

synthetic: 1
fonts:  # a folder named twice is used twice as often
  [data/fonts/book, data/fonts/book, data/fonts/office, data/fonts/office, data/fonts/emphasis,
   data/fonts/sans, data/fonts/typewriter, data/fonts/till, data/fonts/till, data/fonts/scripts]
texts:
  [data/words/english, data/words/english, data/words/english, data/words/english,
   data/words/english, data/words/english, data/words/english, data/words/english,
   data/words/english, data/words/english, data/words/french, data/words/french, data/words/western,
   data/words/western, data/words/russian, data/words/greek, data/words/vietnamese,
   data/words/vietnamese, data/words/han, data/words/arabic, data/words/devanagari, data/words/thai]

init: det.safetensors
freeze_norm: true
optimizer: muon
learning_rate: 2.5e-3
weight_decay: 0.05
batch_size: 4
steps: 6500
warmup: 50
decay: 0.6
ema: 0.997
save_every: 100
seed: 5
