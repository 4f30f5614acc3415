description: Portuguese POS tagging on Mac-Morpho, with the published split.
task: pos
corpus: mac_morpho
tuned: true
seeds: [0, 1, 2]
learner: {epochs: 6, patience: 2, refit: true}

systems:
  efg: {}
  efg_published:
    features: {kind: efg, trees: 1, max_length: 4, max_templates: 100, singles: false, simplify: false, damping: 1}
    learner: {margin: 150}
    seeds: [0]
    note: Cut to the 100 conjunctions with the most gain.
    tune: {space: {features.damping: null}}
  manual: {note: The templates are our own.}
  kernel: {seeds: [0]}
  basic: {tune: {space: {features.damping: null}}}

tune:
  trials: 3
  space:
    learner.margin: {low: 10, high: 200, log: true}
    features.damping: {low: 0.3, high: 1}
    features.scale: {low: 0.05, high: 0.5, log: true}
