# What the two papers print: their four tables, row by row, and their claims.
#
# It has the format of any project's report.yaml, which docs/reports.md describes, and this repository's
# report.yaml includes it. It lies in the package so that `esl run` can quote its figures from a wheel.
#
# Each row names our build of that same system. `settings` are those that make it the same system: a build
# that has others is reported as not comparable.

terms:
  EFG: >-
    Entropy-guided feature generation. A decision tree is grown on the basic features, and each path from its
    root becomes a feature template.
  ESL: Entropy-guided structure learning, which is a large-margin structured perceptron over EFG's templates.
  as published: Built from the paper's description, without the changes that we found to help.
  FR-Perceptron, FRP: >-
    The filtering-ranking perceptron. Two filters propose where phrases start and end, a ranker scores the
    candidates, and all three learn together from errors in the final output.
  CB-VP: The same three functions, each trained alone as a classifier, in batch, by a voted perceptron (VP).
  CO-VP: The same three functions, trained online as classifiers, so that every wrong local decision is corrected.
  SVM: In the clause table, the same three functions, each trained alone as a support vector machine.
  BI-Chunker: A greedy tagger that labels each word as beginning a chunk, inside one, or outside.
  T: The slides do not define it. We take it for the number of epochs, and give our best on development data.
  UAS: Unlabelled attachment score, the share of words that get the right head, without punctuation.
  error reduction: The share of the baseline's distance from 100 that is gone.

names:
  efg_published: EFG as published
  manual: Manual templates
  manual_published: Manual templates as published
  kernel: Kernel
  kernel_published: Kernel as published
  fr_kernel: FR-Perceptron
  cb_vp: CB-VP
  co_vp: CO-VP
  svm: SVM
  bi_chunker: BI-Chunker
  best_known: State of the art

tables:
  efg_against_other_generators:
    title: "Thesis, Table 1.1: EFG against other feature generators"
    source: &thesis Eraldo R. Fernandes (2012). Entropy-Guided Structure Learning. Doctoral thesis, chapter 1.
    caption: The thesis heads every score F1. For parsing, its evaluator computes UAS.
    columns:
      name: Task
      method: Alternative
      published_baseline: [Published, Alternative]
      published: [Published, EFG]
      published_error_reduction: [Published, Error reduction]
      baseline: [Measured, Alternative]
      score: [Measured, EFG]
      error_reduction: [Measured, Error reduction]
      difference: [Measured, Difference]
      verdict: [Measured, EFG is]
      data: Data
    rows:
      Portuguese parsing, CoNLL-X:
        <<: &conllx {task: parse, corpus: conllx_portuguese, metric: UAS}
        text: {method: Manual templates}
        spec: parsing_pt
        system: efg_published
        variant: first_order
        published: {score: 90.28, error_reduction: 2.2}
        settings: &first_order_efg
          <<: &plain_efg
            {features.kind: efg, features.select: false, features.trees: 1, features.damping: 1, learner.dropout: 0}
          order: 1
          pruner: null
        also_beside: [efg (first_order)]
        baseline:
          system: manual_published
          published: 90.06
          settings: {features.kind: manual, order: 1, pruner: null, learner.dropout: 0}
          also_beside: [manual (first_order)]
        improved: {system: efg}
      English chunking, CoNLL-2000:
        <<: &english_chunks
          <<: &conll2000 {task: chunk, corpus: conll2000, metric: F1}
          spec: chunking_en
          system: efg_published
          variant: words
          settings: &chunk_efg {<<: *plain_efg, sharing: 0}
          also_beside: [efg, efg_published]
          improved: {system: efg, variant: rich}
        text: {method: Kernel}
        published: {score: 94.12, error_reduction: 9.8}
        baseline:
          <<: &kernel
            system: kernel_published
            settings: {features.kind: kernel, features.degree: 2, learner.dropout: 0, sharing: 0}
            also_beside: [kernel, kernel_published]
          published: 93.48
      Portuguese chunking, Bosque:
        <<: &portuguese_chunks
          task: chunk
          corpus: floresta
          metric: F1
          spec: chunking_pt
          system: efg_published
          settings: *chunk_efg
          also_beside: [efg]
          improved: {system: efg}
        text: {method: Kernel}
        published: {score: 87.72, error_reduction: 7.9}
        baseline: {<<: *kernel, published: 86.67}
    claims:
      EFG beats manual templates on Portuguese parsing: {row: "Portuguese parsing, CoNLL-X"}
      EFG beats the kernel on English chunking: {row: "English chunking, CoNLL-2000"}
      EFG beats the kernel on Portuguese chunking: {row: "Portuguese chunking, Bosque"}
      EFG trains faster than the kernel, on English chunking:
        row: English chunking, CoNLL-2000
        measure: time
        not_comparable: The thesis gives no times, and our kernel is expanded into features, where its own was dual.
      EFG avoids the overfitting of kernels:
        not_comparable: The chapter that we have gives no figures for it.
        see: chunking_en_degrees
      EFG is cheaper than manual templates:
        not_comparable: This is about an expert's effort, which we do not measure.

  esl_against_the_best_known:
    title: "Thesis, Table 1.2: ESL against the state of the art of 2012"
    source: *thesis
    caption: >-
      The thesis heads every score accuracy. It is F1 for chunks and quotations, UAS for parsing, and the CoNLL
      average for coreference. We give an error reduction only where we have the published data.
    columns:
      name: Task
      language: Language
      published_baseline: [Published, State of the art]
      published: [Published, ESL]
      published_error_reduction: [Published, Error reduction]
      score: [Measured, ESL]
      error_reduction: [Measured, Error reduction]
      data: Data
    notes:
      - >-
        The published parser has chunk and clause tags among its features. We do not know whether they were gold or
        predicted, and ours are predicted.
    rows:
      Portuguese POS tagging, Mac-Morpho:
        <<: &tagger
          {task: pos, metric: accuracy, system: efg_published, settings: *plain_efg, also_beside: [efg], improved: efg}
        text: {language: Portuguese}
        spec: pos_pt
        corpus: mac_morpho
        published: {score: 97.12, error_reduction: 5.9}
        baseline: {cited: best_known, published: 96.94}
      English POS tagging, Brown:
        <<: *tagger
        text: {language: English}
        spec: pos_en
        corpus: brown
        published: {score: 96.72, error_reduction: -3.5}
        baseline: {cited: best_known, published: 96.83}
      Portuguese chunking, Bosque:
        <<: *portuguese_chunks
        text: {language: Portuguese}
        published: {score: 87.72, error_reduction: 2.1}
        baseline: {cited: best_known, published: 87.46}
      English chunking, CoNLL-2000:
        <<: *english_chunks
        text: {language: English}
        published: {score: 94.12, error_reduction: -1.6}
        baseline: {cited: best_known, published: 94.21}
      Portuguese parsing with chunks and clauses, CoNLL-X:
        <<: *conllx
        text: {language: Portuguese}
        spec: parsing_pt_chunks
        system: efg_published
        variant: predicted_tags
        published: {score: 92.66, error_reduction: -5.3}
        settings: *first_order_efg
        also_beside: [efg (predicted_tags), efg (gold_tags)]
        improved: efg
        baseline: {cited: best_known, published: 93.03}
      Portuguese quotations, GloboQuotes:
        text: {language: Portuguese}
        task: quote
        corpus: globoquotes
        metric: F1
        spec: quotes_globo
        system: efg
        published: {score: 76.80, error_reduction: 19.3}
        settings: {features.kind: efg, features.select: false, features.trees: 1}
        baseline: {cited: best_known, published: 71.26}
        stand_in: {spec: quotes_litbank, system: efg, task: quote}
      Arabic coreference, CoNLL-2012:
        <<: &coreference
          task: coref
          metric: CoNLL
          system: efg
          not_comparable: The published figure is from an older scorer.
        text: {language: Arabic}
        spec: coref_ontonotes_ar
        corpus: ontonotes_ar
        published: {score: 54.22, error_reduction: 1.4}
        baseline: {cited: best_known, published: 53.55}
        # We know of no free Arabic corpus, so this and the mean point to the nearest one in the same scheme.
        stand_in: &ontogum {spec: coref_ontogum, system: efg, task: coref}
      Chinese coreference, CoNLL-2012:
        <<: *coreference
        text: {language: Chinese}
        spec: coref_ontonotes_zh
        corpus: ontonotes_zh
        published: {score: 62.87, error_reduction: 1.7}
        baseline: {cited: best_known, published: 62.24}
        stand_in: {spec: coref_zh, system: efg, task: coref}
      English coreference, CoNLL-2012:
        <<: *coreference
        text: {language: English}
        spec: coref_ontonotes_en
        corpus: ontonotes_en
        published: {score: 63.37, error_reduction: 5.3}
        baseline: {cited: best_known, published: 61.31}
        stand_in: *ontogum
      Multilingual coreference, CoNLL-2012:
        <<: *coreference
        text: {language: Multilingual}
        mean_of: [coref_ontonotes_ar, coref_ontonotes_zh, coref_ontonotes_en]
        corpus: ontonotes
        published: {score: 60.15, error_reduction: 4.5}
        baseline: {cited: best_known, published: 58.25}
        stand_in: *ontogum
    claims:
      ESL beats the state of the art on Portuguese POS tagging: {row: "Portuguese POS tagging, Mac-Morpho"}
      ESL beats the state of the art on Portuguese chunking: {row: "Portuguese chunking, Bosque"}
      ESL beats the state of the art on quotations: {row: "Portuguese quotations, GloboQuotes"}
      ESL beats the state of the art on multilingual coreference: {row: "Multilingual coreference, CoNLL-2012"}

  clause_identification:
    title: "Slides: clause identification, CoNLL-2001"
    source: &slides >-
      Xavier Carreras and Lluís Màrquez (2004). Online Learning, Perceptrons and Syntactic Analysis. Slides,
      Hondarribiako Workshopa.
    spec: clauses_en
    filter_curves: true
    columns:
      name: System
      T: [Published, T]
      published_precision: [Published, Precision]
      published_recall: [Published, Recall]
      published: [Published, F1]
      epochs: [Measured, T]
      precision: [Measured, Precision]
      recall: [Measured, Recall]
      score: [Measured, F1]
    rows:
      CB-VP:
        <<: &conll2001 {task: clause, corpus: conll2001, metric: F1}
        text: {T: 8}
        system: cb_vp
        published: {precision: 82.22, recall: 78.09, score: 80.10}
        settings:
          <<: &filters
            <<: &voted_kernel {features.kind: kernel, features.degree: 2, learner.margin: 0}
            learner.filter_margin: 0
          learner.feedback: batch
      SVM:
        <<: *conll2001
        text: {T: "–"}
        system: svm
        published: {precision: 83.19, recall: 80.00, score: 81.57}
        settings: {features.kind: kernel, features.degree: 2, learner.feedback: svm}
      CO-VP:
        <<: *conll2001
        text: {T: 19}
        system: co_vp
        published: {precision: 89.25, recall: 77.62, score: 83.03}
        settings: {<<: *filters, learner.feedback: local}
      FR-Perceptron:
        <<: *conll2001
        text: {T: 20}
        system: fr_kernel
        published: {precision: 88.17, recall: 82.10, score: 85.03}
        settings: &fr_perceptron {<<: *filters, learner.feedback: global}
        improved: fr_efg
      AdaBoost (Carreras et al. 2002):
        <<: *conll2001
        text: {T: "–"}
        cited: adaboost
        published: {precision: 90.18, recall: 78.11, score: 83.71}
    claims:
      The FR-Perceptron beats CB-VP: {row: FR-Perceptron, against: CB-VP, varies: [learner.feedback]}
      The FR-Perceptron beats SVMs: {row: FR-Perceptron, against: SVM, varies: [learner.*, trials]}
      The FR-Perceptron beats CO-VP: {row: FR-Perceptron, against: CO-VP, varies: [learner.feedback]}
      The FR-Perceptron beats AdaBoost: {row: FR-Perceptron, against: AdaBoost (Carreras et al. 2002)}

  chunking_by_filtering_and_ranking:
    title: "Slides: English chunking, CoNLL-2000"
    source: *slides
    spec: chunking_en_fr
    columns:
      name: System
      technique: Technique
      published_precision: [Published, Precision]
      published_recall: [Published, Recall]
      published: [Published, F1]
      precision: [Measured, Precision]
      recall: [Measured, Recall]
      score: [Measured, F1]
    rows:
      Zhang 2002, Winnow++:
        <<: *conll2000
        text: {technique: Winnow++}
        cited: winnow_plus
        published: {precision: 94.28, recall: 94.07, score: 94.17}
      Kudo and Matsumoto 2001, voting:
        <<: *conll2000
        text: {technique: SVM voting}
        cited: svm_voting
        published: {precision: 93.89, recall: 93.92, score: 93.91}
      Kudo and Matsumoto 2001, single:
        <<: *conll2000
        text: {technique: SVM single, published_precision: n/a, published_recall: n/a}
        cited: svm_single
        published: 93.85
      FRP-Chunker:
        <<: *conll2000
        text: {technique: F&R VP}
        system: fr_kernel
        published: {precision: 94.20, recall: 93.38, score: 93.79}
        settings: *fr_perceptron
        improved: fr_efg
      Zhang 2002, Winnow:
        <<: *conll2000
        text: {technique: Winnow}
        cited: winnow
        published: {precision: 93.54, recall: 93.60, score: 93.57}
      BI-Chunker:
        <<: *conll2000
        text: {technique: greedy VP}
        system: bi_chunker
        published: {precision: 92.83, recall: 92.21, score: 92.52}
        settings: {<<: *voted_kernel, method: greedy}
    claims:
      The FRP-Chunker beats the BI-Chunker:
        row: FRP-Chunker
        against: BI-Chunker
        # Each method has settings that the other lacks.
        varies:
          [method, scheme, unlabelled, candidates_per_word, learner.feedback, learner.filter_margin, learner.cost]
