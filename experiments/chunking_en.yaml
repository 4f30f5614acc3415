description: >-
  EFG, manual templates and a degree-2 kernel on CoNLL-2000, with words and POS only and with rich features. The two
  published systems share their inputs and a plain large-margin perceptron, and EFG's tree sees every token.
task: chunk
corpus: conll2000
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed: longer training than the defaults, more rows for EFG, and no pruning.
learner: {refit: true, epochs: 20, pruning: null}

systems:
  # The task's default features: lowercased words, shapes, affixes and POS, with BIOES tags.
  efg: {variant: rich, features: &thorough {max_rows: 300000}}
  # As published, neither has dropout or shared updates, and the margin is all that is tuned.
  efg_published: &published_efg
    <<: &published
      variant: rich
      learner: {margin: 300, dropout: 0}
      sharing: 0
      tune:
        space:
          {learner.margin: {low: 5, high: 500, log: true}, learner.dropout: null, features.damping: null,
           features.max_templates: null, features.scale: null}
    features:
      {kind: efg, select: false, trees: 1, max_length: 4, max_templates: null, singles: false, simplify: false,
       damping: 1, min_count: 0, max_rows: 300000}
  kernel_published: &published_kernel
    <<: *published
    features: {kind: kernel, degree: 2, scale: 1}
    note: The kernel (a·b + 1)² in EFG's learner. The published figure came from SVMs.
  manual: {variant: rich}
  kernel: {variant: rich}
  basic: {variant: rich, tune: {space: {features.damping: null}}}

  # The thesis's inputs. Its Table 1.1 is the two published systems with these.
  efg_words:
    <<: &words {variant: words, scheme: iob2, basic_features: {word: -2..2, pos: -2..2}}
    system: efg
    features: *thorough
  efg_published_words: {<<: [*words, *published_efg], system: efg_published}
  kernel_published_words: {<<: [*words, *published_kernel], system: kernel_published}
  manual_words: {<<: *words, system: manual, features: manual}
  kernel_words: {<<: *words, system: kernel, features: kernel}
  basic_words: {<<: *words, system: basic, features: basic, tune: {space: {features.damping: null}}}

tune:
  trials: 12
  space:
    learner.margin: {low: 5, high: 100, log: true}
    learner.dropout: {low: 0.05, high: 0.25}
    features.damping: {low: 0.6, high: 1}
    features.max_templates: {low: 60, high: 120, step: 20}
    features.scale: {low: 0.1, high: 1, log: true}
