description: >-
  EFG, manual templates and a degree-2 kernel on Portuguese NP, VP and PP chunks, which we derive from Floresta's
  trees. The thesis's own derivation and split are unknown.
task: chunk
corpus: floresta
tuned: true
seeds: [0, 1, 2]
learner: {epochs: 12, patience: 3}
systems:
  efg: {}
  efg_published:
    features: {kind: efg, trees: 1, max_length: 5, max_templates: null, singles: false, simplify: false, damping: 1}
    learner: {margin: 300}
    tune: {space: {features.damping: null}}
  manual: {}
  kernel: {}
  basic: {tune: {space: {features.damping: null}}}
tune:
  trials: 8
  space:
    learner.margin: {low: 5, high: 500, log: true}
    features.damping: {low: 0.3, high: 1}
    features.scale: {low: 0.05, high: 1, log: true}
