# @package _global_
# VGG16 as the visual tower, frozen to each depth, against the same network from random weights.
asd:
  models: [transfer]
variants:
  - asd.transfer.frozen_blocks: 0
  - asd.transfer.frozen_blocks: 1
  - asd.transfer.frozen_blocks: 2
  - asd.transfer.frozen_blocks: 3
  - asd.transfer.frozen_blocks: 4
  - asd.transfer.frozen_blocks: 5
  - asd.transfer.frozen_blocks: 0
    asd.transfer.weights: random
