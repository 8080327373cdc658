# Settings here apply to every run. docs/configuration.md lists all keys with their defaults.
defaults:
  - _self_
  - experiment: null

# With none of the three inputs, the pipeline runs on its generated demo corpus.
recordings: null
ava: null
au_tables: null

seed: 0
