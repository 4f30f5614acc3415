# The specs with an encoder, which need the extra `encoders`: `dvc repro pipelines/pretrained/dvc.yaml`, then
# `dvc repro -s report`. The first run encodes two million tokens.
vars:
  - pretrained:
      specs:
        - pretrained_chunking
        - pretrained_entities_en
        - pretrained_entities_pt
        - pretrained_parsing
        - pretrained_pos
        - pretrained_coref
        - pretrained_chunking_curves
        - pretrained_entities_curves

stages:
  inputs:
    wdir: ../..
    cmd: esl inputs pipelines/inputs/pretrained ${pretrained}
    always_changed: true
    outs:
      - pipelines/inputs/pretrained: {cache: false, persist: true}

  # Each writes results/NAME.json. As an output, that would draw the stage into every plain `dvc repro`,
  # because the report depends on all of results/.
  run:
    foreach: ${pretrained.specs}
    do:
      wdir: ../..
      cmd: esl run experiments/${item}.yaml --skip-missing
      deps:
        - pipelines/inputs/pretrained/${item}.json
