description: >-
  Carreras and Màrquez's chunking table. Filtering and ranking against a greedy tagger, with the same windows of
  words, spelling and POS tags. The two published systems share the kernel and have no margins. Both average their
  weights, as a vote of the filters and the ranker would take about half an hour for each run. The greedy tagger's
  takes two minutes, and has a row of its own.
task: chunk
corpus: conll2000
tuned: true
seeds: [0, 1]
method: filter_rank
basic_features: {word.lower: -2..2, word.shape: -1..1, word.suffix2: 0, word.suffix3: 0, word.prefix3: 0, pos: -2..2}
learner: {epochs: 12, patience: 3, refit: true}
tune:
  trials: 12
  batch: 2
  space:
    learner.margin: {low: 1, high: 60, log: true}
    learner.filter_margin: {low: 3, high: 60, log: true}
systems:
  fr_efg:
    note: Its dropout was chosen on development data, after the study of its margins.
    learner: {margin: 5, filter_margin: 15, dropout: 0.1, epochs: 16, patience: 6}

  # The published rules have no margins, and so nothing to tune but the epoch.
  fr_kernel:
    note: "As published: the kernel (a·b + 1)², no margins and no tuning. Its peer is fr_efg (no margins)."
    features: &kernel {kind: kernel, degree: 2, scale: 1}
    learner: &plain {margin: 0, filter_margin: 0}
    seeds: [0]
    tune: &untuned {trials: 0}
  fr_efg-plain: {system: fr_efg, variant: no margins, learner: *plain, tune: *untuned, seeds: [0]}
  bi_chunker: &greedy
    note: "As published: the kernel (a·b + 1)², no margin and no tuning."
    method: greedy
    seeds: [0, 1, 2]
    features: *kernel
    tune: *untuned
  bi_chunker-voted:
    {<<: *greedy, system: bi_chunker, variant: voted, learner: {vote: true}, seeds: [0], keep_model: false}
