# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_pt_bosque.yaml
systems:
  efg:
    learner: {margin: 66.9}
    features: {damping: 0.353}
    trials: 8
  efg_published:
    learner: {margin: 5.9}
    trials: 8
  manual:
    learner: {margin: 45.4}
    features: {damping: 0.939}
    trials: 8
  kernel:
    learner: {margin: 50.0}
    features: {scale: 0.3}
    trials: 8
  basic:
    learner: {margin: 45.4}
    trials: 8
