"""Hyperparameter studies with Optuna, on development data only."""
