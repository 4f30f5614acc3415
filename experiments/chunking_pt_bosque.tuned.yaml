# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_pt_bosque.yaml
systems:
  efg:
    learner: {margin: 21.0, dropout: 0.228}
    features: {damping: 0.732}
    trials: 8
    study:
      corpus: 47b295544db67c08
      chose: {learner.margin: 21.0, learner.dropout: 0.228, features.damping: 0.732}
  efg_published:
    learner: {margin: 5.9}
    trials: 8
    study:
      corpus: 47b295544db67c08
      chose: {learner.margin: 5.9}
      replacing: {learner.margin: 300}
  manual:
    learner: {margin: 24.4, dropout: 0.0867}
    features: {damping: 0.788}
    trials: 8
    study:
      corpus: 47b295544db67c08
      chose: {learner.margin: 24.4, learner.dropout: 0.0867, features.damping: 0.788}
  kernel:
    learner: {margin: 20.0, dropout: 0.15}
    features: {scale: 0.35}
    trials: 8
    study:
      corpus: 47b295544db67c08
      chose: {learner.margin: 20.0, learner.dropout: 0.15, features.scale: 0.35}
  basic:
    learner: {margin: 27.0, dropout: 0.019}
    trials: 8
    study:
      corpus: 47b295544db67c08
      chose: {learner.margin: 27.0, learner.dropout: 0.019}
