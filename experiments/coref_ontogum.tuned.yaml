# Written by `esl tune`: the settings that scored best on development data.
extends: coref_ontogum.yaml
systems:
  efg:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: c5cc70f3c8956de5
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  efg_published:
    learner: {margin: 183.0}
    trials: 4
    study:
      corpus: c5cc70f3c8956de5
      chose: {learner.margin: 183.0}
      replacing: {learner.margin: 300}
  manual:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: c5cc70f3c8956de5
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  basic:
    learner: {margin: 100.0, root_loss: 1.5, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: c5cc70f3c8956de5
      chose: {learner.margin: 100.0, learner.root_loss: 1.5, learner.false_link_loss: 0.5}
