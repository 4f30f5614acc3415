# Written by `esl tune`: the settings that scored best on development data.
extends: quotes_quotrees.yaml
systems:
  efg:
    learner: {margin: 50.0, recall_weight: 3.0}
    trials: 6
  manual:
    learner: {margin: 37.8, recall_weight: 1.27}
    trials: 6
  basic:
    learner: {margin: 50.0, recall_weight: 3.0}
    trials: 6
  kernel:
    learner: {margin: 25.2, recall_weight: 5.0}
    trials: 6
