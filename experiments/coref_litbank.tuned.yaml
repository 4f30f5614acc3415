# Written by `esl tune`: the settings that scored best on development data.
extends: coref_litbank.yaml
systems:
  efg:
    learner: {margin: 200.0, root_loss: 1.0, false_link_loss: 1.0}
    trials: 4
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 200.0, learner.root_loss: 1.0, learner.false_link_loss: 1.0}
      replacing: {learner.root_loss: 1, learner.false_link_loss: 1}
  manual:
    learner: {margin: 470.0, root_loss: 1.25, false_link_loss: 1.0}
    trials: 4
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 470.0, learner.root_loss: 1.25, learner.false_link_loss: 1.0}
      replacing: {learner.root_loss: 1, learner.false_link_loss: 1}
  basic:
    learner: {margin: 100.0, root_loss: 1.0, false_link_loss: 1.0}
    trials: 4
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 100.0, learner.root_loss: 1.0, learner.false_link_loss: 1.0}
      replacing: {learner.root_loss: 1, learner.false_link_loss: 1}
  efg-linked:
    learner: {margin: 151.0, root_loss: 2.0, false_link_loss: 0.5}
    trials: 4
    study:
      corpus: a30a7e1952fb1195
      chose: {learner.margin: 151.0, learner.root_loss: 2.0, learner.false_link_loss: 0.5}
      replacing: {learner.root_loss: 1, learner.false_link_loss: 1}
