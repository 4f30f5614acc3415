"""A classifier over a table, in which each row is a sentence of one token."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from esl_lab.arrays import Floats
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError
from esl_lab.estimators.base import ABSENT, FEW_NUMBERS, LABEL, Estimator, coded_labels, input_name, spelt


class TableClassifier(ClassifierMixin, Estimator):
    """The binary or multiclass perceptron over a pandas table, or anything that makes one.

    Each column is one categorical feature. A column with more than 12 distinct numbers is binned.

    Parameters
    ----------
    features : str
        The feature generator: "efg", "kernel", "basic", "manual" or a plugin's.
    epochs, margin, max_length, max_templates, damping, degree
        The settings of these names. `None` is the `pos` task's default.
    settings : dict
        Any other model settings, such as `{"learner": {"kind": "mira"}}`.
    random_state : int
        The seed.
    numbers : str
        How a column of many numbers is read: by its "bins", by its "values" times a weight, or "both".

    Attributes
    ----------
    classes_ : array
        The sorted labels.
    templates_ : list
        The conjunctions of columns that the model weighs.

    Examples
    --------
    >>> table = pd.DataFrame({"colour": ["red", "blue"] * 20})
    >>> TableClassifier().fit(table, ["warm", "cold"] * 20).predict(table[:2]).tolist()
    ['warm', 'cold']
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows, and return the classifier itself.

        Parameters
        ----------
        X
            A table with a row for each example.
        y
            Each row's class.

        Examples
        --------
        >>> table = pd.DataFrame({"colour": ["red", "blue"] * 20})
        >>> classifier = TableClassifier().fit(table, ["warm", "cold"] * 20)
        """
        table = _as_table(X).infer_objects()
        validate_data(
            self, table.rename(columns=str) if _has_names(table) else table, y, skip_check_array=True
        )
        labels = column_or_1d(y, warn=True)
        if len(labels) != len(table):
            raise EslError(f"there are {len(table):,} rows of features but {len(labels):,} labels")
        if not 0 < len(table.columns) <= MAX_COLUMNS:
            raise EslError(f"X has {len(table.columns):,} columns, and a model takes 1 to {MAX_COLUMNS:,}")
        self.classes_, answers = coded_labels(labels)
        # Labels such as 1 and 2 may come as objects, which scikit-learn would not take for classes.
        check_classification_targets(np.asarray(labels.tolist()))
        self.columns_ = list(table.columns)
        corpus = self._corpus(table)
        binned = [
            input_name(name)
            for name, column in table.items()
            if pd.api.types.is_numeric_dtype(column) and column.nunique() > FEW_NUMBERS
        ]
        model = self._new_model("pos", corpus, binned, {})
        self.model_ = model.fit(corpus.with_columns({LABEL: answers}))
        return self

    def decision_function(self, X: Any) -> Floats:
        """Each row's score for each of `classes_`. With two classes, it is the second one's lead.

        Parameters
        ----------
        X
            A table with a row for each example.

        Examples
        --------
        >>> classifier.decision_function(pd.DataFrame({"colour": ["red"]})).shape
        (1,)
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score, for each row.

        Parameters
        ----------
        X
            A table with a row for each example.

        Examples
        --------
        >>> classifier.predict(pd.DataFrame({"colour": ["red"]})).tolist()
        ['warm']
        """
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        table = _as_table(X)
        # Named columns are found by name, in any order and among any others.
        if not _has_names(table) and len(table.columns) != len(self.columns_):
            raise EslError(
                f"X has {len(table.columns)} features, but TableClassifier is expecting "
                f"{len(self.columns_)} features as input"
            )
        if missing := [name for name in self.columns_ if name not in table.columns]:
            raise EslError(f"X has no column {missing[0]!r}")
        task: Any = self.model_.task
        scores = np.empty((len(table), len(self.classes_)))
        scores[:, self._class_numbers(task.tags)] = task.lone_scores(
            self._corpus_for_task(self._corpus(table))
        )
        return scores

    def _corpus(self, table: pd.DataFrame) -> Corpus:
        columns = {}
        for name in self.columns_:
            try:
                codes, values = pd.factorize(table[name])
            except TypeError:
                raise EslError(
                    f"the column {name!r} must hold strings or numbers, not lists or dicts"
                ) from None
            # Missing values have code -1, and so the last name.
            columns[input_name(name)] = Column(codes, []).with_values([*map(spelt, values), ABSENT])
        return Corpus(columns, np.arange(len(table) + 1), name="X")


def _as_table(X: Any) -> pd.DataFrame:
    if issparse(X):
        raise EslError("X is sparse. Give the categorical columns themselves, without one-hot encoding.")
    # pandas takes tables, lists of rows or of dicts, and dicts of columns, each column keeping its type.
    if isinstance(X, pd.DataFrame | pd.Series | list | dict):
        return pd.DataFrame(X)
    return pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False))


def _has_names(table: pd.DataFrame) -> bool:
    return not isinstance(table.columns, pd.RangeIndex)
