description: Does EFG's standing depend on the learner? Each generator under each learner on CoNLL-2000 chunks, all with their defaults.
task: chunk
corpus: conll2000
seeds: [0, 1, 2]
keep_model: false
grid: {learner.kind: [perceptron, mira, crf]}
systems:
  efg: {}
  manual: {}
  kernel: {}
