description: What templates add to a frozen encoder in parsing with gold tags. All systems share their learner's settings and the pruner.
task: parse
corpus: ud_portuguese_bosque
labeller: null
learner: {margin: 200, patience: 2}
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
