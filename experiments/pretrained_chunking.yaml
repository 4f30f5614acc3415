description: What templates add to a frozen encoder on English chunks. Every system has its defaults.
task: chunk
corpus: conll2000
seeds: [0, 1, 2]
keep_model: false
encoder:
  name: FacebookAI/roberta-base
  revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  layers: 5..8
  precision: bfloat16
variant: with vectors

systems:
  vectors_alone: {features: none}
  basic: {}
  manual: {}
  efg: {}
  efg_alone: {system: efg, variant: without vectors, encoder: null}
