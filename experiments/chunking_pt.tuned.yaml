# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_pt.yaml
systems:
  efg:
    learner: {margin: 119.0}
    features: {damping: 0.325}
    trials: 8
  efg_published:
    learner: {margin: 45.4}
    trials: 8
  manual:
    learner: {margin: 31.2}
    features: {damping: 0.971}
    trials: 8
  kernel:
    learner: {margin: 483.0}
    features: {scale: 0.551}
    trials: 8
  basic:
    learner: {margin: 32.5}
    trials: 8
