# The papers' four tables: `dvc repro`. The other pipelines are under pipelines/; see docs/reproducing.md.
# `ESL_JOBS=2 dvc repro` uses two cores. As a --jobs here, the number would be locked with the command.
vars:
  - papers:
      specs:
        - chunking_en
        - chunking_en_fr
        - chunking_pt
        - clauses_en
        - pos_pt
        - pos_en
        - parsing_pt
        - parsing_pt_chunks
        - quotes_globo
        - coref_ontonotes_ar
        - coref_ontonotes_zh
        - coref_ontonotes_en

stages:
  inputs:
    desc: Fetch the corpora, and hash each spec's settings, its data and the library's behaviour.
    cmd: esl inputs pipelines/inputs/papers ${papers}
    always_changed: true
    outs:
      - pipelines/inputs/papers: {cache: false, persist: true}

  run:
    foreach: ${papers.specs}
    do:
      cmd: esl run experiments/${item}.yaml --skip-missing
      deps:
        - pipelines/inputs/papers/${item}.json
      outs:
        # Without `persist`, DVC would delete a result before finding that its corpus is missing.
        - results/${item}.json: {cache: false, persist: true}

  report:
    cmd: esl report
    deps:
      - results
      - report.yaml
      - esl_lab/lab/reports
      - esl_lab/lab/figures
      - esl_lab/lab/published.yaml
      - esl_lab/lab/results
      - esl_lab/lab/studies/sweeps.py
      - esl_lab/metrics
    outs:
      - reports/README.md: &kept {cache: false, persist: true}
      - reports/report.html: *kept
      - reports/report.tex: *kept
      - reports/replication.csv: *kept
      - reports/results.csv: *kept
      - reports/curves.csv: *kept
      - reports/tables: *kept
      - reports/specs: *kept
      - reports/figures: *kept
    metrics:
      - reports/metrics.json: *kept

  summary:
    desc: Say which rows were rerun, and which were kept for lack of a corpus.
    cmd: esl status --pipeline pipelines/inputs/papers
    always_changed: true
    deps:
      - reports/report.html

plots:
  - reports/curves.csv:
      template: pipelines/curves.vl.json
      x: epoch
      y: dev_score
      title: Learning curves
