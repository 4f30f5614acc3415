"""From CRFsuite's tokens, which are dicts or lists of features, to the columns of a corpus.

Each distinct feature is looked at once, and the rest is array work, so that the cost follows the number of
features that the tokens have, and not the number of names times the number of tokens.
"""

import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from esl_lab.arrays import Ints, offsets_of, owners_of
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError, EslWarning
from esl_lab.estimators.base import ABSENT, FEW_NUMBERS, input_name, is_number, spelt
from esl_lab.tasks.tagging.sets import SEPARATOR

Token = Mapping[str, Any] | Sequence[str]

POOL = "<rare>"
"""The set-valued column that holds the features with rare names, where there are many names."""
_MANY_NAMES = 100
_RARE_SHARE = 0.05
_NESTED = (Mapping, list, tuple, set, frozenset)


class TokenFeatures(NamedTuple):
    """Sentences as a sparse table, with an entry for each feature of each token."""

    distinct: list[tuple[str, Any]]
    """The name and value of each distinct feature, as the user wrote them."""
    features: Ints
    """Each entry's place in `distinct`."""
    tokens: Ints
    """Each entry's token, in ascending order."""
    offsets: Ints

    @classmethod
    def read(cls, sentences: Iterable[Iterable[Token]]) -> "TokenFeatures":
        listed = [list(sentence) for sentence in sentences]
        entries = _entries_of(list(chain.from_iterable(listed)))
        starts = offsets_of(list(map(len, entries)))
        numbers: dict[Any, int] = defaultdict(count().__next__)
        try:
            features = np.fromiter(
                map(numbers.__getitem__, chain.from_iterable(entries)), np.int32, starts[-1]
            )
        except TypeError as error:
            raise EslError(
                f"a feature must be a string, a number, or a dict or list of those ({error})"
            ) from None
        # A string in a list says the same as that name with the value True.
        distinct = [(str(key[0]), key[1]) if _is_pair(key) else (str(key), True) for key in numbers]
        return cls(distinct, features, owners_of(starts), offsets_of(list(map(len, listed))))


def _entries_of(tokens: Sequence[Any]) -> list[Collection[Any]]:
    """Each token's features, as pairs of a name and a value, or as strings."""
    for token in tokens:
        if isinstance(token, str) or not isinstance(token, Collection):
            raise EslError(f"a token must be a dict or a list of features, not {token!r}")
    values = chain.from_iterable(token.values() for token in tokens if isinstance(token, Mapping))
    if any(issubclass(value_type, _NESTED) for value_type in set(map(type, values))):
        return [list(_flattened(token, "")) for token in tokens]
    return [token.items() if isinstance(token, Mapping) else token for token in tokens]


def _flattened(token: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(token, Mapping):
        yield from ((f"{prefix}{feature}", True) for feature in token)
        return
    for name, value in token.items():
        if isinstance(value, _NESTED):
            yield from _flattened(value, f"{prefix}{name}:")
        else:
            yield f"{prefix}{name}", value


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float | np.floating) and value != value)


def _holds_its_value(name: str, value: Any) -> bool:
    """Whether a feature is like `{"word=cat": 1.0}`, which says the same as `{"word": "cat"}`."""
    return "=" in name[1:] and is_number(value)


def _split(name: str) -> tuple[str, str]:
    at = name.index("=", 1)
    return name[:at], name[at + 1 :]


@dataclass(frozen=True)
class ColumnLayout:
    """Which features make which columns. It is learned from the training sentences."""

    columns: list[str]
    sets: list[str] = field(default_factory=list)
    """The columns in which a token may have several values."""
    binned: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """The columns that hold only true and false."""
    split: list[str] = field(default_factory=list)
    """The columns that came from names such as `word=cat`."""

    @classmethod
    def learn(cls, train: TokenFeatures) -> "ColumnLayout":
        sizes: Counter[str] = Counter()
        values: dict[str, list[Any]] = defaultdict(list)
        split = set()
        for (name, value), size in zip(train.distinct, np.bincount(train.features).tolist(), strict=True):
            if _holds_its_value(name, value):
                name, value = _split(name)
                split.add(name)
            sizes[name] += size
            if not _is_missing(value):
                values[name].append(value)
        columns = list(sizes)
        if len(columns) > _MANY_NAMES:
            columns = [name for name in sizes if sizes[name] >= _RARE_SHARE * train.offsets[-1]]
            if len(columns) < len(sizes):
                columns.append(POOL)
        if not 0 < len(columns) <= MAX_COLUMNS:
            raise EslError(
                f"there are {len(columns):,} feature names that many tokens have, and a model takes 1 to "
                f"{MAX_COLUMNS:,}. Leave out the features that a token lacks, and do not give them as 0."
            )
        _warn_of_weights(train.distinct, set(columns))
        numbers = {name: set(values[name]) for name in columns if all(map(is_number, values[name]))}
        entries = cls(columns)._entries_by_column(train)
        sets = [name for name, (tokens, _) in entries if name == POOL or _has_repeats(tokens)]
        return cls(
            columns,
            sets,
            binned=[name for name, own in numbers.items() if len(own) > FEW_NUMBERS and name not in sets],
            flags=[name for name, own in numbers.items() if own <= {0, 1}],
            split=[name for name in columns if name in split],
        )

    def corpus(self, sentences: TokenFeatures) -> Corpus:
        """The sentences with these columns. Features that belong to none of them are left out."""
        columns = {}
        for name, (tokens, values) in self._entries_by_column(sentences):
            if _has_repeats(tokens):
                tokens, values = _joined(tokens, values, SEPARATOR if name in self.sets else "|")
            columns[input_name(name)] = _filled(tokens, values, sentences.offsets[-1])
        return Corpus(columns, sentences.offsets, name="X")

    def attribute(self, column: str, value: str) -> str:
        """A column's value as CRFsuite would name the feature."""
        if column == POOL:
            return value
        if value == "1" and column in self.flags:
            return column
        return f"{column}={value}" if column in self.split and value else f"{column}:{value or '<absent>'}"

    def _entries_by_column(self, sentences: TokenFeatures) -> Iterator[tuple[str, tuple[Ints, Column]]]:
        """For each column, the tokens of its entries in ascending order, and their values."""
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(self.columns)}
        nowhere = len(numbers)
        # Each distinct feature gets a column, and a code among that column's values.
        values: list[list[str]] = [[] for _ in range(nowhere + 1)]
        column_of, code_of = [], []
        for name, value in sentences.distinct:
            column, text = _place(name, value, numbers)
            number = numbers.get(column, nowhere)
            column_of.append(number)
            code_of.append(len(values[number]))
            values[number].append(text)
        columns = np.array(column_of, np.int16)[sentences.features]
        order = np.argsort(columns, kind="stable")
        bounds = offsets_of(np.bincount(columns, minlength=nowhere + 1))
        codes = np.array(code_of, np.int32)
        for name, own, (start, end) in zip(self.columns, values, pairwise(bounds.tolist()), strict=False):
            entries = order[start:end]
            yield name, (sentences.tokens[entries], Column(codes[sentences.features[entries]], own))


def _place(name: str, value: Any, columns: Collection[str | None]) -> tuple[str | None, str]:
    """The column that a feature belongs in, if any, and its value there."""
    if _is_missing(value):
        return None, ABSENT
    if name in columns:
        return name, spelt(value)
    if is_number(value) and not value:
        return None, ABSENT
    if _holds_its_value(name, value) and _split(name)[0] in columns:
        return _split(name)
    return POOL, name if is_number(value) else f"{name}:{value}"


def _filled(tokens: Ints, values: Column, n_tokens: int) -> Column:
    """A column in which these tokens have these values, which may repeat, and the others are absent."""
    # A set's strings are many and long, and `Column.with_values` would hold several copies of them.
    numbers: dict[str, int] = defaultdict(count().__next__)
    renumbered = np.fromiter(map(numbers.__getitem__, values.values), np.int32, len(values.values))
    codes = np.full(n_tokens, numbers[ABSENT], np.int32)
    codes[tokens] = renumbered[values.codes]
    return Column(codes, list(numbers))


def _has_repeats(tokens: Ints) -> bool:
    return bool((tokens[1:] == tokens[:-1]).any())


def _joined(tokens: Ints, values: Column, separator: str) -> tuple[Ints, Column]:
    """The distinct tokens, each with its several values as one string."""
    starts, strings = np.flatnonzero(np.diff(tokens, prepend=-1)), values.strings()
    bounds = pairwise([*starts.tolist(), len(tokens)])
    joined = [separator.join(sorted(strings[start:end])) for start, end in bounds]
    return tokens[starts], Column(np.arange(len(joined), dtype=np.int32), joined)


def _warn_of_weights(features: Iterable[tuple[str, Any]], columns: Collection[str]) -> None:
    """Outside a column of its own, a number only says whether the token has the feature."""
    for name, value in features:
        if is_number(value) and value not in (0, 1) and name not in columns and not _is_missing(value):
            message = f"features such as {name!r} count as present or absent: the weight {value} counts as 1"
            warnings.warn(message, EslWarning, stacklevel=5)
            return
