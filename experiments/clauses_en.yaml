description: >-
  Carreras and Màrquez's clause table. Filtering and ranking with global feedback, against the same three
  functions trained as classifiers online, in batch and as SVMs. All share their basic features.
task: clause
corpus: conll2001
tuned: true
seeds: [0, 1, 2]
learner: {epochs: 15, patience: 3}
tune:
  trials: 6
  batch: 2
  space:
    learner.margin: {low: 3, high: 200, log: true}
    learner.filter_margin: {low: 3, high: 200, log: true}
systems:
  fr_efg:
    learner: {margin: 30, filter_margin: 60}
  co_vp:
    note: It has EFG templates, where the published system has the kernel.
    learner: {feedback: local, margin: 30, filter_margin: 30}
  cb_vp:
    note: It has EFG templates, where the published system has the kernel.
    learner: {feedback: batch, margin: 30, filter_margin: 30}
  svm:
    note: Linear SVMs over EFG's conjunctions, where the published ones have the kernel.
    learner: {feedback: svm, cost: 0.01}
    seeds: [0]  # they differ by 0.02 on development data
    tune:
      space: {learner.margin: null, learner.filter_margin: null, learner.cost: {low: 0.003, high: 0.3, log: true}}

  # The published rules have no margins, and so nothing to tune but the epoch.
  fr_kernel:
    note: "As published: the kernel (a·b + 1)², no margins and no tuning. Its peer is fr_efg (no margins)."
    features: {kind: kernel, degree: 2, scale: 1}
    learner: &plain {epochs: 20, patience: 4, margin: 0, filter_margin: 0}
    seeds: [0, 1]
    tune: &untuned {trials: 0}
  fr_efg-plain: {system: fr_efg, variant: no margins, learner: *plain, tune: *untuned, seeds: [0, 1]}
  co_vp-plain: {system: co_vp, variant: no margins, learner: {<<: *plain, feedback: local}, tune: *untuned, seeds: [0]}
  cb_vp-plain: {system: cb_vp, variant: no margins, learner: {<<: *plain, feedback: batch}, tune: *untuned, seeds: [0]}

  fr_efg-selected:
    system: fr_efg
    variant: selected templates
    note: Its templates are chosen by held-out gain. It has fr_efg's margins, and no study of its own.
    features: {kind: efg, select: true, ordered: true, trees: 2, max_length: 4, max_templates: 120, confidence: null}
    learner: {epochs: 12, margin: 30, filter_margin: 60}
    tune: *untuned
