# The figures that the papers print, and the layout of their four tables.
#
# A figure is keyed by task, corpus, system and variant, as specs name them. One without a variant holds
# for every variant. One without a spec belongs to another author's system, which is cited and not run.
# `efg` and `efg_published` stand beside the same figure: the first has our remedies, the second has none.

sources:
  thesis: Eraldo R. Fernandes (2012). Entropy-Guided Structure Learning. Doctoral thesis, chapter 1.
  slides: >-
    Xavier Carreras and Lluís Màrquez (2004). Online Learning, Perceptrons and Syntactic Analysis.
    Slides, Hondarribiako Workshopa.

figures:
  - &mac_morpho {task: pos, corpus: mac_morpho, metric: accuracy, source: thesis, system: best_known, score: 96.94}
  - {<<: *mac_morpho, system: efg, score: 97.12, spec: pos_pt}
  - {<<: *mac_morpho, system: efg_published, score: 97.12, spec: pos_pt}

  - &brown {task: pos, corpus: brown, metric: accuracy, source: thesis, system: best_known, score: 96.83}
  - {<<: *brown, system: efg, score: 96.72, spec: pos_en}
  - {<<: *brown, system: efg_published, score: 96.72, spec: pos_en}

  - &floresta {task: chunk, corpus: floresta, metric: F1, source: thesis, system: best_known, score: 87.46}
  - {<<: *floresta, system: kernel, score: 86.67, spec: chunking_pt}
  - {<<: *floresta, system: efg, score: 87.72, spec: chunking_pt}
  - {<<: *floresta, system: efg_published, score: 87.72, spec: chunking_pt}

  - &conll2000 {task: chunk, corpus: conll2000, metric: F1, source: thesis, system: best_known, score: 94.21}
  - {<<: *conll2000, system: kernel, score: 93.48, spec: chunking_en}
  - {<<: *conll2000, system: efg, score: 94.12, spec: chunking_en}
  - {<<: *conll2000, system: efg_published, score: 94.12, spec: chunking_en}
  - {<<: *conll2000, source: slides, system: winnow_plus, precision: 94.28, recall: 94.07, score: 94.17}
  - {<<: *conll2000, source: slides, system: svm_voting, precision: 93.89, recall: 93.92, score: 93.91}
  - {<<: *conll2000, source: slides, system: svm_single, score: 93.85}
  - {<<: *conll2000, source: slides, system: winnow, precision: 93.54, recall: 93.60, score: 93.57}
  - {<<: *conll2000, source: slides, system: fr_kernel, precision: 94.20, recall: 93.38, score: 93.79, spec: chunking_en_fr}
  - {<<: *conll2000, source: slides, system: bi_chunker, precision: 92.83, recall: 92.21, score: 92.52, spec: chunking_en_fr}

  - &conll2001 {task: clause, corpus: conll2001, metric: F1, source: slides, system: adaboost, precision: 90.18, recall: 78.11, score: 83.71}
  - {<<: *conll2001, system: cb_vp, precision: 82.22, recall: 78.09, score: 80.10, spec: clauses_en}
  - {<<: *conll2001, system: svm, precision: 83.19, recall: 80.00, score: 81.57, spec: clauses_en}
  - {<<: *conll2001, system: co_vp, precision: 89.25, recall: 77.62, score: 83.03, spec: clauses_en}
  - {<<: *conll2001, system: fr_kernel, precision: 88.17, recall: 82.10, score: 85.03, spec: clauses_en}

  - &conllx {task: parse, corpus: conllx_portuguese, metric: UAS, source: thesis, system: best_known, score: 93.03}
  - {<<: *conllx, system: manual, variant: first_order, score: 90.06, spec: parsing_pt}
  - {<<: *conllx, system: efg, variant: first_order, score: 90.28, spec: parsing_pt}
  - {<<: *conllx, system: efg_published, variant: first_order, score: 90.28, spec: parsing_pt}
  - {<<: *conllx, system: efg, variant: predicted_tags, score: 92.66, spec: parsing_pt_chunks}
  - {<<: *conllx, system: efg, variant: gold_tags, score: 92.66, spec: parsing_pt_chunks}

  - &globo {task: quote, corpus: globoquotes, metric: F1, source: thesis, system: best_known, score: 71.26}
  - {<<: *globo, system: efg, score: 76.80, spec: quotes_globo}

  - &ontonotes {task: coref, corpus: ontonotes_ar, metric: CoNLL, source: thesis, system: best_known, score: 53.55, note: from an older scorer}
  - {<<: *ontonotes, corpus: ontonotes_zh, score: 62.24}
  - {<<: *ontonotes, corpus: ontonotes_en, score: 61.31}
  - {<<: *ontonotes, corpus: ontonotes, score: 58.25}
  - {<<: *ontonotes, corpus: ontonotes_ar, system: efg, score: 54.22, spec: coref_ontonotes_ar}
  - {<<: *ontonotes, corpus: ontonotes_zh, system: efg, score: 62.87, spec: coref_ontonotes_zh}
  - {<<: *ontonotes, corpus: ontonotes_en, system: efg, score: 63.37, spec: coref_ontonotes_en}
  - {<<: *ontonotes, corpus: ontonotes, system: efg, score: 60.15, spec: coref_ontonotes_*}

means:
  ontonotes: [ontonotes_ar, ontonotes_zh, ontonotes_en]

tables:
  efg_against_other_generators:
    title: EFG against other feature generators
    source: thesis
    layout: pairs
    rows:
      - &parsing {label: Portuguese parsing, task: parse, corpus: conllx_portuguese, system: efg, variant: first_order, baseline: manual}
      - {<<: *parsing, label: "Portuguese parsing, EFG as published", system: efg_published}
      - &english {label: English chunking, task: chunk, corpus: conll2000, system: efg, variant: words, baseline: kernel}
      - {<<: *english, label: "English chunking, EFG as published", system: efg_published}
      - {<<: *english, label: "English chunking, rich features", variant: rich}
      - &portuguese {label: Portuguese chunking, task: chunk, corpus: floresta, system: efg, baseline: kernel}
      - {<<: *portuguese, label: "Portuguese chunking, EFG as published", system: efg_published}
    notes:
      - Table 1.1 of the thesis. Scores are UAS without punctuation for parsing, and F1 for chunking.
      - Unless a row says "as published", our EFG has the remedies that docs/methods.md lists.

  esl_against_the_best_known:
    title: ESL against the best systems known in 2012
    source: thesis
    layout: pairs
    rows:
      - &best {label: "POS, Portuguese", task: pos, corpus: mac_morpho, system: efg, baseline: best_known}
      - {<<: *best, label: "POS, English", corpus: brown}
      - {<<: *best, label: "Chunking, Portuguese", task: chunk, corpus: floresta}
      - {<<: *best, label: "Chunking, English", task: chunk, corpus: conll2000, variant: rich}
      - {<<: *best, label: "Parsing, Portuguese, predicted chunks and clauses", task: parse, corpus: conllx_portuguese, variant: predicted_tags}
      - {<<: *best, label: "Parsing, Portuguese, gold chunks and clauses", task: parse, corpus: conllx_portuguese, variant: gold_tags}
      - {<<: *best, label: "Parsing, Portuguese, higher order (ours)", task: parse, corpus: conllx_portuguese, variant: higher_order}
      - {<<: *best, label: "Quotations, Portuguese", task: quote, corpus: globoquotes}
      - {<<: *best, label: "Coreference, Arabic", task: coref, corpus: ontonotes_ar}
      - {<<: *best, label: "Coreference, Chinese", task: coref, corpus: ontonotes_zh}
      - {<<: *best, label: "Coreference, English", task: coref, corpus: ontonotes_en}
      - {<<: *best, label: "Coreference, multilingual", task: coref, corpus: ontonotes}
    notes:
      - >-
        Table 1.2 of the thesis. Scores are accuracy for POS, F1 for chunks and quotations, UAS without
        punctuation for parsing, and the CoNLL average for coreference.
      - We do not know whether the chunk and clause tags behind the published parsing score were gold or predicted.
      - The published coreference figures come from an older scorer, and are not comparable with today's.

  clause_identification:
    title: Clause identification on CoNLL-2001
    source: slides
    layout: systems
    rows:
      - &clauses {label: CB-VP, task: clause, corpus: conll2001, system: cb_vp, baseline: fr_kernel}
      - {<<: *clauses, label: SVM, system: svm}
      - {<<: *clauses, label: CO-VP, system: co_vp}
      - {<<: *clauses, label: FR-Perceptron, system: fr_kernel, baseline: null}
      - {<<: *clauses, label: FR-Perceptron with EFG (ours), system: fr_efg, variant: no margins}
      - {<<: *clauses, label: FR-Perceptron with EFG and margins (ours), system: fr_efg}
      - {<<: *clauses, label: AdaBoost (Carreras et al. 2002), system: adaboost}
    notes: [Error reductions and differences are against our FR-Perceptron.]

  chunking_by_filtering_and_ranking:
    title: Chunking on CoNLL-2000
    source: slides
    layout: systems
    rows:
      - &chunks {label: Winnow++ (Zhang 2002), task: chunk, corpus: conll2000, system: winnow_plus, baseline: fr_kernel}
      - {<<: *chunks, label: SVM voting (Kudo and Matsumoto 2001), system: svm_voting}
      - {<<: *chunks, label: Single SVM (Kudo and Matsumoto 2001), system: svm_single}
      - {<<: *chunks, label: FRP-Chunker, system: fr_kernel, baseline: null}
      - {<<: *chunks, label: FRP-Chunker with EFG (ours), system: fr_efg, variant: no margins}
      - {<<: *chunks, label: FRP-Chunker with EFG and margins (ours), system: fr_efg}
      - {<<: *chunks, label: Winnow (Zhang 2002), system: winnow}
      - {<<: *chunks, label: BI-Chunker, system: bi_chunker}
    notes: [Error reductions and differences are against our FRP-Chunker.]
