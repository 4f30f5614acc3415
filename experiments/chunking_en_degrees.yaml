description: >-
  Do polynomial kernels overfit, as the thesis says? Degrees 1 to 4 against EFG on words and POS, scored on
  training and development data. Degree 4 needs 8 GB.
task: chunk
corpus: conll2000
basic_features: {word: -2..2, pos: -2..2}
features: {kind: kernel, solver: explicit, scale: 1, constant: 1}
learner: {epochs: 12, patience: null, dropout: 0, pruning: null}
sharing: 0
score_train: true
keep_model: false
# An update moves a token's score by its kernel with itself, 11 ** degree here and about 35 under EFG.
# So that margins compare, each system tries 0, 1 and 5 times that.
systems:
  efg:
    features: {select: false, damping: 0.5, min_count: 0, max_templates: null, max_rows: 300000}
    grid: {learner.margin: [0, 35, 175]}
  degree 1: {features: {degree: 1}, grid: {learner.margin: [0, 11, 55]}}
  degree 2: {features: {degree: 2}, grid: {learner.margin: [0, 121, 605]}}
  degree 3: {features: {degree: 3}, grid: {learner.margin: [0, 1331, 6655]}}
  degree 4: {features: {degree: 4}, grid: {learner.margin: [0, 14641, 73205]}}
  degree 4 damped:
    # It weighs long conjunctions less, as EFG's damping does.
    features: {degree: 4, scale: 0.1}
    grid: {learner.margin: [0, 16, 80]}
