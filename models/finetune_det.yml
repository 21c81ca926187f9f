# Adapts an official detector to your pages:
#   ppocr6 train models/finetune_det.yml labels=Label.txt -o runs/mine
format_version: 1
task: det
tier: small
init: official
freeze_norm: true  # a few pages of one kind would skew the norms' statistics

labels: []
synthetic: 0.25  # print, so that the model does not forget it
size: 384
threshold_head: false  # the official files lack it, and a short run cannot learn one
deep_supervision: false

batch_size: 4
learning_rate: 1e-4
weight_decay: 0
steps: 200
warmup: 20
decay: 0.7
ema: 0.9
save_every: 50
