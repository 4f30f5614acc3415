# `dvc repro` trains whatever is new or has changed in experiments/, and rebuilds reports/.
# `ESL_JOBS=2 dvc repro` uses two cores.
stages:
  inputs:
    desc: Hash each spec's settings, its data and the library's behaviour.
    cmd: esl inputs pipelines/inputs
    always_changed: true
    outs:
      - pipelines/inputs: &kept {cache: false, persist: true}

  run:
    desc: Train the systems whose results are missing or out of date.
    cmd: esl update
    deps:
      - pipelines/inputs
    outs:
      # Without `persist`, DVC would delete every result before the stage runs.
      - results: *kept

  report:
    cmd: esl report
    deps:
      - results
      - report.yaml
    outs:
      - reports/report.html: *kept
      - reports/report.tex: *kept
      - reports/results.csv: *kept
    metrics:
      - reports/metrics.json: *kept

  summary:
    desc: Say which rows were rerun, and which were kept for lack of a corpus.
    cmd: esl status --pipeline pipelines/inputs
    always_changed: true
    deps:
      - reports/report.html
