# Written by `esl tune`: the settings that scored best on development data.
extends: clauses_en.yaml
systems:
  fr_efg:
    learner: {margin: 30.0, filter_margin: 60.0}
    trials: 6
    study:
      corpus: 786c27037075b029
      chose: {learner.margin: 30.0, learner.filter_margin: 60.0}
      replacing: {learner.margin: 30, learner.filter_margin: 60}
  co_vp-efg:
    learner: {margin: 22.4, filter_margin: 139.0}
    trials: 6
    study:
      corpus: 786c27037075b029
      chose: {learner.margin: 22.4, learner.filter_margin: 139.0}
      replacing: {learner.margin: 30, learner.filter_margin: 30}
  cb_vp-efg:
    learner: {margin: 30.0, filter_margin: 30.0}
    trials: 6
    study:
      corpus: 786c27037075b029
      chose: {learner.margin: 30.0, learner.filter_margin: 30.0}
      replacing: {learner.margin: 30, learner.filter_margin: 30}
  svm:
    learner: {cost: 0.0402}
    trials: 6
    study:
      corpus: 786c27037075b029
      chose: {learner.cost: 0.0402}
      replacing: {learner.cost: 0.01}
