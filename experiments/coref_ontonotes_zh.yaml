description: >-
  Chinese coreference on the CoNLL-2012 data, with mentions from its trees. The corpus is licensed, so
  these settings are untuned. The published figure comes from an older scorer.
task: coref
corpus: ontonotes_zh
tuned: true
seeds: [0]
learner: {epochs: 8, patience: 3}
tune:
  trials: 12
  batch: 2
  space:
    learner.margin: {low: 50, high: 500, log: true}
    learner.root_loss: {low: 1, high: 2, step: 0.25}
    learner.false_link_loss: {low: 0.25, high: 1, step: 0.125}
systems:
  efg: {}
  manual: {note: The templates are our own.}
  basic: {}
