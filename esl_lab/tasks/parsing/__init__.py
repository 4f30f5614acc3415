"""The `parse` task: a pruner, a first- or higher-order parser, and a relation labeller."""
