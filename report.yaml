# What `esl report` makes of results/. docs/reports.md describes each key.
title: ESL Lab's replication
introduction: >-
  We rebuilt the systems of Fernandes's thesis on entropy-guided structure learning (ESL), whose feature templates
  come from entropy-guided feature generation (EFG), and of Carreras and Màrquez's slides on the filtering-ranking
  perceptron. This report says what reproduced, and then what we improved.
include: [esl_lab/lab/published.yaml]
embed_in: [README.md]
own_heading: Our improvements

names:
  efg: EFG
  basic: Single features
  vectors_alone: Vectors alone
  fr_efg: FR-Perceptron with EFG
  rule: Nearest speaker
  ablation: Ablation
  rich: with spelling
  words: words and tags
  first_order: first order
  higher_order: higher order
  first_order_predicted_tags: first order, predicted tags
  predicted_tags: predicted chunks and clauses
  gold_tags: gold chunks and clauses

specs:
  pos_pt: {title: "Portuguese POS tagging, Mac-Morpho"}
  pos_en: {title: "English POS tagging, Brown"}
  pos_ud_ewt: {title: "English POS tagging, UD EWT"}
  chunking_en: {title: "English chunking, CoNLL-2000"}
  chunking_en_fr: {title: "English chunking by ranking, CoNLL-2000"}
  chunking_pt: {title: "Portuguese chunking, Bosque"}
  chunking_pt_bosque: {title: "Portuguese chunking, NLPPORT's Bosque"}
  clauses_en: {title: "English clauses, CoNLL-2001"}
  parsing_pt: {title: "Portuguese parsing, CoNLL-X"}
  parsing_pt_chunks: {title: "Portuguese parsing with chunks and clauses, CoNLL-X"}
  parsing_ud_bosque: {title: "Portuguese parsing, UD Bosque"}
  parsing_ud_ewt: {title: "English parsing, UD EWT"}
  quotes_globo: {title: "Portuguese quotations, GloboQuotes"}
  quotes_quotrees: {title: "Portuguese quotations, QuoTrees"}
  quotes_litbank: {title: "English quotations, LitBank"}
  coref_ontonotes_ar: {title: "Arabic coreference, CoNLL-2012"}
  coref_ontonotes_zh: {title: "Chinese coreference, CoNLL-2012"}
  coref_ontonotes_en: {title: "English coreference, CoNLL-2012"}
  coref_ontogum: {title: "English coreference, OntoGUM"}
  coref_litbank: {title: "English coreference, LitBank"}
  coref_pt: {title: "Portuguese coreference, Corref-PT"}
  coref_zh: {title: "Chinese coreference, MMC-Zh"}
  chunking_en_remedies: {title: "Our changes to EFG one at a time, CoNLL-2000"}
  chunking_en_degrees: {title: "Kernels of rising degree, CoNLL-2000"}
  chunking_en_curves: {title: "Chunking from less data, CoNLL-2000"}
  learners_pos: {title: "Three learners on POS tagging, UD EWT"}
  learners_chunking: {title: "Three learners on chunking, CoNLL-2000"}
  learners_parsing: {title: "Three learners on parsing, UD Bosque"}
  pretrained_pos: {title: "Portuguese POS tagging with an encoder, Mac-Morpho"}
  pretrained_chunking: {title: "English chunking with an encoder, CoNLL-2000"}
  pretrained_entities_en: {title: "English entities, WNUT-17"}
  pretrained_entities_pt: {title: "Portuguese entities, Universal NER"}
  pretrained_parsing: {title: "Portuguese parsing with an encoder, UD Bosque"}
  pretrained_coref: {title: "English coreference with an encoder, OntoGUM"}
  pretrained_chunking_curves: {title: "Chunking from less data with an encoder, CoNLL-2000"}
  pretrained_entities_curves: {title: "Entities from less data with an encoder, Universal NER"}

tables:
  improved_pairs:
    title: The pairs of Table 1.1, with our changes to both sides
    caption: docs/methods.md lists the changes. Each side has those that help it, such as dropout.
    columns:
      name: Task
      method: Alternative
      baseline: [Measured, Alternative]
      score: [Measured, EFG]
      error_reduction: [Measured, Error reduction]
      difference: [Measured, Difference]
      verdict: [Measured, EFG is]
      data: Data
    rows:
      Portuguese parsing, CoNLL-X: &parsing
        {text: {method: Manual templates}, spec: parsing_pt, system: efg, variant: first_order, baseline: manual}
      Portuguese parsing, CoNLL-X, higher order: {<<: *parsing, variant: higher_order}
      English chunking, CoNLL-2000: &english
        {text: {method: Kernel}, spec: chunking_en, system: efg, variant: words, baseline: kernel}
      English chunking, CoNLL-2000, with spelling: {<<: *english, variant: rich}
      Portuguese chunking, Bosque: {text: {method: Kernel}, spec: chunking_pt, system: efg, baseline: kernel}

  improved_systems:
    title: What our changes add
    caption: Each system with our changes, against our build of it as published.
    columns:
      name: Task
      baseline: As published
      score: With our changes
      difference: Difference
      verdict: Ours is
      data: Data
    rows:
      Portuguese POS tagging, Mac-Morpho:
        &improved {spec: pos_pt, system: efg, baseline: efg_published, varies: ["*"]}
      English POS tagging, Brown: {<<: *improved, spec: pos_en}
      Portuguese chunking, Bosque: {<<: *improved, spec: chunking_pt}
      English chunking, CoNLL-2000:
        {<<: *improved, spec: chunking_en, variant: rich, baseline: {system: efg_published, variant: words}}
      Portuguese parsing, CoNLL-X: {<<: *improved, spec: parsing_pt, variant: first_order}
      Portuguese parsing with chunks and clauses, CoNLL-X: {<<: *improved, spec: parsing_pt_chunks, variant: predicted_tags}
      English coreference, OntoGUM: {<<: *improved, spec: coref_ontogum}
      English clauses, CoNLL-2001: {<<: *improved, spec: clauses_en, system: fr_efg, baseline: fr_kernel}
      English chunking by ranking, CoNLL-2000: {<<: *improved, spec: chunking_en_fr, system: fr_efg, baseline: fr_kernel}

comparisons:
  efg_minus_baselines:
    title: Does EFG, with our changes, beat manual templates and kernels?
    system: efg
    against: [manual, kernel]
  efg_as_published:
    title: Does EFG as published beat them?
    system: efg_published
    against: [manual_published, kernel_published]

same_text:
  Bosque: [floresta, bosque_chunks, conllx_portuguese, ud_portuguese_bosque, uner_portuguese]
  the Wall Street Journal: [conll2000, conll2001]
