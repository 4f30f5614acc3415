"""A model: its settings, the columns that it reads, its training and its file."""

from esl_lab.model.columns import settle_columns
from esl_lab.model.context import FitContext
from esl_lab.model.core import Model
from esl_lab.model.settings import resolve_settings, stored_settings

__all__ = ["FitContext", "Model", "resolve_settings", "settle_columns", "stored_settings"]
