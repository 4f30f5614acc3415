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
