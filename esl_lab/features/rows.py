"""What a task shows a feature generator: families of parts, and rows of basic features."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of


class Rows(NamedTuple):
    """Candidate parts: int32 `values` of shape (rows, basic features).

    A set-valued feature's entry is a position in int32 `members`, which holds there the size of the set and
    then its distinct members. Rows may share a set. A vector's entry is its token's number in the corpus plus
    `FIRST_POSITION`, and any smaller entry stands for no token.

    Parameters
    ----------
    values
        A code for each row and basic feature.
    members
        The sets that some of those codes point to.

    Examples
    --------
    >>> rows = plugins.Rows(np.array([[3, 1], [2, 1]], np.int32), np.zeros(0, np.int32))
    """

    values: Ints
    members: Ints


MAX_SET_SIZE = 1 << 12
FIRST_POSITION = 2


@dataclass(frozen=True)
class BasicFeature:
    """One column of a family's rows.

    Parameters
    ----------
    name
        What templates call it.
    values
        The words for each code.

    Examples
    --------
    >>> plugins.BasicFeature("side", ["left", "right"]).describe(1)
    'right'
    """

    name: str
    values: Sequence[str] | Callable[[int], str] = str
    """The words for each code."""
    is_set: bool = False
    is_shared: bool = False
    """It has one value in all the parts that compete, as the modifier has, so alone it decides nothing."""
    is_vector: bool = False
    """It is a token's vector, which only the dense block reads, and no template."""

    def describe(self, code: int) -> str:
        if callable(self.values):
            return self.values(code)
        return self.values[code] if 0 <= code < len(self.values) else "<unseen>"


@dataclass(frozen=True)
class Family:
    """One kind of part, such as tokens or arcs. With a single label, a part is either chosen or not.

    Parameters
    ----------
    name
        What template files and tables call it.
    features
        Its basic features, in the order of a row's columns.
    labels
        The labels for which each row is scored.
    product
        Two vectors that the dense block multiplies.

    Examples
    --------
    >>> plugins.Family("arcs", [plugins.BasicFeature("distance")]).names
    ['distance']
    """

    name: str
    features: Sequence[BasicFeature]
    labels: Sequence[str] = ("",)
    product: tuple[str, str] | None = None
    """Two vectors that the dense block multiplies. The parts that compete share the second."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def symbolic_names(self) -> list[str]:
        """The names of the basic features that templates can have."""
        return [feature.name for feature in self.features if not feature.is_vector]

    @property
    def vector_columns(self) -> Ints:
        names = self.product or [feature.name for feature in self.features if feature.is_vector]
        return np.array([self.names.index(name) for name in names], np.int64)

    @property
    def set_flags(self) -> Flags:
        return np.array([feature.is_set for feature in self.features], np.bool_)

    def can_decide(self, names: Collection[str]) -> bool:
        """Whether a template over these basic features can tell competing parts apart."""
        return not names or any(not feature.is_shared and feature.name in names for feature in self.features)


@dataclass(frozen=True)
class TrainingRows:
    """A family's rows in the training data, for growing trees and counting features.

    Parameters
    ----------
    rows_of
        A function from examples' numbers to their rows, and each row's class.
    n_examples
        How many training examples there are.
    n_gold
        How many gold parts they have.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """

    rows_of: Callable[[Ints], tuple[Rows, Ints]]
    """Those examples' rows, and each row's int32 class: its gold label, or 1 if a yes/no part is gold."""
    n_examples: int
    n_gold: int
    """About how many gold parts there are in all."""

    def blocks(self) -> Iterator[tuple[Rows, Ints]]:
        """Every example once, in an order that is random but the same for every seed."""
        order = np.random.default_rng(0).permutation(self.n_examples)
        start, size = 0, 1
        while start < len(order):
            rows, classes = self.rows_of(order[start : start + size])
            yield rows, classes
            start += size
            size *= 2 if len(classes) < 20_000 else 1


def column_numbers(columns: Any) -> Any:
    """An instance of a named tuple's class whose fields hold their own positions, from 0.

    The class declares some columns of a row. A kernel finds each one's place here, and the task describes
    them in another instance, so both go by name and only the class decides the order.
    """
    return columns(*range(len(columns._fields)))


def pack_sets(sets: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Each set's position in a `members` array, and that array."""
    distinct = [sorted(set(members))[:MAX_SET_SIZE] for members in sets]
    positions = offsets_of([len(members) + 1 for members in distinct])[:-1].astype(np.int32)
    return positions, np.array([item for members in distinct for item in (len(members), *members)], np.int32)


def concat_rows(blocks: Sequence[Rows], is_set: Flags) -> Rows:
    shifts = offsets_of([len(block.members) for block in blocks]).astype(np.int32)
    values = np.concatenate([np.zeros((0, len(is_set)), np.int32), *(block.values for block in blocks)])
    if is_set.any():
        values[:, is_set] += np.repeat(shifts[:-1], [len(block.values) for block in blocks])[:, None]
    return Rows(values, np.concatenate([np.zeros(0, np.int32), *(block.members for block in blocks)]))
