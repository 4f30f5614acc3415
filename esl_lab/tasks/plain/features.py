"""From dictionaries of basic features to rows of integer codes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from types import NoneType
from typing import Any, Literal

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import MAX_COLUMNS, Column
from esl_lab.errors import EslError
from esl_lab.features.rows import BasicFeature, Rows, pack_sets
from esl_lab.features.templates import BIAS, parse_templates
from esl_lab.tasks.derived import binned, entropy_cuts

ABSENT = "<absent>"
_FLOATS = (float, np.floating)
_NUMBERS = (*_FLOATS, int, np.integer, np.bool_, NoneType)
_SETS = (list, set, frozenset)
_CATEGORIES = (*_NUMBERS, str, tuple)
# So few different floats each get a bin of their own.
_FEW_NUMBERS = 12


class FeatureTable:
    """The values that a task gave its candidates, as a list for each basic feature. `None` is no value."""

    def __init__(self) -> None:
        self.columns: dict[str, list[Any]] = {}
        self.n_rows = 0

    def extend(self, candidates: Sequence[Mapping[str, Any]]) -> None:
        for name in dict.fromkeys(chain.from_iterable(candidates)):
            if name not in self.columns:
                self._add(name)
        for name, column in self.columns.items():
            column += [features.get(name) for features in candidates]
        self.n_rows += len(candidates)

    def _add(self, name: Any) -> None:
        if not _can_stand_in_a_template(name):
            raise EslError(
                f"{name!r} cannot name a basic feature, as a template file would misread it. "
                "Use one word, such as 'left_word'."
            )
        if len(self.columns) == MAX_COLUMNS:
            raise EslError(
                f"there are more than {MAX_COLUMNS:,} basic features, such as {name!r}. "
                "Write {'word': 'cat'} rather than {'word=cat': 1}."
            )
        self.columns[name] = [None] * self.n_rows


def _can_stand_in_a_template(name: Any) -> bool:
    if not isinstance(name, str):
        return False
    try:
        return name == BIAS or [template.features for template in parse_templates(name, "")] == [(name,)]
    except EslError:
        return False


@dataclass(frozen=True)
class FeatureCoder:
    """How one basic feature's values become codes."""

    name: str
    kind: Literal["category", "number", "set"]
    values: list[str]
    """The categories, bins or members that training showed."""
    cuts: list[float]

    @classmethod
    def learn(cls, name: str, column: Sequence[Any], is_gold: Ints) -> "FeatureCoder":
        types = set(map(type, column))
        if any(issubclass(own, _SETS) for own in types):
            return cls(name, "set", sorted(set(chain.from_iterable(_members(name, column)))), [])
        if any(issubclass(own, _FLOATS) for own in types):
            numbers = _numbers(name, column)
            cuts = _cuts(numbers, is_gold)
            return cls(name, "number", binned(numbers, cuts).values, cuts)
        return cls(name, "category", _categories(name, column).values, [])

    @property
    def feature(self) -> BasicFeature:
        return BasicFeature(self.name, self.values, is_set=self.kind == "set")

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values)}

    def encode(self, column: Sequence[Any]) -> Ints:
        if self.kind == "number":
            return binned(_numbers(self.name, column), self.cuts).codes_in(self._codes)
        return _categories(self.name, column).codes_in(self._codes)

    def encode_sets(self, column: Sequence[Any]) -> list[list[int]]:
        codes = self._codes
        return [[codes[one] for one in members if one in codes] for members in _members(self.name, column)]


def encode(coders: Sequence[FeatureCoder], table: FeatureTable) -> Rows:
    """The table's rows. A basic feature that training never showed has no weights, and is left out."""
    values = np.empty((table.n_rows, len(coders)), np.int32)
    members = np.zeros(0, np.int32)
    for number, coder in enumerate(coders):
        column = table.columns.get(coder.name) or [None] * table.n_rows
        if coder.kind == "set":
            positions, packed = pack_sets(coder.encode_sets(column))
            values[:, number] = len(members) + positions
            members = np.concatenate((members, packed))
        else:
            values[:, number] = coder.encode(column)
    return Rows(values, members)


def _categories(name: str, column: Sequence[Any]) -> Column:
    _check_types(name, column, _CATEGORIES, "a string, a number, a bool, None, or a tuple or a list of those")
    return Column.from_strings([ABSENT if value is None else str(value) for value in column])


def _numbers(name: str, column: Sequence[Any]) -> Floats:
    _check_types(name, column, _NUMBERS, "a number or None, as some of its values are floats")
    return np.array(column, np.float64)


def _members(name: str, column: Sequence[Any]) -> list[list[str]]:
    _check_types(name, column, (*_SETS, NoneType), "a list, a set or None, as some of its values are")
    sets = [members or () for members in column]
    _check_types(name, list(chain.from_iterable(sets)), _CATEGORIES, "a string or a number within its list")
    return [list(map(str, members)) for members in sets]


def _check_types(name: str, column: Iterable[Any], allowed: tuple[type, ...], wanted: str) -> None:
    if not all(issubclass(own, allowed) for own in set(map(type, column))):
        value = next(value for value in column if not isinstance(value, allowed))
        raise EslError(f"the basic feature {name!r} has the value {value!r:.80}. It must be {wanted}.")


def _cuts(numbers: Floats, is_gold: Ints) -> list[float]:
    finite = numbers[np.isfinite(numbers)]
    distinct = np.unique(finite)
    if len(distinct) <= _FEW_NUMBERS:
        return (distinct[:-1] / 2 + distinct[1:] / 2).tolist()
    # A number that tells nothing alone may still do so in a conjunction.
    return entropy_cuts(numbers, is_gold) or np.unique(np.quantile(finite, [0.25, 0.5, 0.75])).tolist()
