description: >-
  The thesis's quotation experiment, with gold entities and coreference. The reader follows a description of
  the files and has not been tried on them, and the settings are untuned.
task: quote
corpus: globoquotes
tuned: true
inputs: [word, pos, ne, coref]
seeds: [0, 1, 2]
tune:
  trials: 12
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
