# @package _global_
# The LTC against a GRU on unevenly sampled sinusoids, over five seeds. Both train alike.
example: irregular_sampling
ltc:
  models: [ltc, gru]
  hidden_size: 32
  readout: last
  dropout: 0
  label_smoothing: 0
  batch_size: 64
  learning_rate: 0.03
  schedule: cosine
  max_epochs: 60
  patience: null
  gradient_clip: 1
