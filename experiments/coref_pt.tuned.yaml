# Written by `esl tune`: the settings that scored best on development data.
extends: coref_pt.yaml
systems:
  efg:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
  manual:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
  basic:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
