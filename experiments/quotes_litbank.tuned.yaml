# Written by `esl tune`: the settings that scored best on development data.
extends: quotes_litbank.yaml
systems:
  efg:
    learner: {margin: 78.6, recall_weight: 1.03}
    trials: 6
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 78.6, learner.recall_weight: 1.03}
      replacing: {learner.margin: 400}
  manual:
    learner: {margin: 901.0, recall_weight: 2.46}
    trials: 6
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 901.0, learner.recall_weight: 2.46}
  basic:
    learner: {margin: 181.0, recall_weight: 1.21}
    trials: 6
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 181.0, learner.recall_weight: 1.21}
  kernel:
    learner: {margin: 29.9, recall_weight: 8.56}
    trials: 6
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 29.9, learner.recall_weight: 8.56}
