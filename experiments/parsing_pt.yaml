description: >-
  Portuguese dependency parsing on the CoNLL-X data. The two published systems are first order, unpruned and
  unlabelled, and share the thesis's basic features and their learner. Every other system parses the arcs that one
  shared pruner leaves, and sees its best heads as basic features.
task: parse
corpus: conllx_portuguese
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed, so the pruner sees every arc, and the weights stay whole.
learner: {epochs: 10, patience: 2, refit: true, pruning: null}
pruner: {least_probability: 0}
triple_beam: null
labeller: {learner: {pruning: null}}
order: 1
variant: first_order

systems:
  # Table 1.1 of the thesis. The two differ in their templates alone.
  efg_published:
    <<: &published
      pruner: null
      labeller: null
      without:
        ["*.morph", "*.open_conjunction", agreement, likeness, between.tags, between.unpaired,
         between.like_*, between.nouns, between.prepositions, between.finite_verbs]
      seeds: [0]
      keep_model: false
    # Few of all the arcs are gold, so a tree needs millions of rows.
    features:
      {kind: efg, select: false, trees: 1, max_length: 5, max_templates: null, simplify: false,
       criterion: gain_ratio, confidence: 0.25, frequent_values: 200, min_rows: 2, max_rows: 2500000, damping: 1}
    note: One tree, grown on 2.5 million of the arcs, and all its templates.
  manual_published:
    <<: *published
    features: manual
    note: Those of MSTParser's templates that the thesis's basic features allow.

  efg: {}
  manual: {note: "MSTParser's templates, and ours for the basic features that it lacks."}
  kernel: {seeds: [0], keep_model: false, learner: {epochs: 4}}
  basic: {seeds: [0]}
  efg_higher_order: {system: efg, variant: higher_order, order: 2}
  manual_higher_order:
    {system: manual, variant: higher_order, order: 2, features: manual, note: The grandparent templates are our own.}

tune:
  trials: 12
  space:
    learner.margin: {low: 30, high: 600, log: true}
