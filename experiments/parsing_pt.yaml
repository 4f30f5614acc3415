description: >-
  Portuguese dependency parsing on the CoNLL-X data. Every system parses the arcs that one shared pruner leaves,
  and all but efg_published see its best heads as basic features.
task: parse
corpus: conllx_portuguese
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed, so the pruner sees every arc, and the weights stay whole.
learner: {patience: 2, refit: true, pruning: null}
pruner: {least_probability: 0}
triple_beam: null
labeller: {learner: {pruning: null}}
order: 1
variant: first_order

systems:
  efg: {}
  efg_published:
    features:
      {kind: efg, select: false, trees: 1, max_length: 5, max_templates: 100, simplify: false,
       criterion: gain_ratio, confidence: 0.25, frequent_values: 200, min_rows: 2}
    without:
      [guide.*, "*.morph", "*.open_conjunction", agreement, likeness, between.tags, between.unpaired,
       between.like_*, between.nouns, between.prepositions, between.finite_verbs]
    seeds: [0]
    note: Without the basic features that we added, and cut to the 100 conjunctions with the most gain.
  manual: {note: "MSTParser's templates, and ours for the basic features that it lacks."}
  kernel: {seeds: [0], keep_model: false, learner: {epochs: 4}}
  basic: {seeds: [0]}
  efg_higher_order: {system: efg, variant: higher_order, order: 2}
  manual_higher_order:
    {system: manual, variant: higher_order, order: 2, features: manual, note: The grandparent templates are our own.}

tune:
  trials: 3
  space:
    learner.margin: {low: 30, high: 600, log: true}
