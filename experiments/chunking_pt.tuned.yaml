# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_pt.yaml
systems:
  efg:
    learner: {margin: 92.3, dropout: 0.0905}
    features: {damping: 0.991}
    trials: 8
    study:
      corpus: 02fec6fc3bcfb612
      chose: {learner.margin: 92.3, learner.dropout: 0.0905, features.damping: 0.991}
  efg_published:
    learner: {margin: 45.4}
    trials: 12
    study:
      corpus: 02fec6fc3bcfb612
      chose: {learner.margin: 45.4}
      replacing: {learner.margin: 300}
      key: 1e62069ab6c62c44
      dev_sentences: 1390
      kind: viterbi efg
  manual:
    learner: {margin: 27.0, dropout: 0.019}
    features: {damping: 0.993}
    trials: 8
    study:
      corpus: 02fec6fc3bcfb612
      chose: {learner.margin: 27.0, learner.dropout: 0.019, features.damping: 0.993}
  kernel:
    learner: {margin: 24.4, dropout: 0.0867}
    features: {scale: 0.296}
    trials: 8
    study:
      corpus: 02fec6fc3bcfb612
      chose: {learner.margin: 24.4, learner.dropout: 0.0867, features.scale: 0.296}
  basic:
    learner: {margin: 27.0, dropout: 0.019}
    trials: 8
    study:
      corpus: 02fec6fc3bcfb612
      chose: {learner.margin: 27.0, learner.dropout: 0.019}
  kernel_published:
    learner: {margin: 300.0}
    trials: 12
    study:
      key: d4a860dc1f37c24a
      corpus: 02fec6fc3bcfb612
      dev_sentences: 1390
      kind: viterbi kernel
      chose: {learner.margin: 300.0}
      replacing: {learner.margin: 300}
