description: >-
  Coreference in English fiction, over LitBank's folds, from words alone. Mentions are gold and
  singletons count, unless a variant says otherwise. Settings were chosen on the first fold's development set,
  so the fold that tests on it is left out.
task: coref
corpus: litbank
tuned: true
mentions: gold
gold_inputs: [mentions]
keep_model: false
learner: {epochs: 6, patience: 2, root_loss: 1, false_link_loss: 1}
tune:
  trials: 4
  batch: 2
  space:
    learner.margin: {low: 50, high: 500, log: true}
    learner.root_loss: {low: 1, high: 2, step: 0.25}
    learner.false_link_loss: {low: 0.25, high: 1, step: 0.125}
systems:
  efg: {features: {max_templates: 150, max_rows: 150000}}
  manual: {note: The templates are our own.}
  basic: {}
  efg-linked: {extends: efg, system: efg, variant: without singletons, singletons: false}
