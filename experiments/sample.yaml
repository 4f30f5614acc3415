description: The three-way comparison on a synthetic sample. It needs no download, and its scores mean nothing.
report: false
task: chunk
corpus: sample
basic_features: {word: -2..2, pos: -2..2}
seeds: [0, 1, 2]
systems:
  efg: {features: {kind: efg}}
  manual: {features: {kind: manual}}
  kernel: {features: {kind: kernel, degree: 2}}
tune:
  trials: 12
  space:
    learner.margin: {low: 1, high: 1000, log: true}
    features.damping: {low: 0.2, high: 1}
    features.max_length: {low: 2, high: 4}
    features.scale: {low: 0.05, high: 2, log: true}
