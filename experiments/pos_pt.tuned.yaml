# Written by `esl tune`: the settings that scored best on development data.
extends: pos_pt.yaml
systems:
  efg:
    learner: {margin: 54.1}
    features: {damping: 0.353}
    trials: 3
