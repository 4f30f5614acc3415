"""What `coref` and `quote` share: languages, mentions and their features, and learned filters."""
