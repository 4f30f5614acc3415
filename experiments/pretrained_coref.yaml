description: What templates add to a frozen encoder in coreference over gold syntax. All systems share their learner's settings. The mention filter reads the vectors too, and always has templates.
task: coref
corpus: ontogum
gold_inputs: [lemma, pos, xpos, feats, head, deprel, speaker]
learner: {margin: 151, root_loss: 2}  # as the studies of coref_ontogum chose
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
