# Written by `esl tune`: the settings that scored best on development data.
extends: quotes_quotrees.yaml
systems:
  efg:
    learner: {margin: 50.0, recall_weight: 3.0}
    trials: 6
    study:
      corpus: 84ee68f831e84b43
      chose: {learner.margin: 50.0, learner.recall_weight: 3.0}
      replacing: {learner.margin: 50}
  manual:
    learner: {margin: 37.8, recall_weight: 1.27}
    trials: 6
    study:
      corpus: 84ee68f831e84b43
      chose: {learner.margin: 37.8, learner.recall_weight: 1.27}
      replacing: {learner.margin: 50}
  basic:
    learner: {margin: 50.0, recall_weight: 3.0}
    trials: 6
    study:
      corpus: 84ee68f831e84b43
      chose: {learner.margin: 50.0, learner.recall_weight: 3.0}
      replacing: {learner.margin: 50}
  kernel:
    learner: {margin: 25.2, recall_weight: 5.0}
    trials: 6
    study:
      corpus: 84ee68f831e84b43
      chose: {learner.margin: 25.2, learner.recall_weight: 5.0}
      replacing: {learner.margin: 50}
