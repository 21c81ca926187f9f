# Adapts an official recogniser to your lines:
#   ppocr6 train models/finetune_rec.yml labels=rec_gt.txt -o runs/mine
format_version: 1
task: rec
tier: small
init: official
freeze_norm: true  # a few lines of one kind would skew the norms' statistics
extend_dictionary: true

labels: []
synthetic: 0.4  # print, so that the model does not forget it
squeeze: [0.7, 1.05]

batch_size: 6
learning_rate: 2e-4
weight_decay: 0
steps: 160
warmup: 10
decay: 0.7
ema: 0.9
save_every: 40
