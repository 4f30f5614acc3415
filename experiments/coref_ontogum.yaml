description: >-
  English coreference on OntoGUM, a stand-in for OntoNotes, with predicted mentions over gold dependencies.
  All systems share their candidate mentions and basic features. The ablations see development data only.
task: coref
corpus: ontogum
tuned: true
seeds: [0, 1, 2]
gold_inputs: [lemma, pos, xpos, feats, head, deprel, speaker]
learner: {epochs: 8, patience: 3}
tune:
  trials: 4
  batch: 2
  space:
    learner.margin: {low: 50, high: 500, log: true}
    learner.root_loss: {low: 1, high: 2, step: 0.25}
    learner.false_link_loss: {low: 0.25, high: 1, step: 0.125}
systems:
  efg: {}
  efg_published:
    note: The thesis's features of pairs only, its losses, no dropout, an update for each document, and one pruned tree.
    entity_features: false
    features: {kind: efg, select: false, trees: 1, max_length: 5, max_templates: 200, confidence: 0.25, singles: false, simplify: false}
    learner: {update: document, epochs: 12, margin: 300, dropout: 0, root_loss: 1.5, false_link_loss: 1}
    tune: {space: {learner.root_loss: null, learner.false_link_loss: null}}
  manual: {note: The templates are our own.}
  basic: {}
  kernel:
    note: Untuned and stopped after three epochs, as its 10,000 templates are slow.
    seeds: [0]
    keep_model: false
    learner: {epochs: 3}
    tune: &untuned {trials: 0}
  efg-refit: &refit
    extends: efg
    system: efg
    variant: training plus development data
    seeds: [0, 1]
    learner: {refit: true, margin: 151, root_loss: 2}  # as both systems' studies chose
    tune: *untuned
  manual-refit: {<<: *refit, extends: manual, system: manual}
  efg-gold:
    system: efg
    variant: gold mentions
    mentions: gold
    seeds: [0]
    gold_inputs: [mentions, lemma, pos, xpos, feats, head, deprel, speaker]
    tune: *untuned

  whole: &ablation
    system: ablation
    variant: nothing removed
    dev_only: true
    seeds: [0]
    keep_model: false
    tune: *untuned
  no-efg: {<<: *ablation, variant: without EFG, features: basic}
  no-root-loss: {<<: *ablation, variant: without the root loss, learner: {root_loss: 1, false_link_loss: 1}}
  closest: {<<: *ablation, variant: closest-antecedent trees, learner: {trees: closest}}
  no-entities: {<<: *ablation, variant: without entity features, entity_features: false}
