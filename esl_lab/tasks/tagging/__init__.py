"""Tasks that give each token a tag: `pos` and `chunk`."""
