# The medium recogniser from scratch, near PP-OCRv6's own settings. It is sized for eight GPUs.
format_version: 1
task: rec
tier: medium

labels: []  # give labels=FILE, or synthetic=1
dictionary: latin  # or a file with one character a line
extend_dictionary: true
height: 48
nrtr: true

batch_size: 42
learning_rate: 5e-4
steps: 500000
warmup: 25000
save_every: 2000
