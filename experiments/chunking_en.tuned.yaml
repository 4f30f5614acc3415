# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_en.yaml
systems:
  efg:
    learner: {margin: 21.0, dropout: 0.233}
    features: {damping: 0.732, max_templates: 100}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 21.0, learner.dropout: 0.233, features.damping: 0.732, features.max_templates: 100}
  efg_published:
    learner: {margin: 6.56}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 6.56}
      replacing: {learner.margin: 300}
  manual:
    learner: {margin: 20.6, dropout: 0.0728}
    features: {damping: 0.602}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 20.6, learner.dropout: 0.0728, features.damping: 0.602}
  kernel:
    learner: {margin: 20.0, dropout: 0.15}
    features: {scale: 0.35}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 20.0, learner.dropout: 0.15, features.scale: 0.35}
  basic:
    learner: {margin: 7.54, dropout: 0.207}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 7.54, learner.dropout: 0.207}
  efg_words:
    learner: {margin: 17.9, dropout: 0.128}
    features: {damping: 0.644, max_templates: 60}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 17.9, learner.dropout: 0.128, features.damping: 0.644, features.max_templates: 60}
  efg_published_words:
    learner: {margin: 6.56}
    trials: 12
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 6.56}
      replacing: {learner.margin: 300}
      key: 9773027e078ad7db
      dev_sentences: 894
      kind: viterbi efg
  manual_words:
    learner: {margin: 24.4, dropout: 0.119}
    features: {damping: 0.788}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 24.4, learner.dropout: 0.119, features.damping: 0.788}
  kernel_words:
    learner: {margin: 92.3, dropout: 0.122}
    features: {scale: 0.949}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 92.3, learner.dropout: 0.122, features.scale: 0.949}
  basic_words:
    learner: {margin: 8.0, dropout: 0.05}
    trials: 8
    study:
      corpus: 64ae087e645b7127
      chose: {learner.margin: 8.0, learner.dropout: 0.05}
  kernel_published_words:
    learner: {margin: 141.0}
    trials: 12
    study:
      key: dd5ccf81b141e4fb
      corpus: 64ae087e645b7127
      dev_sentences: 894
      kind: viterbi kernel
      chose: {learner.margin: 141.0}
      replacing: {learner.margin: 300}
