description: >-
  Carreras and Màrquez's chunking table. Filtering and ranking against a greedy tagger, with the same windows of
  words, spelling and POS tags.
task: chunk
corpus: conll2000
tuned: true
seeds: [0, 1]
method: filter_rank
basic_features: {word.lower: -2..2, word.shape: -1..1, word.suffix2: 0, word.suffix3: 0, word.prefix3: 0, pos: -2..2}
learner: {epochs: 12, patience: 3, refit: true}
tune:
  trials: 6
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
  bi_chunker:
    note: "As published: the kernel (a·b + 1)², no margin and no tuning."
    method: greedy
    seeds: [0, 1, 2]
    features: *kernel
    tune: *untuned
