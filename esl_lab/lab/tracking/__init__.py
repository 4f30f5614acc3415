"""Tracking: the MLflow store that holds every run with its curves, model and predictions."""
