# @package _global_
# CVMC's published recipe. Its MFCCs (python_speech_features' defaults) are what two_tower reads.
asd:
  models: [two_tower]
  two_tower:
    fusion: concat
    batch_size: 32
    max_epochs: 25
    learning_rate: 0.0001
    schedule: exponential
    decay: 0.95
    augment: true
