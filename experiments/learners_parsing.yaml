description: >-
  Does EFG's standing depend on the learner? Each generator under each learner on UD Portuguese-Bosque, with
  their defaults but no shortcuts for speed. The parser is first order, which is all that a CRF can be, and predicts heads from gold tags.
task: parse
corpus: ud_portuguese_bosque
order: 1
labeller: null
learner: {patience: 2, pruning: null}
pruner: {least_probability: 0}
triple_beam: null
keep_model: false
grid: {learner.kind: [perceptron, mira, crf]}
systems:
  efg: {}
  manual: {}
  kernel: {}
