description: >-
  Portuguese coreference on Corref-PT, which the thesis did not use. It has automatic tags and no syntax,
  so mentions are learned.
task: coref
corpus: corref-pt
tuned: true
seeds: [0, 1]
learner: {epochs: 8, patience: 2}
tune:
  trials: 4
  batch: 2
  space:
    learner.margin: {low: 50, high: 500, log: true}
    learner.root_loss: {low: 1, high: 2, step: 0.25}
    learner.false_link_loss: {low: 0.25, high: 1, step: 0.125}
systems:
  efg: {}
  manual: {note: The templates are our own.}
  basic: {}
