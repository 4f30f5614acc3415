# Written by `esl tune`: the settings that scored best on development data.
extends: coref_zh.yaml
systems:
  efg:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: ae506d883d0c919e
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  manual:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: ae506d883d0c919e
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  basic:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: ae506d883d0c919e
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
