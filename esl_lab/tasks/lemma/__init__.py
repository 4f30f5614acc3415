"""The `lemma` task: edit rules propose lemmas for each word, and a ranker chooses among them."""
