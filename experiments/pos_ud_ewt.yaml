description: UPOS tagging on UD English-EWT with the task's defaults, as `esl train pos` would do it.
task: pos
corpus: ud_english_ewt
seeds: [0, 1, 2]
systems:
  efg: {}
  manual: {note: The templates are our own.}
  kernel: {}
  basic: {}
