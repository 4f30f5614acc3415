description: >-
  The first-order EFG parsers of parsing_pt, as published and as we have improved it, with chunk and clause tags as
  basic features.
task: parse
corpus: conllx_portuguese_chunks
tuned: true
seeds: [0, 1, 2]
order: 1
inputs: [word, lemma, pos, xpos, feats, chunk, clause]
learner: {margin: 162, epochs: 10, patience: 2, refit: true, pruning: null}
pruner: {least_probability: 0}
triple_beam: null
labeller: {learner: {pruning: null}}
systems:
  predicted_tags: &predicted
    system: efg
    variant: predicted_tags
    note: The taggers learn from the parser's training sentences only, and are jackknifed over them.
    jackknife: 5
    predicted:
      chunk:
        inputs: [word, xpos]
        features: {max_templates: 60, max_rows: 300000}
        learner: {epochs: 6, margin: 40, dropout: 0, pruning: null}
      clause: {inputs: [word, xpos, chunk], learner: {epochs: 8}}
  # Table 1.2 of the thesis: efg_published of parsing_pt, with the two tags.
  efg_published:
    <<: *predicted
    system: efg_published
    pruner: null
    labeller: null
    without:
      ["*.morph", "*.open_conjunction", agreement, likeness, between.tags, between.unpaired,
       between.like_*, between.nouns, between.prepositions, between.finite_verbs]
    features:
      {kind: efg, select: false, trees: 1, max_length: 5, max_templates: null, simplify: false,
       criterion: gain_ratio, confidence: 0.25, frequent_values: 200, min_rows: 2, max_rows: 2500000, damping: 1}
    seeds: [0]
    keep_model: false
  gold_tags:
    system: efg
    variant: gold_tags
    seeds: [0]
    note: These tags are derived from the gold trees, and give much of them away. It shows a ceiling, and is not tuned.
    tune: {trials: 0}

tune:
  trials: 12
  space:
    learner.margin: {low: 30, high: 600, log: true}
