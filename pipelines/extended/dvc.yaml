# Other corpora, ablations and sweeps: `dvc repro pipelines/extended/dvc.yaml`, then `dvc repro -s report`.
vars:
  - extended:
      specs:
        - chunking_en_curves
        - chunking_en_degrees
        - chunking_en_remedies
        - chunking_pt_bosque
        - pos_ud_ewt
        - parsing_ud_bosque
        - parsing_ud_ewt
        - coref_ontogum
        - coref_litbank
        - coref_pt
        - coref_zh
        - quotes_litbank
        - quotes_quotrees
        - learners_chunking
        - learners_pos
        - learners_parsing

stages:
  inputs:
    wdir: ../..
    cmd: esl inputs pipelines/inputs/extended ${extended}
    always_changed: true
    outs:
      - pipelines/inputs/extended: {cache: false, persist: true}

  # Each writes results/NAME.json. As an output, that would draw the stage into every plain `dvc repro`,
  # because the report depends on all of results/.
  run:
    foreach: ${extended.specs}
    do:
      wdir: ../..
      cmd: esl run experiments/${item}.yaml --skip-missing
      deps:
        - pipelines/inputs/extended/${item}.json
