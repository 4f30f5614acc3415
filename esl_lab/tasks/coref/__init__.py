"""The `coref` task: each mention chooses an antecedent or the root of a latent tree."""
