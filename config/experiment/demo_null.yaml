# @package _global_
# The demo with nothing to find: voices are dealt out independently of faces.
demo:
  voices_follow_faces: false
