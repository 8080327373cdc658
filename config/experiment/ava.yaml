# @package _global_
# The large sync model on a GPU, for AVA ActiveSpeaker. Give ava=DIR.
shards: 64
asd:
  holdout: 0.1
  sync:
    size: large
    batch_frames: 4800
    max_epochs: 30
    learning_rate: 0.001
    accelerator: gpu
    precision: bf16-mixed
    workers: 6
