# @package _global_
# Spoken digits, on the split in the sheet. Give recordings=PATH of the Free Spoken Digit Dataset.
media:
  clean: false # The clips are trimmed already, and too short for the speech detector.
features:
  high_hz: 3800 # They are sampled at 8 kHz.
ltc:
  target: digit
  models: [ltc, gru]
