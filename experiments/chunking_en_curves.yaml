description: >-
  How the development score on CoNLL-2000 depends on the amount of training data, on the number of EFG's
  templates, and on each basic feature.
task: chunk
corpus: conll2000
basic_features: {word: -2..2, pos: -2..2}
keep_model: false
systems:
  efg: &sizes {grid: {train_sentences: [125, 500, 2000, 8042]}}
  manual: *sizes
  kernel: *sizes
  basic: *sizes
  templates: {system: efg, grid: {features.max_templates: [0, 4, 8, 16, 32, 64]}}
  ablation: {system: efg, ablate: [word, pos, "word[0]", "pos[0]", "*[-2]", "*[2]"]}
