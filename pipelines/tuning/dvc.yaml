# Studies on development data: `dvc repro pipelines/tuning/dvc.yaml:tune@NAME`. Commit the spec that one writes.
vars:
  - tuning:
      specs:
        - chunking_en
        - chunking_en_fr
        - chunking_pt
        - chunking_pt_bosque
        - clauses_en
        - pos_pt
        - pos_en
        - parsing_pt
        - parsing_pt_chunks
        - coref_ontogum
        - coref_litbank
        - coref_pt
        - coref_zh
        - quotes_litbank
        - quotes_quotrees

stages:
  inputs:
    wdir: ../..
    cmd: esl inputs pipelines/inputs/tuning --tuning ${tuning}
    always_changed: true
    outs:
      - pipelines/inputs/tuning: {cache: false, persist: true}

  tune:
    foreach: ${tuning.specs}
    do:
      wdir: ../..
      cmd: esl tune experiments/${item}.yaml --output experiments/${item}.tuned.yaml
      deps:
        - pipelines/inputs/tuning/${item}.json
      outs:
        - experiments/${item}.tuned.yaml: {cache: false, persist: true}
