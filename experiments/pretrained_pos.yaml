description: What templates add to a frozen encoder on Portuguese POS tags. Every system has its defaults.
task: pos
corpus: mac_morpho
keep_model: false
encoder:
  name: FacebookAI/xlm-roberta-base
  revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
  layers: 5..8
  precision: bfloat16
variant: with vectors

systems:
  vectors_alone: {features: none}
  basic: {}
  manual: {}
  efg: {}
  efg_alone: {system: efg, variant: without vectors, encoder: null}
