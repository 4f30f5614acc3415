# Written by `esl tune`: the settings that scored best on development data.
extends: chunking_en.yaml
systems:
  efg:
    learner: {margin: 45.4}
    features: {damping: 0.939, min_count: 2, max_templates: 80}
    trials: 8
