description: >-
  Coreference in English fiction, over LitBank's folds, from words alone. Mentions are gold and
  singletons count, unless a variant says otherwise. Its settings and features were chosen on development sets,
  so the two folds that test on those books are left out.
task: coref
corpus: litbank
tuned: true
# Fold 0's development books are fold 9's test set, and fold 1's are fold 0's.
only_folds: [1, 2, 3, 4, 5, 6, 7, 8]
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
