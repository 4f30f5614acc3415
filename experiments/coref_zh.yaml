description: >-
  Chinese coreference on MMC-Zh, a weak stand-in for OntoNotes: television dialogue with characters as tokens
  and projected annotation. It trains on the development file, with learned mentions. Singletons count.
task: coref
corpus: mmc-zh
tuned: true
seeds: [0, 1, 2]
learner: {epochs: 8, patience: 3}
tune:
  trials: 4
  batch: 2
  space:
    learner.margin: {low: 100, high: 1000, log: true}
    learner.root_loss: {low: 1, high: 3, step: 0.25}
    learner.false_link_loss: {low: 0.25, high: 1, step: 0.125}
systems:
  efg: {}
  manual: {note: The templates are our own.}
  basic: {}
