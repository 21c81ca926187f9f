# The tiny recogniser from scratch, near PP-OCRv6's own settings. It is sized for eight GPUs.
format_version: 1
task: rec
tier: tiny

labels: []  # give labels=FILE, or synthetic=1
dictionary: latin  # or a file with one character a line
extend_dictionary: true
height: 48
nrtr: true
teacher: null  # PP-OCRv6 distils this tier from a medium recogniser

batch_size: 85
learning_rate: 1e-3
steps: 500000
warmup: 25000
save_every: 2000
