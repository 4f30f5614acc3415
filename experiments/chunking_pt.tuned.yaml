# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_pt.yaml
systems:
  efg:
    learner: {margin: 92.3, dropout: 0.0905}
    features: {damping: 0.991}
    trials: 8
  efg_published:
    learner: {margin: 45.4}
    trials: 8
  manual:
    learner: {margin: 27.0, dropout: 0.019}
    features: {damping: 0.993}
    trials: 8
  kernel:
    learner: {margin: 24.4, dropout: 0.0867}
    features: {scale: 0.296}
    trials: 8
  basic:
    learner: {margin: 27.0, dropout: 0.019}
    trials: 8
