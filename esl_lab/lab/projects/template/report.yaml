# What `esl report` makes of results/. Every key is optional, and any text is shown as it is written.
title: $title
introduction: ""

terms:
  EFG: >-
    Entropy-guided feature generation. A decision tree is grown on the basic features, and each path from its
    root becomes a feature template.

names:   # what readers see in the place of a system's or a variant's name
  efg: EFG
  manual: Manual templates
  kernel: Kernel

specs:   # each spec gets a table and plots, whether or not it is listed here
  $spec:
    title: $spec
    caption: ""   # by default, the spec's description

comparisons:   # a system against its baselines, in every spec that has test scores for both
  efg_minus_baselines:
    title: Does EFG beat manual templates and kernels?
    system: efg
    against: [manual, kernel]

# A table of your own, for reports/tables/main.tex:
#
# tables:
#   main:
#     title: Main results
#     caption: Test scores, as means of three seeds.
#     spec: $spec
#     columns: [name, score, difference, verdict]
#     rows:
#       Manual templates: manual
#       Induced templates: {system: efg, baseline: manual}
