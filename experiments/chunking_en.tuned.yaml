# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_en.yaml
systems:
  efg:
    learner: {margin: 45.4}
    features: {damping: 0.939, min_count: 2, max_templates: 80}
    trials: 8
  efg_published:
    learner: {margin: 6.56}
    trials: 8
  manual:
    learner: {margin: 6.26}
    features: {damping: 0.926, min_count: 0}
    trials: 8
  kernel:
    learner: {margin: 8.75}
    features: {scale: 0.368}
    trials: 8
  basic:
    learner: {margin: 5.51}
    features: {min_count: 2}
    trials: 8
  efg_words:
    learner: {margin: 57.1}
    features: {damping: 0.543, min_count: 2, max_templates: 100}
    trials: 8
  efg_published_words:
    learner: {margin: 6.56}
    trials: 8
  manual_words:
    learner: {margin: 6.26}
    features: {damping: 0.926, min_count: 0}
    trials: 8
  kernel_words:
    learner: {margin: 32.5}
    features: {scale: 0.859}
    trials: 8
  basic_words:
    learner: {margin: 10.9}
    features: {min_count: 2}
    trials: 8
