description: How much labelled text a frozen encoder saves on Portuguese entities. Development data.
extends: pretrained_entities_pt.yaml
seeds: [0]
grid: {train_sentences: [125, 500, 2000, 7018]}
