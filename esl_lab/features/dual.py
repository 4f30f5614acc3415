"""The dual scorer: a polynomial kernel summed over the rows that were updated.

An inverted index lists, for each value of each feature, the updates whose row held it, oldest first. So a
row meets only the updates that it shares something with. During training each row's score is cached with
the number of updates that it has met, and a later visit walks only the newer ones.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints, checked
from esl_lab.compiled.kernels import kernel, signed, unsigned
from esl_lab.compiled.lanes import padded
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import KeyTable, look_up
from esl_lab.errors import EslError
from esl_lab.features.conjunctions import DROPPED_KEY, Conjunctions
from esl_lab.features.rows import MAX_SET_SIZE, Rows

_CACHED_SCORES = 1 << 25
_START, _LENGTH, _CAPACITY = range(3)
# What a support row has for a feature that dropout hid. No other row shares it.
_NO_VALUE = np.iinfo(np.int32).min


class InvertedIndex(Struct):
    """A growing list in `items` for each key. `lists` holds each one's start, length and capacity."""

    table: KeyTable
    lists: Ints
    items: Ints
    n_items: int

    @kernel
    def append(self, key: np.uint64, item: int) -> None:
        at = 3 * look_up(self.table.words, key)
        if at == 0:
            at = 3 * (self.table.n_keys + 1)
            self.table.put(key, at // 3)
            self.lists = grown(self.lists, at + 3)
            self.lists[at + _START] = self.lists[at + _LENGTH] = self.lists[at + _CAPACITY] = 0
        lists = self.lists
        length = lists[at + _LENGTH]
        if length == lists[at + _CAPACITY]:
            lists[at + _CAPACITY] = 2 * length + 2
            self.items = grown(self.items, self.n_items + lists[at + _CAPACITY])
            for index in range(length):
                self.items[self.n_items + index] = self.items[lists[at + _START] + index]
            lists[at + _START] = self.n_items
            self.n_items += lists[at + _CAPACITY]
        self.items[lists[at + _START] + length] = item
        lists[at + _LENGTH] += 1


class DualScorer(Struct):
    """An update is one row with two (label, amount) pairs, as a wrong tag gives; the second may be empty."""

    conjunctions: Conjunctions
    """Each basic feature in use, alone."""
    coefficients: Floats
    """The kernel's scale, constant and degree."""
    index: InvertedIndex
    supports: KeyTable
    """The number, from 1, of each distinct row that was updated."""
    support_atoms: Ints
    """(support, atom's template, value) for each value of each of those rows."""
    n_support_atoms: int
    update_supports: Ints
    update_steps: Ints
    update_labels: Ints
    update_amounts: Floats
    n_updates: int
    label_totals: Floats
    width: int
    cache: KeyTable
    cached: Floats
    """For each cached row, the number of updates met and then its scores."""
    cache_limit: int

    @classmethod
    def untrained(
        cls, atoms: Conjunctions, coefficients: Floats, n_labels: int, cache_limit: int = _CACHED_SCORES
    ) -> "DualScorer":
        def empty(dtype: type) -> Any:
            return np.zeros(0, dtype)

        return cls(
            conjunctions=atoms,
            coefficients=coefficients,
            index=InvertedIndex(KeyTable.empty(), np.zeros(3, np.int64), empty(np.uint32), 0),
            supports=KeyTable.empty(),
            support_atoms=empty(np.int32),
            n_support_atoms=0,
            update_supports=empty(np.int64),
            update_steps=empty(np.int64),
            update_labels=empty(np.uint32),
            update_amounts=empty(np.float32),
            n_updates=0,
            label_totals=np.zeros(n_labels),
            width=1 if n_labels == 1 else padded(n_labels),
            cache=KeyTable.empty(),
            cached=empty(np.float64),
            cache_limit=cache_limit,
        )

    @property
    def n_active(self) -> int:
        return self.supports.n_keys

    @property
    def n_bytes(self) -> int:
        return self.index.items.nbytes + self.cached.nbytes + self.support_atoms.nbytes

    @property
    def dual_kernel(self) -> list[float]:
        return self.coefficients.tolist()

    @property
    def can_be_pruned(self) -> bool:
        return False

    def explicit(self) -> NoReturn:
        raise EslError(
            "the dual solver weighs stored rows, and has no templates or features. Train with "
            "features.solver=explicit, which gives the same scores."
        )

    def inner_product(self) -> tuple[Floats, Floats]:
        """How two rows are compared: each feature's weight, then the kernel's scale, constant and degree."""
        return np.ones(len(self.conjunctions.features), np.float32), self.coefficients

    def terms(
        self, rows: Rows, row: int, label: int, describe: Callable[[Any], str]
    ) -> Iterator[tuple[str, float]]:
        """Named amounts that add up to a label's score in one row.

        The kernel has no weight for a feature, so its stored rows are grouped by how alike they are.
        """
        arrays, conjunctions = self.to_arrays(), self.conjunctions
        scale, constant, degree = self.coefficients
        stored_keys = conjunctions.keys_of(np.ascontiguousarray(self.origins_in(arrays)))
        is_shared = np.isin(stored_keys, conjunctions.keys_of(conjunctions.origins_of(rows, row)))
        supports, n_supports = arrays["atoms"][:, 0], int(arrays["owners"].max(initial=0)) + 1
        n_shared = np.bincount(supports[is_shared], minlength=n_supports)
        of_label = arrays["labels"] == label
        weights = np.bincount(n_shared[arrays["owners"][of_label]], arrays["weights"][of_label])
        for count, weight in enumerate(weights):
            values = "1 value" if count == 1 else f"{count} values"
            yield f"stored rows that share {values}", float(weight * (scale * count + constant) ** degree)

    def averaged(self, steps: int | None, is_last: bool = False) -> "DualScorer":
        return self.with_arrays(self.to_arrays(steps))

    def to_arrays(self, steps: int | None = None) -> dict[str, Ints]:
        """`atoms` has a support, a template and a value per row; each weight has a support and a label."""
        count, n_labels = self.n_updates, len(self.label_totals)
        amounts = self.update_amounts[: 2 * count].astype(np.float64)
        if steps:
            amounts *= np.repeat(1 - self.update_steps[:count] / steps, 2)
        pairs = np.repeat(self.update_supports[:count], 2) * n_labels + self.update_labels[: 2 * count]
        distinct, which = np.unique(pairs, return_inverse=True)
        weights = np.bincount(which, amounts, len(distinct)).astype(np.float32)
        owners, labels = np.divmod(distinct[weights != 0], n_labels)
        return {
            "atoms": self.support_atoms[: 3 * self.n_support_atoms].reshape(-1, 3).copy(),
            "owners": owners.astype(np.int32),
            "labels": labels.astype(np.int32),
            "weights": weights[weights != 0],
        }

    def origins_in(self, arrays: Mapping[str, Ints]) -> Ints:
        """The part of `to_arrays` whose rows are each a template and its value."""
        return arrays["atoms"][:, 1:]

    def with_arrays(self, arrays: Mapping[str, Ints]) -> "DualScorer":
        """A scorer with this kernel and the weights that `to_arrays` gave."""
        n_labels = len(self.label_totals)
        atoms = checked(arrays["atoms"], np.int32, (None, 3))
        checked(atoms[:, 1], np.int32, (None,), below=len(self.conjunctions.features))
        weights = checked(arrays["weights"], np.float32, (None,))
        owners = checked(arrays["owners"], np.int32, weights.shape, below=len(atoms) + 1)
        labels = checked(arrays["labels"], np.int32, weights.shape, below=n_labels)
        rows = _rows_of(
            atoms, int(owners.max(initial=-1)) + 1, self.conjunctions.features[:, 0], self.conjunctions.is_set
        )
        scorer = DualScorer.untrained(self.conjunctions, self.coefficients, n_labels, cache_limit=0)
        scorer.update(rows, owners.astype(np.int64), labels.astype(np.int64), weights, 0)
        return scorer

    @kernel
    def score(self, rows: Rows) -> Floats:
        """float32 scores of shape (rows, width); columns past the last label are padding."""
        scale, constant, degree = self.coefficients
        n_labels, n_updates = len(self.label_totals), self.n_updates
        words, lists, items = self.index.table.words, self.index.lists, self.index.items
        labels, amounts = self.update_labels, self.update_amounts
        fired = self.conjunctions.buffer_for(rows, 1)
        ends = np.empty(1, np.int64)
        # What the kernel gains when a pair of rows shares one more value.
        gains = np.empty(len(fired.keys))
        for count in range(len(gains)):
            gains[count] = (scale * (count + 1) + constant) ** degree - (scale * count + constant) ** degree
        shared = np.empty(n_updates, np.uint16)
        scores = np.zeros((len(rows.values), self.width), np.float32)
        for row in range(len(scores)):
            self.conjunctions.fire(rows, row, 1, fired, ends)
            entry = self._cache_entry(_row_key(fired.keys, ends[0]))
            first_new, totals = signed(entry[0]), entry[1:]
            for update in range(first_new, n_updates):
                shared[unsigned(update)] = 0
            for atom in range(ends[0]):
                at = 3 * look_up(words, fired.keys[atom])
                start = lists[at + _START]
                for position in range(start + lists[at + _LENGTH] - 1, start - 1, -1):
                    update = items[unsigned(position)]
                    if update < first_new:
                        break
                    gain = gains[shared[update]]
                    shared[update] += 1
                    for pair in (unsigned(2 * update), unsigned(2 * update + 1)):
                        totals[labels[pair]] += gain * amounts[pair]
            entry[0] = n_updates
            for label in range(n_labels):
                scores[row, label] = totals[label] + constant**degree * self.label_totals[label]
        return scores

    @kernel
    def _cache_entry(self, key: np.uint64) -> Floats:
        size = len(self.label_totals) + 1
        number = signed(look_up(self.cache.words, key))
        if number == 0:
            number = self.cache.n_keys + 1
            if number * size > self.cache_limit:
                return np.zeros(size)
            self.cache.put(key, number)
            self.cached = grown(self.cached, number * size)
            for position in range((number - 1) * size, number * size):
                self.cached[position] = 0
        return self.cached[(number - 1) * size : number * size]

    @kernel
    def update(self, rows: Rows, chosen: Ints, labels: Ints, amounts: Floats, step: int) -> None:
        """Add each amount to that label's weight of that chosen row, after `step` earlier examples."""
        fired = self.conjunctions.buffer_for(rows, 1)
        ends = np.empty(1, np.int64)
        pair = 1
        for index in range(len(chosen)):
            row = signed(chosen[index])
            if pair % 2 == 0 and row == chosen[index - 1]:
                pair += 1
            else:
                self.conjunctions.fire(rows, row, 1, fired, ends)
                key = _row_key(fired.keys, ends[0])
                support = look_up(self.supports.words, key) - 1
                is_new_support = support < 0
                if is_new_support:
                    support = self.supports.n_keys
                    self.supports.put(key, support + 1)
                    self.support_atoms = grown(self.support_atoms, 3 * (self.n_support_atoms + ends[0]))
                for atom in range(ends[0]):
                    if fired.keys[atom] == np.uint64(DROPPED_KEY):
                        continue
                    self.index.append(fired.keys[atom], self.n_updates)
                    if is_new_support:
                        at = 3 * self.n_support_atoms
                        self.support_atoms[at] = support
                        self.conjunctions.trace(rows, row, fired, atom, self.support_atoms[at + 1 :])
                        self.n_support_atoms += 1
                pair = 2 * self._new_update(support, step)
            self.update_labels[pair], self.update_amounts[pair] = labels[index], amounts[index]
            self.label_totals[labels[index]] += amounts[index]

    @kernel
    def _new_update(self, support: int, step: int) -> int:
        update = self.n_updates
        self.n_updates += 1
        self.update_supports = grown(self.update_supports, update + 1)
        self.update_steps = grown(self.update_steps, update + 1)
        self.update_labels = grown(self.update_labels, 2 * update + 2)
        self.update_amounts = grown(self.update_amounts, 2 * update + 2)
        self.update_supports[update], self.update_steps[update] = support, step
        self.update_labels[2 * update + 1] = self.update_amounts[2 * update + 1] = 0
        return update


@kernel
def _row_key(keys: Ints, n_keys: int) -> np.uint64:
    key = np.uint64(1)
    for index in range(n_keys):
        key += keys[index]
    return key


def _rows_of(atoms: Ints, n_rows: int, features: Ints, is_set: Flags) -> Rows:
    """The first `n_rows` support rows, rebuilt from their (support, template, value) atoms."""
    atoms = atoms[(atoms[:, 0] >= 0) & (atoms[:, 0] < n_rows)]
    cells = atoms[:, 0].astype(np.int64) * len(is_set) + features[atoms[:, 1]]
    in_set = is_set[features[atoms[:, 1]]]
    values = np.tile(np.where(is_set, 0, _NO_VALUE).astype(np.int32), n_rows)
    values[cells[~in_set]] = atoms[~in_set, 2]
    order = np.argsort(cells[in_set], kind="stable")
    filled, firsts, sizes = np.unique(cells[in_set][order], return_index=True, return_counts=True)
    checked(sizes, np.int64, (None,), below=MAX_SET_SIZE + 1)
    # Position 0 holds the empty set.
    values[filled] = 1 + firsts + np.arange(len(filled))
    members = np.concatenate(([0], np.insert(atoms[in_set, 2][order], firsts, sizes)))
    return Rows(values.reshape(n_rows, len(is_set)), members.astype(np.int32))
