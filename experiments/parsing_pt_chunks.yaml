description: >-
  The first-order EFG parser of parsing_pt, with its settings, and with chunk and clause tags as basic features.
task: parse
corpus: conllx_portuguese_chunks
seeds: [0, 1, 2]
order: 1
inputs: [word, lemma, pos, xpos, feats, chunk, clause]
learner: {margin: 162, patience: 2, refit: true, pruning: null}
pruner: {least_probability: 0}
triple_beam: null
labeller: {learner: {pruning: null}}
systems:
  predicted_tags:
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
  gold_tags:
    system: efg
    variant: gold_tags
    seeds: [0]
    note: These tags are derived from the gold trees, and give much of them away.
