description: How much labelled text a frozen encoder saves on English chunks. Development data.
extends: pretrained_chunking.yaml
seeds: [0]
grid: {train_sentences: [125, 500, 2000, 8042]}
