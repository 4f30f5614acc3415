"""Entropy-guided structure learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from esl_lab.corpus.formats import read_corpus
    from esl_lab.corpus.table import Corpus
    from esl_lab.errors import EslError
    from esl_lab.model import Model
    from esl_lab.scoring import evaluate

__all__ = ["Corpus", "EslError", "Model", "evaluate", "read_corpus"]

# Imported on first use, so that `esl --help` does not wait for numba.
_HOMES = {
    "Corpus": "corpus.table",
    "EslError": "errors",
    "Model": "model",
    "evaluate": "scoring",
    "read_corpus": "corpus.formats",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'esl_lab' has no attribute {name!r}")
    return getattr(import_module(f"esl_lab.{_HOMES[name]}"), name)
