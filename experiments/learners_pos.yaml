description: Does EFG's standing depend on the learner? Each generator under each learner on UD English-EWT's UPOS tags, all with their defaults.
task: pos
corpus: ud_english_ewt
seeds: [0, 1, 2]
keep_model: false
grid: {learner.kind: [perceptron, mira, crf]}
systems:
  efg: {}
  manual: {}
  kernel: {}
