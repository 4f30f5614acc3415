description: >-
  Mostly indirect quotations in Portuguese news, over five folds of QuoTrees, a stand-in for GloboQuotes.
  Spans and authors are learned from words and POS tags. The corpus's third column is not read.
task: quote
corpus: quotrees
tuned: true
inputs: [word, pos]
keep_model: false
learner: {margin: 50}
tune:
  trials: 6
  batch: 2
  space:
    learner.margin: {low: 20, high: 1000, log: true}
    learner.recall_weight: {low: 1, high: 12, log: true}
systems:
  efg: {}
  manual: {note: The templates are our own.}
  basic: {}
  kernel: {}
  rule:
    note: The nearest mention beside a speech verb, for the quotations that the shared filter finds.
    attribution: rule
    tune: {trials: 0}
