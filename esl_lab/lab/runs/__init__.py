"""Runs: one system trained with one seed on one fold, from its plan to its record."""
