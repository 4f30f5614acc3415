description: From EFG as published to ours on CoNLL-2000, one remedy at a time, with words and POS only. Development data.
task: chunk
corpus: conll2000
dev_only: true
keep_model: false
scheme: iob2
basic_features: {word: -2..2, pos: -2..2}
learner: {epochs: 10, patience: null, dropout: 0, pruning: null}
sharing: 0
system: efg

systems:
  literal:
    variant: 0 as published but without a margin
    features:
      {kind: efg, select: false, trees: 1, max_length: 6, max_templates: null, singles: false, simplify: false,
       damping: 1, min_count: 0, max_rows: 300000}
    learner: {margin: 0}
  margin: {extends: literal, variant: 1 with a margin, learner: {margin: 300}}
  singles: {extends: margin, variant: 2 and single features, features: {singles: true}}
  damped: {extends: singles, variant: 3 and damping by length, features: {damping: 0.5}, learner: {margin: 50}}
  short: {extends: damped, variant: 4 and four short trees, features: {trees: 4, max_length: 3, max_templates: 80}}
  counted: {extends: short, variant: 5 and a count cut-off, features: {min_count: 2}}
  selected: {extends: counted, variant: 6 and held-out selection, features: {select: true, max_templates: 60, damping: 0.8}}
  longer: {extends: selected, variant: 7 and twice the epochs, learner: {epochs: 20}}
  dropped: {extends: longer, variant: 8 and dropout, learner: {dropout: 0.15}}
  shared: {extends: dropped, variant: 9 and updates shared within a type, sharing: 0.5}
