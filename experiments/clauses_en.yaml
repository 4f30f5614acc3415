description: >-
  Carreras and Màrquez's clause table. Filtering and ranking with global feedback, against the same three
  functions trained as classifiers online, in batch and as SVMs. All share their basic features. The three published
  perceptrons also share the kernel, have no margins, and predict by vote. The other perceptrons average their weights,
  as a vote adds about four minutes to a run.
task: clause
corpus: conll2001
tuned: true
seeds: [0, 1, 2]
learner: {epochs: 20, patience: 4}
tune:
  trials: 12
  batch: 2
  space:
    learner.margin: {low: 3, high: 200, log: true}
    learner.filter_margin: {low: 3, high: 200, log: true}
systems:
  # The slides' three perceptrons differ in their feedback alone. With a fixed kernel and no margins, they have
  # nothing to tune but the epoch.
  fr_kernel: &published
    note: "As published: the kernel (a·b + 1)², no margins, and a vote. Only the epoch is chosen."
    features: {kind: kernel, degree: 2, scale: 1}
    learner: &voted {margin: 0, filter_margin: 0, vote: true}
    seeds: [0]
    keep_model: false
    tune: &untuned {trials: 0}
  co_vp: {<<: *published, learner: {<<: *voted, feedback: local}}
  cb_vp: {<<: *published, learner: {<<: *voted, feedback: batch}}
  svm:
    note: Linear SVMs over EFG's conjunctions. The published ones have the kernel, which would take 9 GB for each filter.
    learner: {feedback: svm, cost: 0.01}
    seeds: [0]  # they differ by 0.02 on development data
    tune:
      space: {learner.margin: null, learner.filter_margin: null, learner.cost: {low: 0.003, high: 0.3, log: true}}

  # The same three kinds of feedback with EFG's templates and with margins, which are ours.
  fr_efg:
    learner: {margin: 30, filter_margin: 60}
  co_vp-efg:
    {system: co_vp, variant: EFG and margins, learner: {feedback: local, margin: 30, filter_margin: 30}}
  cb_vp-efg:
    {system: cb_vp, variant: EFG and margins, learner: {feedback: batch, margin: 30, filter_margin: 30}}

  # EFG against the kernel, under the published rule.
  fr_kernel-averaged:
    <<: *published
    system: fr_kernel
    variant: averaged
    note: It averages its weights, as the authors' papers do. Its peer is fr_efg (no margins).
    learner: &plain {margin: 0, filter_margin: 0}
    seeds: [0, 1]
  fr_efg-plain: {system: fr_efg, variant: no margins, learner: *plain, tune: *untuned, seeds: [0, 1]}

  fr_efg-selected:
    system: fr_efg
    variant: selected templates
    note: Its templates are chosen by held-out gain. It has fr_efg's margins, and no study of its own.
    features: {kind: efg, select: true, ordered: true, trees: 2, max_length: 4, max_templates: 120, confidence: null}
    learner: {epochs: 12, margin: 30, filter_margin: 60}
    tune: *untuned
