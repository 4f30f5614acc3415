description: Dependency parsing on UD English-EWT with the task's defaults, from gold tags and from words alone.
task: parse
corpus: ud_english_ewt
learner: {patience: 2}
order: 1
variant: first_order

systems:
  efg: {}
  manual: {note: "MSTParser's templates, and ours for the basic features that it lacks."}
  efg_higher_order: {system: efg, variant: higher_order, order: 2}
  efg_from_words: {system: efg, variant: first_order_predicted_tags, predicted: {pos: {}}}
