# Written by `esl tune`: the settings that scored best on development data.
extends: pos_en.yaml
systems:
  efg:
    learner: {margin: 50.0, dropout: 0.05}
    features: {damping: 0.6}
    trials: 3
    study:
      corpus: fbcac15e779206af
      chose: {learner.margin: 50.0, learner.dropout: 0.05, features.damping: 0.6}
  efg_published:
    learner: {margin: 188.0}
    trials: 3
    study:
      corpus: fbcac15e779206af
      chose: {learner.margin: 188.0}
      replacing: {learner.margin: 150}
  manual:
    learner: {margin: 40.0, dropout: 0.05}
    features: {damping: 1.0}
    trials: 3
    study:
      corpus: fbcac15e779206af
      chose: {learner.margin: 40.0, learner.dropout: 0.05, features.damping: 1.0}
  kernel:
    learner: {margin: 70.0, dropout: 0.05}
    features: {scale: 0.3}
    trials: 3
    study:
      corpus: fbcac15e779206af
      chose: {learner.margin: 70.0, learner.dropout: 0.05, features.scale: 0.3}
  basic:
    learner: {margin: 30.0, dropout: 0.05}
    trials: 3
    study:
      corpus: fbcac15e779206af
      chose: {learner.margin: 30.0, learner.dropout: 0.05}
