description: Portuguese POS tagging on Mac-Morpho, with the published split.
task: pos
corpus: mac_morpho
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed: longer training than the defaults, more rows for EFG, and no pruning.
learner: {epochs: 8, patience: 3, refit: true, pruning: null}

systems:
  efg: {features: {max_rows: 300000}}
  efg_wider:
    system: efg
    variant: wider window
    note: It has more affixes and context than the other systems, so it shows what those add, and not what EFG does.
    basic_features:
      {word: 0, word.lower: -2..2, word.tags: -3..3, word.shape: -2..2, word.suffix1: -1..1, word.suffix2: -1..1,
       word.suffix3: -1..1, word.suffix4: 0, word.suffix5: 0, word.suffix6: 0, word.prefix1: 0, word.prefix2: 0,
       word.prefix3: 0, word.prefix5: 0, word.length: 0}
    features: {max_rows: 300000, damping: 0.6}
    learner: {epochs: 10, margin: 50, dropout: 0.08}
    tune: {trials: 0}
  efg_published:
    features:
      {kind: efg, select: false, trees: 1, max_length: 4, max_templates: 100, singles: false, simplify: false,
       damping: 1, max_rows: 300000}
    learner: {margin: 150, dropout: 0}
    seeds: [0]
    note: Cut to the 100 conjunctions with the most gain.
    tune: {space: {features.damping: null, learner.dropout: null}}
  manual: {note: The templates are our own.}
  kernel: {seeds: [0], keep_model: false}
  basic: {tune: {space: {features.damping: null}}}

tune:
  trials: 12
  space:
    learner.margin: {low: 20, high: 200, log: true}
    learner.dropout: {low: 0, high: 0.1}
    features.damping: {low: 0.4, high: 1}
    features.scale: {low: 0.05, high: 0.5, log: true}
