"""scikit-learn estimators: a sequence tagger over feature dicts, and a classifier over a table."""

from esl_lab.estimators.classifier import TableClassifier
from esl_lab.estimators.tagger import SequenceTagger

__all__ = ["SequenceTagger", "TableClassifier"]
