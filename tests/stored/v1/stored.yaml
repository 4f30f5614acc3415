description: A spec that uses most kinds of key.
version: 1
task: chunk
corpus: {train: inputs/chunks.txt, dev: inputs/chunks.txt, test: inputs/chunks.txt}
columns: [word, pos, chunk]
seeds: [0, 1]
scheme: iob2
basic_features: {word: -1..1, pos: -1..1}
learner: {epochs: 2, margin: 10, decay: 0, patience: 2, refit: true}
keep_model: false
systems:
  efg: {features: {trees: 2, max_length: 2, max_templates: 3, damping: 0.5, min_count: 0}}
  manual: {features: {templates: ["word[0] pos[0]"]}, note: One conjunction.}
  kernel: {features: {degree: 2, scale: 0.5}, seeds: [0]}
  short: {extends: efg, system: efg, variant: short, dev_only: true, seeds: [0], grid: {learner.epochs: [1, 2]}}
tune:
  trials: 2
  space: {learner.margin: {low: 1, high: 100, log: true}}
