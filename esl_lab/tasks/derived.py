"""Input columns that are worked out from others: look-ups in users' lexicons, and bins of numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isfinite, nan
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError
from esl_lab.tasks.gazetteers.matching import ABSENT, Gazetteer
from esl_lab.tasks.gazetteers.reading import read_gazetteer
from esl_lab.tasks.settings import Settings

_MISSING_NUMBERS = {"", "_", "-", "na", "n/a", "nan", "null", "none"}
_MOST_BINS = 16
_BITS_PER_CUT = 4


@dataclass(frozen=True)
class DerivedColumns:
    word: str
    lexicons: dict[str, Gazetteer]
    cuts: dict[str, list[float]]

    @classmethod
    def learn(
        cls, settings: Settings, train: Corpus, classes: Column, read: Callable[[str], str]
    ) -> "DerivedColumns":
        """`classes` is what the bins should tell apart, and `read` gives a file's text."""
        return cls(
            (settings.inputs or [])[0],
            {name: read_gazetteer(read(own.file), own, name) for name, own in settings.lexicons.items()},
            {
                # A column without cuts tells the templates only whether its number is missing.
                name: entropy_cuts(numbers_in(train, name), classes.codes) if settings.bins_numbers else []
                for name in settings.numeric
            },
        )

    def added_to(self, corpus: Corpus) -> Corpus:
        columns = {}
        for name, gazetteer in self.lexicons.items():
            columns[name] = gazetteer.column(corpus[self.word], corpus.offsets)
        for name, cuts in self.cuts.items():
            columns[name] = binned(numbers_in(corpus, name), cuts)
        return corpus.with_columns(columns) if columns else corpus

    def taken_from(self, corpus: Corpus, original: Corpus) -> Corpus:
        """Undo `added_to`, for writing."""
        if not self.lexicons and not self.cuts:
            return corpus
        kept = {name: column for name, column in corpus.columns.items() if name not in self.lexicons}
        return replace(corpus, columns=kept | {name: original[name] for name in self.cuts})

    def to_state(self) -> dict[str, Any]:
        return {
            "word": self.word,
            "lexicons": [(name, list(own.entries.items())) for name, own in self.lexicons.items()],
            "with_phrases": [name for name, own in self.lexicons.items() if own.has_phrases],
            "cuts": list(self.cuts.items()),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "DerivedColumns":
        # A model of format version 1 matched single tokens only.
        with_phrases = state.get("with_phrases", [])
        lexicons = {
            name: Gazetteer({str(entry): str(value) for entry, value in entries}, name in with_phrases)
            for name, entries in state["lexicons"]
        }
        return cls(state["word"], lexicons, {name: list(map(float, cuts)) for name, cuts in state["cuts"]})


def check_numeric(settings: Settings) -> None:
    """Refuse to bin a column that the model, whose inputs are settled, does not read."""
    inputs = settings.inputs or []
    for name in settings.numeric:
        if name not in inputs or name in settings.lexicons:
            raise SettingsError("numeric", f"{name!r} is not one of the input columns, {', '.join(inputs)}")


def numbers_in(corpus: Corpus, name: str) -> Floats:
    column, numbers = corpus[name], []
    for code, value in enumerate(column.values):
        try:
            number = nan if value.lower() in _MISSING_NUMBERS else float(value)
        except ValueError:
            place = corpus.locate(int(np.argmax(column.codes == code)))
            raise EslError(f"{place}: {value!r} in {name!r} is not a number such as 1200.5") from None
        numbers.append(number)
    return np.array(numbers)[column.codes]


def binned(numbers: Floats, cuts: list[float]) -> Column:
    """Each number's bin, such as `(0.5,2]`. NaN has a bin of its own."""
    bins = np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers))
    names = [f"({low:.10g},{high:.10g}]" for low, high in pairwise([-np.inf, *cuts, np.inf])]
    return Column(bins.astype(np.int32), []).with_values([*names, ABSENT])


def entropy_cuts(numbers: Floats, classes: Ints) -> list[float]:
    """The cuts of a small decision tree, each of which saves a few bits over the whole corpus."""
    from sklearn.tree import DecisionTreeClassifier

    is_known = np.isfinite(numbers)
    # The tree works in float32, which cannot tell large numbers apart; their ranks it can.
    distinct, ranks = np.unique(numbers[is_known], return_inverse=True)
    if len(distinct) < 2:
        return []
    tree = (
        DecisionTreeClassifier(
            criterion="entropy",
            max_leaf_nodes=_MOST_BINS,
            min_impurity_decrease=_BITS_PER_CUT / len(ranks),
            random_state=0,
        )
        .fit(ranks[:, None], classes[is_known])
        .tree_
    )
    below = np.sort(tree.threshold[tree.feature == 0]).astype(np.int64)
    return [cut for cut in (distinct[below] / 2 + distinct[below + 1] / 2).tolist() if isfinite(cut)]
