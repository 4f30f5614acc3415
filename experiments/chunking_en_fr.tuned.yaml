# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_en_fr.yaml
systems:
  fr_efg:
    learner: {margin: 2.84, filter_margin: 59.9}
    trials: 6
