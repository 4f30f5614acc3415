"""scikit-learn estimators: a sequence tagger over feature dicts, and a classifier over a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from esl_lab.arrays import Ints, offsets_of
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.templates import Template
from esl_lab.model import Model
from esl_lab.signals import safe_interrupts
from esl_lab.validation import merge

Token = Mapping[str, Any] | Sequence[str]

_LABEL = "<label>"
_ABSENT = ""
# With more distinct values than this, a column of numbers is binned.
_FEW_NUMBERS = 12


class _Estimator(BaseEstimator):
    """A table's rows are tokens, and its columns basic features. `None` leaves a setting at its default."""

    def __init__(
        self,
        features: str = "efg",
        epochs: int = 10,
        margin: float | None = None,
        max_length: int | None = None,
        max_templates: int | None = None,
        damping: float | None = None,
        degree: int | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.features = features
        self.epochs = epochs
        self.margin = margin
        self.max_length = max_length
        self.max_templates = max_templates
        self.damping = damping
        self.degree = degree
        self.settings = settings
        self.random_state = random_state

    @safe_interrupts
    def _fit_table(self, table: pd.DataFrame, labels: Sequence[Any], offsets: Ints) -> Self:
        if len(labels) != len(table):
            raise EslError(f"there are {len(table):,} rows of features but {len(labels):,} labels")
        if not 0 < len(table.columns) <= MAX_COLUMNS:
            raise EslError(
                f"there are {len(table.columns):,} feature names, and a model takes 1 to {MAX_COLUMNS:,}. "
                "Write a feature's value apart from its name, as in {'word': 'cat'} or 'word=cat'."
            )
        if pd.isna(np.asarray(labels, object)).any():
            raise EslError("a label is missing")
        self.classes_, codes = np.unique(np.asarray(labels), return_inverse=True)
        self.columns_ = list(table.columns)
        corpus = self._corpus(table, offsets)
        names = list(corpus.columns)
        is_binned = [
            pd.api.types.is_numeric_dtype(column) and column.nunique() > _FEW_NUMBERS
            for _, column in table.items()
        ]
        wanted = {
            "efg": ("max_length", "max_templates", "damping"),
            "manual": ("damping",),
            "kernel": ("degree",),
        }
        chosen = {name: getattr(self, name) for name in wanted.get(self.features, ())}
        settings = {
            "seed": self.random_state or 0,
            "inputs": names,
            "target": _LABEL,
            "numeric": [name for name, binned in zip(names, is_binned, strict=True) if binned],
            "basic_features": dict.fromkeys(names, 0),
            "features": {"kind": self.features} | _given(chosen),
            "learner": _given({"epochs": self.epochs, "margin": self.margin}),
        }
        answers = Column(codes.astype(np.int32), [str(label) for label in self.classes_])
        self.model_ = Model("pos", **merge(settings, self.settings or {})).fit(
            corpus.with_columns({_LABEL: answers})
        )
        return self

    def _corpus(self, table: pd.DataFrame, offsets: Ints) -> Corpus:
        columns = {}
        for name in self.columns_:
            codes, values = pd.factorize(table[name])
            # A model would take a number for a column's place.
            key = f"x{name}" if str(name).isdecimal() else str(name)
            # Missing values have code -1, and so the last name.
            columns[key] = Column(codes, []).with_values([*map(_spelt, values), _ABSENT])
        return Corpus(columns, offsets, name="X")

    @safe_interrupts
    def _predict_table(self, table: pd.DataFrame, offsets: Ints) -> np.ndarray:
        predicted = self.model_.predict(self._corpus(table, offsets))[_LABEL]
        return self.classes_[
            predicted.codes_in({str(label): code for code, label in enumerate(self.classes_)})
        ]

    @property
    def templates_(self) -> list[Template]:
        return self.model_.templates["tokens"]

    def __getstate__(self) -> dict[str, Any]:
        """Compiled objects cannot be pickled, and joblib's workers need that."""
        state = dict(super().__getstate__())
        return state | ({"model_": state["model_"].to_state()} if "model_" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(
            state | ({"model_": Model.from_state(state["model_"])} if "model_" in state else {})
        )


def _as_table(X: Any) -> pd.DataFrame:
    if issparse(X):
        raise EslError("X is sparse. Give the categorical columns themselves, without one-hot encoding.")
    return pd.DataFrame(X)


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _spelt(value: Any) -> str:
    """3, 3.0 and numpy's kinds of either are one value, as pandas turns one into another."""
    if isinstance(value, Real | np.bool_):
        return str(int(value)) if float(value).is_integer() else repr(float(value))  # type: ignore[arg-type]
    return str(value)


class TableClassifier(ClassifierMixin, _Estimator):
    """The binary or multiclass perceptron over a pandas table, or anything that makes one."""

    def fit(self, X: Any, y: Any) -> Self:
        table = _as_table(X).infer_objects()
        return self._fit_table(table, np.asarray(y).ravel().tolist(), np.arange(len(table) + 1))

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        table = _as_table(X)
        if missing := [name for name in self.columns_ if name not in table.columns]:
            raise EslError(f"X has no column {missing[0]!r}")
        return self._predict_table(table, np.arange(len(table) + 1))


class SequenceTagger(_Estimator):
    """Takes what sklearn-crfsuite's `CRF` takes: sentences of feature dicts, or of lists of strings."""

    def fit(self, X: Iterable[Sequence[Token]], y: Iterable[Sequence[Any]]) -> Self:
        table, offsets = _tabulate(X)
        labels = list(y)
        if np.diff(offsets).tolist() != list(map(len, labels)):
            raise EslError("X and y must have the same sentences, with a label for each token")
        return self._fit_table(table, list(chain.from_iterable(labels)), offsets)

    def predict(self, X: Iterable[Sequence[Token]]) -> list[list[Any]]:
        check_is_fitted(self, "model_")
        table, offsets = _tabulate(X)
        labels = self._predict_table(table.reindex(columns=self.columns_), offsets).tolist()
        return [labels[start:end] for start, end in pairwise(offsets.tolist())]

    def score(self, X: Iterable[Sequence[Token]], y: Iterable[Sequence[Any]]) -> float:
        """The share of tokens that are right."""
        pairs = zip(chain.from_iterable(self.predict(X)), chain.from_iterable(y), strict=True)
        return float(np.mean([predicted == gold for predicted, gold in pairs]))


def _tabulate(sentences: Iterable[Sequence[Token]]) -> tuple[pd.DataFrame, Ints]:
    sentences = list(sentences)
    tokens: list[Any] = list(chain.from_iterable(sentences))
    kinds = (
        set(map(type, chain.from_iterable(map(dict.values, tokens))))
        if set(map(type, tokens)) == {dict}
        else {dict}
    )
    if any(issubclass(kind, Mapping | list | tuple | set) for kind in kinds):
        tokens = [_flat(token) for token in tokens]
    return pd.DataFrame(tokens, index=range(len(tokens))), offsets_of(list(map(len, sentences)))


def _flat(token: Token) -> dict[str, Any]:
    """Several values under one name make one value."""
    flat: dict[str, Any] = {}
    for name, value in _features(token, ""):
        flat[name] = f"{flat[name]}|{value}" if name in flat else value
    return flat


def _features(token: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    if isinstance(token, str):
        raise EslError(f"a token must be a dict or a list of features, not the string {token!r}")
    if not isinstance(token, Mapping):
        for name, equals, value in (str(feature).partition("=") for feature in sorted(token)):
            yield prefix + name, value if equals else True
        return
    for name, value in token.items():
        if isinstance(value, Mapping | list | tuple | set):
            yield from _features(value, f"{prefix}{name}:")
        else:
            yield prefix + str(name), value
