description: The Portuguese chunking comparison on NLPPORT's derivation from the same treebank, which has five types.
extends: chunking_pt.yaml
corpus: bosque_chunks
tuned: true
