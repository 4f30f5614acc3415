# Written by `esl tune`: the settings that scored best on development data.
extends: pos_en.yaml
systems:
  efg:
    learner: {margin: 30.0}
    features: {damping: 0.5}
    trials: 3
  efg_published:
    learner: {margin: 185.0}
    trials: 3
  manual:
    learner: {margin: 54.1}
    features: {damping: 0.353}
    trials: 3
  kernel:
    learner: {margin: 50.0}
    features: {scale: 0.3}
    trials: 3
  basic:
    learner: {margin: 30.0}
    trials: 3
