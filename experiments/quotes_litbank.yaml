description: >-
  Quotations and their speakers in English fiction, over LitBank's folds, a stand-in for GloboQuotes.
  As in the thesis, mentions and coreference are gold, so an "I" in a quotation points to its speaker.
  Settings were chosen on the first fold's development set, so the fold that tests on it is left out.
task: quote
corpus: litbank
tuned: true
# Fold 0's development books chose the defaults too, so fold 9 is left out even without a study.
only_folds: [0, 1, 2, 3, 4, 5, 6, 7, 8]
inputs: [word, coref]
keep_model: false
tune:
  trials: 6
  batch: 2
  space:
    learner.margin: {low: 20, high: 1000, log: true}
    learner.recall_weight: {low: 1, high: 12, log: true}
systems:
  efg: {learner: {margin: 400}}
  efg-mira: {system: efg, variant: MIRA, learner: {kind: mira}, tune: {trials: 0}}
  manual: {note: The templates are our own.}
  basic: {}
  kernel: {}
  rule:
    note: The nearest mention beside a speech verb, for the quotations that the shared filter finds.
    attribution: rule
    tune: {trials: 0}
  efg-words: {system: efg, variant: words only, inputs: [word], learner: {margin: 400}, tune: {trials: 0}}
