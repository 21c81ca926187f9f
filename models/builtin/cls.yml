# The built-in line classifier. Run gather.py first.
task: cls
tier: tiny
branches: false
height: 32
stretch: 0.8
squeeze: [0.7, 1.0]

synthetic: 1
no_text: 0.05
fonts:  # a folder named twice is used twice as often
  [data/fonts/book, data/fonts/book, data/fonts/office, data/fonts/office, data/fonts/emphasis,
   data/fonts/sans, data/fonts/typewriter, data/fonts/till, data/fonts/till, data/fonts/scripts,
   data/fonts/scripts]
texts:
  [data/words/english, data/words/english, data/words/english, data/words/english,
   data/words/french, data/words/western, data/words/other, data/words/other, data/words/vietnamese,
   data/words/vietnamese, data/words/vietnamese, data/words/russian, data/words/russian,
   data/words/russian, data/words/cyrillic, data/words/greek, data/words/greek, data/words/greek,
   data/words/han, data/words/han, data/words/hangul, data/words/arabic, data/words/hebrew,
   data/words/devanagari, data/words/thai, data/words/tamil, data/words/telugu, data/words/georgian,
   data/words/armenian, data/words/armenian]

init: cls.safetensors
freeze_norm: true
optimizer: muon
learning_rate: 3e-3
weight_decay: 0.05
batch_size: 48
steps: 3000
warmup: 30
decay: 0.8
ema: 0.995
save_every: 200
seed: 3
