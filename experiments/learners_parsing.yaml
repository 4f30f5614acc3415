description: >-
  Does EFG's standing depend on the learner? Each generator under each learner on UD Portuguese-Bosque, all with
  their defaults. The parser is first order, which is all that a CRF can be, and predicts heads from gold tags.
task: parse
corpus: ud_portuguese_bosque
order: 1
labeller: null
learner: {patience: 2}
keep_model: false
grid: {learner.kind: [perceptron, mira, crf]}
systems:
  efg: {}
  manual: {}
  kernel: {}
