description: >-
  EFG, manual templates and a degree-2 kernel on Portuguese NP, VP and PP chunks, which we derive from Floresta's
  trees. The thesis's own derivation and split are unknown. The two published systems share their inputs and a
  plain large-margin perceptron, and EFG's tree sees every token.
task: chunk
corpus: floresta
tuned: true
seeds: [0, 1, 2]
# The tables favour accuracy over speed: longer training and more templates than the defaults, and no pruning.
learner: {epochs: 20, pruning: null}
systems:
  efg: {features: {max_templates: 60, max_rows: 300000}}
  # Table 1.1 of the thesis. Neither has dropout or shared updates, and the margin is all that is tuned.
  efg_published:
    <<: &published
      learner: {margin: 300, dropout: 0}
      sharing: 0
      tune:
        space:
          {learner.margin: {low: 5, high: 500, log: true}, learner.dropout: null, features.damping: null,
           features.scale: null}
    features:
      {kind: efg, select: false, trees: 1, max_length: 5, max_templates: null, singles: false, simplify: false,
       damping: 1, min_count: 0, max_rows: 300000}
  kernel_published:
    <<: *published
    features: {kind: kernel, degree: 2, scale: 1}
    note: The kernel (a·b + 1)² in EFG's learner. The thesis does not say which kernel it used.
  manual: {}
  kernel: {}
  basic: {tune: {space: {features.damping: null}}}
tune:
  trials: 12
  space:
    learner.margin: {low: 5, high: 100, log: true}
    learner.dropout: {low: 0, high: 0.25}
    features.damping: {low: 0.6, high: 1}
    features.scale: {low: 0.1, high: 1, log: true}
