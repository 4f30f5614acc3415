description: EFG, manual templates and a degree-2 kernel on CoNLL-2000, with words and POS only and with rich features.
task: chunk
corpus: conll2000
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed: longer training than the defaults, more rows for EFG, and no pruning.
learner: {refit: true, epochs: 20, pruning: null}

systems:
  # The task's default features: lowercased words, shapes, affixes and POS, with BIOES tags.
  efg: {variant: rich, features: &thorough {max_rows: 300000}}
  efg_published: &published
    variant: rich
    features:
      {kind: efg, select: false, trees: 1, max_length: 4, max_templates: null, singles: false, simplify: false,
       damping: 1, min_count: 0, max_rows: 300000}
    learner: {margin: 300, epochs: 12, patience: 3, dropout: 0}
    sharing: 0
    tune:
      space:
        {learner.margin: {low: 5, high: 500, log: true}, learner.dropout: null, features.damping: null,
         features.max_templates: null}
  manual: {variant: rich}
  kernel: {variant: rich}
  basic: {variant: rich, tune: {space: {features.damping: null}}}

  # The thesis's inputs.
  efg_words:
    <<: &words {variant: words, scheme: iob2, basic_features: {word: -2..2, pos: -2..2}}
    system: efg
    features: *thorough
  efg_published_words: {<<: [*words, *published], system: efg_published}
  manual_words: {<<: *words, system: manual, features: manual}
  kernel_words: {<<: *words, system: kernel, features: kernel}
  basic_words: {<<: *words, system: basic, features: basic, tune: {space: {features.damping: null}}}

tune:
  trials: 8
  space:
    learner.margin: {low: 5, high: 100, log: true}
    learner.dropout: {low: 0.05, high: 0.25}
    features.damping: {low: 0.6, high: 1}
    features.max_templates: {low: 60, high: 120, step: 20}
    features.scale: {low: 0.1, high: 1, log: true}
