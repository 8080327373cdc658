# @package _global_
# How the two scores choose k, on 720 synthetic faces in four close and four far groups.
example: k_selection
sweep:
  face_space: top_variance
