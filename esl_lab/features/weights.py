"""The weight store: for each feature's key, a cell of float32 weights, allocated on first update.

With one label a cell is one weight. With more, a cell starts as four (weight, label) pairs, since most
features meet few labels, and moves to a larger tier, and at last to a dense row, as it fills. A cell's
number is its position in `_UNIT`s, times `_TIERS`, plus its tier; tier 0 is dense.

Averaging is lazy: `timed` sums each update times its step, so the mean over all steps is one subtraction.
"""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import LANES, add, load, padded, prefetch, splat, store
from esl_lab.compiled.memory import allocate, grown
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import KeyTable, home_bucket, look_up

_UNIT = 8
_TIERS = 4
_DENSE = 0
_MOST_CELLS = 2**31 - 1


@inlined
def _start(cell: int) -> int:
    return (cell >> 2) * _UNIT


@inlined
def _capacity(tier: int) -> int:
    return 1 << 2 * tier


class WeightStore(Struct):
    table: KeyTable
    weights: Floats
    timed: Floats
    n_floats: int
    n_labels: int
    width: int
    """Of a row of scores: 1, or the labels padded to whole vectors."""

    @classmethod
    def empty(cls, n_labels: int, expected_features: int = 1024) -> "WeightStore":
        width = 1 if n_labels == 1 else padded(n_labels)
        # Cell 0, which every unknown key leads to, stays zero.
        weights = allocate(np.zeros(0, np.float32), width)
        weights[:] = 0
        return cls(KeyTable.empty(expected_features), weights, weights.copy(), width, n_labels, width)

    def averaged(self, steps: int | None) -> "WeightStore":
        """A copy for prediction with the mean weights over `steps`, or with the current ones."""
        size = self.n_floats
        mean = allocate(self.weights, size)
        np.multiply(self.timed[:size], np.float32(-1 / steps if steps else 0), out=mean)
        mean += self.weights[:size]
        return WeightStore(self.table.copy(), mean, np.zeros(0, np.float32), size, self.n_labels, self.width)

    @property
    def n_bytes(self) -> int:
        return self.table.words.nbytes + 2 * self.n_floats * self.weights.itemsize

    @lean_kernel
    def sum_rows(self, keys: Ints, ends: Ints, n_rows: int, scores: Floats, first_row: int) -> None:
        """Score rows whose keys lie one after another. The keys are overwritten."""
        words, weights, width = self.table.words, self.weights, self.width
        n_keys = ends[n_rows - 1]
        for index in range(n_keys):
            prefetch(words, home_bucket(words, keys[index]))
        for index in range(n_keys):
            cell = look_up(words, keys[index])
            keys[index] = cell
            prefetch(weights, cell if width == 1 else _start(cell))
        start = 0
        for index in range(n_rows):
            row, end = unsigned(first_row + index), ends[index]
            if width == 1:
                total = np.float32(0)
                for entry in range(start, end):
                    total += weights[keys[unsigned(entry)]]
                scores[row, 0] = total
                start = end
                continue
            # Dense cells go to the front, by swaps that cost no branch.
            n_dense = start
            for entry in range(start, end):
                cell = keys[unsigned(entry)]
                keys[unsigned(entry)] = keys[unsigned(n_dense)]
                keys[unsigned(n_dense)] = cell
                n_dense += signed(cell) % _TIERS == _DENSE
            for lane in range(0, width, LANES):
                lanes = splat(0.0)
                for entry in range(start, n_dense):
                    lanes = add(lanes, load(weights, _start(signed(keys[unsigned(entry)])) + lane))
                store(scores, (first_row + index) * width + lane, lanes)
            for entry in range(n_dense, end):
                cell = signed(keys[unsigned(entry)])
                for first in range(_start(cell), _start(cell) + 2 * _capacity(cell % _TIERS), _UNIT):
                    for pair in range(0, _UNIT, 2):
                        label = np.uint32(weights[unsigned(first + pair + 1)])
                        scores[row, label] += weights[unsigned(first + pair)]
            start = end

    @lean_kernel
    def locate(self, keys: Ints, n_keys: int, label: int, positions: Ints) -> None:
        """The position of a label's weight for each key, or -1 where `claim` must allocate one."""
        words, weights, timed, width = self.table.words, self.weights, self.timed, self.width
        for index in range(n_keys):
            prefetch(words, home_bucket(words, keys[index]))
        for index in range(n_keys):
            cell = positions[index] = look_up(words, keys[index])
            likely = cell if width == 1 else _start(cell) + label * (cell % _TIERS == _DENSE)
            prefetch(weights, likely)
            prefetch(timed, likely)
        for index in range(n_keys):
            cell = positions[index]
            positions[index] = _position(weights, timed, width, cell, label) if cell else -1

    @kernel
    def claim(self, key: np.uint64, label: int) -> int:
        """The position of a weight, which is allocated if need be."""
        cell = signed(look_up(self.table.words, key))
        if cell:
            position = _position(self.weights, self.timed, self.width, cell, label)
            if position >= 0:
                return position
        width = self.width
        tier = cell % _TIERS + 1
        if tier == _TIERS or 4 * _capacity(tier) > width:
            tier = _DENSE
        size = width if tier == _DENSE else 2 * _capacity(tier)
        start = self.n_floats + (-self.n_floats % LANES if size >= LANES else 0)
        larger = start if width == 1 else start // _UNIT * _TIERS + tier
        if larger > _MOST_CELLS:
            raise MemoryError("the weight store is full")
        if start + size > len(self.weights):
            self.weights = grown(self.weights, start + size)
            self.timed = grown(self.timed, start + size)
        weights, timed = self.weights, self.timed
        for position in range(self.n_floats, start + size):
            weights[position] = timed[position] = 0
        self.n_floats = start + size
        if tier != _DENSE:
            # Free pairs name different labels, so that scoring them does not queue on one address.
            for pair in range(_capacity(tier)):
                weights[start + 2 * pair + 1] = pair
        if cell:
            for old in range(_start(cell), _start(cell) + 2 * _capacity(cell % _TIERS), 2):
                position = _position(weights, timed, width, larger, signed(weights[old + 1]))
                weights[position], timed[position] = weights[old], timed[old]
        self.table.put(key, larger)
        return _position(weights, timed, width, larger, label)

    @kernel
    def assign(self, keys: Ints, owners: Ints, labels: Ints, weights: Floats) -> None:
        """Set weights given as `entries` lists them."""
        for index in range(len(owners)):
            position = self.claim(keys[owners[index]], signed(labels[index]))
            self.weights[position] = weights[index]

    @kernel
    def entries(self, keys: Ints) -> tuple[Ints, Ints, Floats]:
        """The weights of these keys that are not zero: each one's key number, label and value."""
        words, weights, width = self.table.words, self.weights, self.width
        most = min(len(keys) * self.n_labels, self.n_floats + len(keys))
        owners, labels, values = (
            np.empty(most, np.int32),
            np.empty(most, np.int32),
            np.empty(most, np.float32),
        )
        count = 0
        for owner in range(len(keys)):
            cell = look_up(words, keys[owner])
            is_dense = width == 1 or cell % _TIERS == _DENSE
            start = cell if width == 1 else _start(cell)
            for index in range(self.n_labels if is_dense else _capacity(cell % _TIERS)):
                position = start + index if is_dense else start + 2 * index
                if weights[position] != 0:
                    owners[count], values[count] = owner, weights[position]
                    labels[count] = index if is_dense else signed(weights[position + 1])
                    count += 1
        return owners[:count], labels[:count], values[:count]


@lean_kernel
def _position(weights: Floats, timed: Floats, width: int, cell: int, label: int) -> int:
    """Where a cell keeps a label's weight, taking a free pair if need be; -1 if the cell is full."""
    if width == 1:
        return cell
    if cell % _TIERS == _DENSE:
        return _start(cell) + label
    free = -1
    for position in range(_start(cell), _start(cell) + 2 * _capacity(cell % _TIERS), 2):
        if weights[position] == 0 and timed[position] == 0:
            free = position if free < 0 else free
        elif weights[position + 1] == label:
            return position
    if free >= 0:
        weights[free + 1] = label
    return free
