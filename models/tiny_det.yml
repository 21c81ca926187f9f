# The tiny detector from scratch, near PP-OCRv6's own settings. It is sized for eight GPUs.
format_version: 1
task: det
tier: tiny

labels: []  # give labels=FILE, or synthetic=1
size: 640
deep_supervision: true
box_thresh: 0.4

batch_size: 8
learning_rate: 1e-3
steps: 500000
warmup: 2000
ema: 0.9998
save_every: 2000
