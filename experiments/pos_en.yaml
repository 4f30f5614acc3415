extends: pos_pt.yaml
description: English POS tagging on Brown, with 182 tags. The published split is unknown, so a fifth of each genre is held out.
corpus: brown
tuned: true
