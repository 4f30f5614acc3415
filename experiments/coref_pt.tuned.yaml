# Written by `esl tune`: the settings that scored best on development data.
extends: coref_pt.yaml
systems:
  efg:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: 965c127ecf80c114
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  manual:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: 965c127ecf80c114
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
  basic:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: 965c127ecf80c114
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
