"""What the estimators share: their parameters, and a `pos` model that reads each column as one feature."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from esl_lab.arrays import Ints
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.generators import generator_class
from esl_lab.features.templates import Template
from esl_lab.model import Model
from esl_lab.tasks.dense import DenseSettings
from esl_lab.tasks.tagging.task import TOKENS
from esl_lab.validation import merge

LABEL = "<label>"
ABSENT = ""
"""The value of a feature that a row does not have."""
FEW_NUMBERS = 12
"""With more distinct values than this, a column of numbers is binned."""
_USES_OF_NUMBERS = ("bins", "values", "both")


class Estimator(BaseEstimator):
    """The model's tokens are the rows, and its basic features the columns."""

    model_: Model
    classes_: Any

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
        *,
        numbers: str = "bins",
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
        self.numbers = numbers

    def _new_model(self, task: str, train: Corpus, binned: Sequence[str], own: Mapping[str, Any]) -> Model:
        """An unfitted model. The `own` settings of a subclass go under the user's `settings`."""
        inputs = [name for name in train.columns if name != LABEL]
        of_generator = {
            "max_length": self.max_length,
            "max_templates": self.max_templates,
            "damping": self.damping,
            "degree": self.degree,
        }
        settings = {
            "seed": self.random_state or 0,
            "inputs": inputs,
            "target": LABEL,
            "numeric": list(binned),
            "basic_features": dict.fromkeys(inputs, 0),
            # The columns come by name, and not from a file that could have been misread.
            "allow": ["misfit", "unsplit"],
            "features": self._generator_settings(of_generator),
            # The features may be for named entities, whose rare words pruning would drop.
            "learner": given({"epochs": self.epochs, "margin": self.margin}) | {"pruning": None},
        }
        settings = merge(settings, self._dense_settings(train, inputs, binned))
        return Model(task, **merge(merge(settings, own), self.settings or {}))

    def _dense_settings(self, train: Corpus, inputs: Sequence[str], numeric: Sequence[str]) -> dict[str, Any]:
        """The settings by which a dense block reads the values of the numeric columns, if it is to."""
        if self.numbers not in _USES_OF_NUMBERS:
            raise EslError(f"numbers must be one of {', '.join(_USES_OF_NUMBERS)}, not {self.numbers!r}")
        if self.numbers == "bins" or not numeric:
            return {}
        # Each column is to count as much as the template of its bins would, up to a usual block's weight.
        weight = min(len(numeric), DenseSettings().weight)
        settings: dict[str, Any] = {
            "dense": {"numeric": self.numbers, "window": 0, "weight": weight, "dropout": 0}
        }
        if self.numbers == "values":
            # Without bins, a column tells the templates only where it is missing. One stays as the bias.
            silent = {name for name in numeric[1:] if (train[name].codes_in({ABSENT: 0}) < 0).all()}
            settings["basic_features"] = {name: 0 for name in inputs if name not in silent}
        return settings

    def _generator_settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the values that the generator takes, so that one grid can serve several generators."""
        fields = generator_class(self.features).model_fields
        return {"kind": self.features} | {key: value for key, value in given(values).items() if key in fields}

    def _corpus_for_task(self, corpus: Corpus) -> Corpus:
        return self.model_.inputs_of(self.model_.named(corpus))

    def _class_numbers(self, names: Sequence[str]) -> Ints:
        """The place in `classes_` of each of the model's tags, which are strings."""
        numbers = {str(label): number for number, label in enumerate(self.classes_)}
        return np.array([numbers[name] for name in names], np.int64)

    @property
    def templates_(self) -> list[Template]:
        check_is_fitted(self, "model_")
        return self.model_.templates[TOKENS]

    def __getstate__(self) -> dict[str, Any]:
        """Compiled objects cannot be pickled, and joblib's workers need that."""
        state = dict(super().__getstate__())
        if "model_" in state:
            state["model_"] = state["model_"].to_state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An estimator that an earlier release pickled has the defaults of the parameters added since.
        state = type(self)().get_params() | state
        if "model_" in state:
            state["model_"] = Model.from_state(state["model_"])
        super().__setstate__(state)


def coded_labels(labels: Any) -> tuple[np.ndarray, Column]:
    """The sorted distinct labels, and the column of answers for a model."""
    if pd.isna(np.asarray(labels, object)).any():
        raise EslError("a label is missing")
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    if len(classes) < 2:
        found = "one class" if len(classes) else "no labels"
        raise EslError(f"y has {found}, and there must be at least two classes to tell apart")
    return classes, Column(codes.astype(np.int32), [str(label) for label in classes])


def input_name(name: Any) -> str:
    """A model would take a number for a column's place."""
    return f"x{name}" if str(name).isdecimal() else str(name)


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """`None` leaves a setting at its default."""
    return {name: value for name, value in values.items() if value is not None}


def is_number(value: Any) -> bool:
    return isinstance(value, Real | np.bool_)


def spelt(value: Any) -> str:
    """3, 3.0 and numpy's kinds of either are one value, as pandas turns one into another."""
    if is_number(value):
        return str(int(value)) if float(value).is_integer() else repr(float(value))
    return str(value)
