# Written by `esl tune`: the settings that scored best on development data.
extends: parsing_pt.yaml
systems:
  efg:
    learner: {margin: 162.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 162.0}
  efg_published:
    learner: {margin: 200.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 200.0}
  manual:
    learner: {margin: 200.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 200.0}
  kernel:
    learner: {margin: 162.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 162.0}
  basic:
    learner: {margin: 162.0}
    trials: 3
  # These two studies ran before arcs had guide features. Both kept the default.
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 162.0}
  efg_higher_order:
    learner: {margin: 200.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 200.0}
  manual_higher_order:
    learner: {margin: 200.0}
    trials: 3
    study:
      corpus: 0d99d993843e66d2
      chose: {learner.margin: 200.0}
