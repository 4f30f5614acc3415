"""Token attributes such as `word.suffix3`, computed once per distinct string and coded as integers."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from esl_lab import plugins
from esl_lab.arrays import Ints, checked
from esl_lab.corpus.table import Column, Corpus, normalised
from esl_lab.errors import EslError, suggestion

BEFORE, AFTER = 0, 1
"""The codes that every attribute has outside the sentence."""
UNSEEN = -1
_BOUNDARIES = ["<start>", "<end>"]
# Words need only short affixes, but a Brown cluster is often cut at 10 or 20 bits.
_LONG_AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]{1,5})")
_RUN = re.compile(r"(.)\1+")


class _CharacterClasses(dict[int, str]):
    def __missing__(self, point: int) -> str:
        letter = chr(point)
        kind = "A" if letter.isupper() else "a" if letter.isalpha() else "9" if letter.isdigit() else letter
        return self.setdefault(point, kind)


_CHARACTER_CLASSES = _CharacterClasses()


@lru_cache(maxsize=1 << 14)
def _without_runs(classes: str) -> str:
    return _RUN.sub(r"\1", classes)


def _shapes(words: Sequence[str]) -> list[str]:
    """`McDonald's` is `AaAa'a`, and `1,200` is `9,9`."""
    return [_without_runs(word.translate(_CHARACTER_CLASSES)) for word in words]


def _prefixes(length: int) -> Callable[[Sequence[str]], list[str]]:
    return lambda words: [word.lower()[:length] for word in words]


def _suffixes(length: int) -> Callable[[Sequence[str]], list[str]]:
    return lambda words: [word.lower()[-length:] for word in words]


TRANSFORMS: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {
    "": lambda words: words,
    "lower": lambda words: [word.lower() for word in words],
    "shape": _shapes,
    "length": lambda words: [str(min(len(word), 12)) for word in words],
    **{f"prefix{length}": _prefixes(length) for length in range(1, 10)},
    **{f"suffix{length}": _suffixes(length) for length in range(1, 10)},
}


def split_attribute(attribute: str, inputs: Sequence[str]) -> tuple[str, str]:
    """The column and the transform that an attribute names."""
    column, _, transform = (attribute, "", "") if attribute in inputs else attribute.partition(".")
    if column not in inputs:
        raise EslError(f"{column!r} is not one of the input columns. {suggestion(column, inputs)}")
    _transform(transform)
    return column, transform


def _transform(name: str) -> Callable[[Sequence[str]], Sequence[str]]:
    known = plugins.ATTRIBUTES | TRANSFORMS
    if name not in known and (affix := _LONG_AFFIX.fullmatch(name)):
        return (_prefixes if affix[1] == "prefix" else _suffixes)(int(affix[2]))
    if name not in known:
        raise plugins.PluginMismatch(
            f"unknown attribute {name!r}. {suggestion(name, filter(None, known))} {plugins.HINT}"
        )
    return known[name]


def _look_up(index: Mapping[str, int], strings: Sequence[str]) -> Ints:
    return np.fromiter(map(index.get, strings, repeat(UNSEEN)), np.int32, len(strings))


class _ColumnLexicon:
    """One column's training strings, each with a row of its attributes' codes in `table`."""

    def __init__(self, strings: list[str], values: dict[str, list[str]], table: Ints) -> None:
        self.strings, self.values = strings, values
        self.table = checked(table, np.int32, (len(strings), len(values)))
        self.transforms = [_transform(name) for name in values]
        self.rows = dict(zip(strings, range(len(strings)), strict=True))
        self.indexes = [dict(zip(known, range(2, len(known) + 2), strict=True)) for known in values.values()]

    @classmethod
    def learn(cls, strings: list[str], transforms: Iterable[str]) -> "_ColumnLexicon":
        normal = normalised(strings)
        coded = {name: Column.from_strings(_transform(name)(normal)) for name in transforms}
        table = np.column_stack([attribute.codes + len(_BOUNDARIES) for attribute in coded.values()])
        return cls(strings, {name: attribute.values for name, attribute in coded.items()}, table)

    def check_plugins(self) -> None:
        """Refuse a user's attribute that no longer returns what it did for the training strings."""
        for number, (name, values) in enumerate(self.values.items()):
            if name in TRANSFORMS or name not in plugins.ATTRIBUTES:
                continue
            learned = [values[code - len(_BOUNDARIES)] for code in self.table[:, number].tolist()]
            returned = _transform(name)(normalised(self.strings))
            for string, before, now in zip(self.strings, learned, returned, strict=True):
                if before != now:
                    raise plugins.PluginMismatch(
                        f"the attribute {name!r} has changed since the model was trained: for {string!r} it "
                        f"returned {before!r}, and now returns {now!r}. Restore it, or train the model again."
                    )

    def encode(self, column: Column) -> Ints:
        rows = _look_up(self.rows, column.values)
        table = self.table.take(rows, axis=0)
        (new,) = (rows == UNSEEN).nonzero()
        if len(new):
            normal = normalised([column.values[code] for code in new.tolist()])
            pairs = zip(self.transforms, self.indexes, strict=True)
            # One assignment for all attributes tags a single sentence faster than `_look_up` for each.
            table.T[:, new] = [list(map(index.get, of(normal), repeat(UNSEEN))) for of, index in pairs]
        return table.take(column.codes, axis=0)


class Lexicon:
    """The codes of some attributes' values in the training data. Any other value is `UNSEEN`.

    Examples
    --------
    >>> lexicon = plugins.Lexicon.learn(train, ["word.lower"], ["word"])
    """

    def __init__(self, columns: dict[str, _ColumnLexicon]) -> None:
        self._columns = columns
        self.values: dict[str, list[str]] = {
            f"{column}.{transform}" if transform else column: _BOUNDARIES + values
            for column, lexicon in columns.items()
            for transform, values in lexicon.values.items()
        }
        """For each attribute, in the order of `encode`'s columns, the words for its codes."""

    @classmethod
    def learn(cls, corpus: Corpus, attributes: Sequence[str], inputs: Sequence[str]) -> "Lexicon":
        transforms: dict[str, list[str]] = {}
        for attribute in dict.fromkeys(attributes):
            column, transform = split_attribute(attribute, inputs)
            transforms.setdefault(column, []).append(transform)
        return cls(
            {name: _ColumnLexicon.learn(corpus[name].values, used) for name, used in transforms.items()}
        )

    def extended(self, corpus: Corpus) -> "Lexicon":
        """With the corpus's strings too. Known values keep their codes."""
        for old in self._columns.values():
            old.check_plugins()
        return Lexicon(
            {
                name: _ColumnLexicon.learn(list(dict.fromkeys(old.strings + corpus[name].values)), old.values)
                for name, old in self._columns.items()
            }
        )

    def position(self, attribute: str) -> int:
        return list(self.values).index(attribute)

    def encode(self, corpus: Corpus) -> Ints:
        """int32 codes of shape (tokens, attributes)."""
        tables = [lexicon.encode(corpus[name]) for name, lexicon in self._columns.items()]
        return tables[0] if len(tables) == 1 else np.concatenate(tables, axis=1)

    def reads(self, column: str) -> bool:
        return column in self._columns

    def is_known(self, corpus: Corpus, column: str) -> Ints:
        """Whether each token's string in this column occurred in training."""
        return (_look_up(self._columns[column].rows, corpus[column].values) != UNSEEN)[corpus[column].codes]

    def to_state(self) -> list[dict[str, Any]]:
        return [
            {"column": name, "strings": lexicon.strings, "values": lexicon.values, "table": lexicon.table}
            for name, lexicon in self._columns.items()
        ]

    @classmethod
    def from_state(cls, state: Sequence[Mapping[str, Any]]) -> "Lexicon":
        columns = {}
        for part in state:
            columns[part["column"]] = _ColumnLexicon(part["strings"], part["values"], part["table"])
            columns[part["column"]].check_plugins()
        return cls(columns)
