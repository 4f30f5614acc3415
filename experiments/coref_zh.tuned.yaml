# Written by `esl tune`: the settings that scored best on development data.
extends: coref_zh.yaml
systems:
  efg:
    learner: {margin: 500.0, root_loss: 1.5, false_link_loss: 0.5}
    trials: 4
  manual:
    learner: {margin: 301.0, root_loss: 3.0, false_link_loss: 0.5}
    trials: 4
  basic:
    learner: {margin: 200.0, root_loss: 1.5, false_link_loss: 0.5}
    trials: 4
