description: >-
  Chinese coreference on MMC-Zh, a weak stand-in for OntoNotes: television dialogue with characters as tokens
  and projected annotation. It trains on the development file, with learned mentions. Singletons count.
task: coref
corpus: mmc-zh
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
