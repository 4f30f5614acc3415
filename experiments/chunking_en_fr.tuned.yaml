# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_en_fr.yaml
systems:
  fr_efg:
    learner: {margin: 2.84, filter_margin: 59.9}
    trials: 6
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 2.84, learner.filter_margin: 59.9}
      replacing: {learner.margin: 5, learner.filter_margin: 15}
