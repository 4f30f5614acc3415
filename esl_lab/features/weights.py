"""The weight store: for each feature's key, a cell of float32 weights, allocated on first update.

With one label a cell is one weight. With more, a cell starts as four (weight, label) pairs, since most
features meet few labels, and moves to a larger tier, and at last to a dense row, as it fills. A cell's
number is its position in `_UNIT`s, times `_TIERS`, plus its tier; tier 0 is dense.

Averaging is lazy: `timed` sums each update times its step, so the mean over all steps is one subtraction.
Under AdaGrad, `squares` sums the squares of each weight's gradients, and so sets its learning rate.
"""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import LANES, add, load, padded, prefetch, splat, store, three_vectors
from esl_lab.compiled.memory import allocate, grown
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import KeyTable, ask_for_first_buckets, look_up, look_up_in_turn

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


@inlined
def _tier_for(n_weights: int, width: int) -> int:
    tier = 1 if n_weights <= _capacity(1) else 2 if n_weights <= _capacity(2) else 3
    return _DENSE if n_weights > _capacity(tier) or 4 * _capacity(tier) > width else tier


@lean_kernel
def _new_cell(tier: int, width: int, n_floats: int) -> tuple[int, int]:
    """A cell after the first `n_floats` floats, and where it ends."""
    size = width if tier == _DENSE else 2 * _capacity(tier)
    start = n_floats + (-n_floats % LANES if size >= LANES else 0)
    cell = start if width == 1 else start // _UNIT * _TIERS + tier
    if cell > _MOST_CELLS:
        raise MemoryError("the weight store is full")
    return cell, start + size


@lean_kernel
def _lay_out(owners: Ints, width: int, cells: Ints) -> int:
    """Turn `cells`, all zero, into a cell for each owner that has room for its weights. Returns their end."""
    for index in range(len(owners)):
        cells[owners[index]] += 1
    n_floats = width
    for owner in range(len(cells)):
        cells[owner], n_floats = _new_cell(_tier_for(cells[owner], width), width, n_floats)
    return n_floats


@inlined
def _spread_free_pairs(weights: Floats, width: int, cell: int) -> None:
    """Free pairs name different labels, so that scoring them does not queue on one address."""
    if width > 1 and cell % _TIERS != _DENSE:
        for pair in range(_capacity(cell % _TIERS)):
            weights[_start(cell) + 2 * pair + 1] = pair


@lean_kernel
def _spread_all(weights: Floats, width: int, cells: Ints) -> None:
    for index in range(len(cells)):
        _spread_free_pairs(weights, width, cells[index])


@inlined
def own_rate(rate: float | np.float32, sum_of_squares: float) -> float:
    """AdaGrad's learning rate for one weight. The added 1 lets a small gradient make a small step."""
    return rate / np.sqrt(np.float32(1) + sum_of_squares)


def _width(n_labels: int) -> int:
    return 1 if n_labels == 1 else padded(n_labels)


class WeightStore(Struct):
    table: KeyTable
    weights: Floats
    timed: Floats
    n_floats: int
    n_labels: int
    width: int
    """Of a row of scores: 1, or the labels padded to whole vectors."""
    squares: Floats
    rate: float
    """AdaGrad's learning rate, or 0 if updates are added as they are."""

    @classmethod
    def _plain(
        cls, table: KeyTable, weights: Floats, timed: Floats, n_floats: int, n_labels: int
    ) -> "WeightStore":
        return cls(table, weights, timed, n_floats, n_labels, _width(n_labels), np.zeros(0, np.float32), 0.0)

    @classmethod
    def empty(cls, n_labels: int, expected_features: int = 1024) -> "WeightStore":
        width = _width(n_labels)
        # Cell 0, which every unknown key leads to, stays zero.
        weights = allocate(np.zeros(0, np.float32), width)
        weights[:] = 0
        return cls._plain(KeyTable.empty(expected_features), weights, weights.copy(), width, n_labels)

    @classmethod
    def of(cls, n_labels: int, keys: Ints, owners: Ints, labels: Ints, values: Floats) -> "WeightStore":
        """From weights as `entries` lists them. Each cell is made at its final size."""
        width, cells = _width(n_labels), np.zeros(len(keys), np.int64)
        size = _lay_out(owners, width, cells)
        weights = allocate(values, size)
        weights[:] = 0
        _spread_all(weights, width, cells)
        filled = cls._plain(KeyTable.of(keys, cells), weights, np.zeros(size, np.float32), size, n_labels)
        filled.assign(keys, owners, labels, values)
        return filled

    @classmethod
    def without_keys(cls, values: Floats) -> "WeightStore":
        """For weights that are found by their position, as a dense block's are."""
        weights = allocate(values, len(values))
        weights[:] = values
        return cls._plain(KeyTable.empty(1), weights, np.zeros(len(values), np.float32), len(values), 1)

    def averaged(self, steps: int | None, is_last: bool = False) -> "WeightStore":
        """A copy for prediction with the mean weights over `steps`, or with the current ones.

        With `is_last`, this store may not be used again, as the copy takes over its memory.
        """
        size = self.n_floats
        mean = self.timed[:size] if is_last else allocate(self.weights, size)
        np.multiply(self.timed[:size], np.float32(-1 / steps if steps else 0), out=mean)
        mean += self.weights[:size]
        table = self.table if is_last else self.table.copy()
        if is_last:
            self._let_go(KeyTable.empty(1))
        return self._plain(table, mean, np.zeros(0, np.float32), size, self.n_labels)

    @property
    def n_bytes(self) -> int:
        n_arrays = 3 if self.rate else 2
        return self.table.words.nbytes + n_arrays * self.n_floats * self.weights.itemsize

    @kernel
    def _let_go(self, empty_table: KeyTable) -> None:
        """Free the memory, though a task's problem may still hold this store."""
        self.table, self.n_floats = empty_table, self.width
        self.weights = self.timed = self.squares = np.zeros(self.width, np.float32)

    @kernel
    def use_adagrad(self, rate: float) -> None:
        """From now on an update is a gradient, and each weight has a learning rate of its own."""
        self.rate = rate
        self.squares = np.zeros(len(self.weights), np.float32)

    @kernel
    def shrink(self, l1: float, l2: float, step: int) -> None:
        """Take AdaGrad's proximal step for an L1 and an L2 penalty, on each weight that was ever updated."""
        weights, timed, squares = self.weights, self.timed, self.squares
        for position in range(self.n_floats):
            if squares[position] > 0:
                rate, old = own_rate(self.rate, squares[position]), weights[position]
                new = np.sign(old) * max(abs(old) - rate * l1, 0) / (1 + 2 * rate * l2)
                weights[position] = new
                # A weight that L1 sets to zero leaves the average too, or the model would not be sparse.
                timed[position] = timed[position] + (new - old) * step if new else 0

    @lean_kernel
    def sum_rows(self, keys: Ints, ends: Ints, n_rows: int, scores: Floats, first_row: int) -> None:
        """Score rows whose keys lie one after another. The keys are overwritten."""
        words, weights, width = self.table.words, self.weights, self.width
        n_keys = ends[n_rows - 1]
        ask_for_first_buckets(words, keys, n_keys)
        for index in range(n_keys):
            cell = keys[unsigned(index)] = look_up_in_turn(words, keys, index, n_keys)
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
            for lane in range(0, width, 3 * LANES):
                lanes = three_vectors(lane, width)
                sum_0 = sum_1 = sum_2 = splat(0.0)
                for entry in range(start, n_dense):
                    first = _start(signed(keys[unsigned(entry)]))
                    sum_0 = add(sum_0, load(weights, first + lanes[0]))
                    sum_1 = add(sum_1, load(weights, first + lanes[1]))
                    sum_2 = add(sum_2, load(weights, first + lanes[2]))
                store(scores, (first_row + index) * width + lanes[0], sum_0)
                store(scores, (first_row + index) * width + lanes[1], sum_1)
                store(scores, (first_row + index) * width + lanes[2], sum_2)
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
        squares, is_adaptive = self.squares, self.rate > 0
        ask_for_first_buckets(words, keys, n_keys)
        for index in range(n_keys):
            cell = positions[index] = look_up_in_turn(words, keys, index, n_keys)
            likely = cell if width == 1 else _start(cell) + label * (cell % _TIERS == _DENSE)
            prefetch(weights, likely)
            prefetch(timed, likely)
            if is_adaptive:
                prefetch(squares, likely)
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
        is_full_at = _capacity(cell % _TIERS) if cell else 0
        larger, end = _new_cell(_tier_for(is_full_at + 1, width), width, self.n_floats)
        if end > len(self.weights):
            self.weights = grown(self.weights, end)
            self.timed = grown(self.timed, end)
        is_adaptive = self.rate > 0
        if is_adaptive and end > len(self.squares):
            self.squares = grown(self.squares, end)
        weights, timed, squares = self.weights, self.timed, self.squares
        for position in range(self.n_floats, end):
            weights[position] = timed[position] = 0
            if is_adaptive:
                squares[position] = 0
        self.n_floats = end
        _spread_free_pairs(weights, width, larger)
        if cell:
            for old in range(_start(cell), _start(cell) + 2 * _capacity(cell % _TIERS), 2):
                position = _position(weights, timed, width, larger, signed(weights[old + 1]))
                weights[position], timed[position] = weights[old], timed[old]
                if is_adaptive:
                    squares[position] = squares[old]
        self.table.put(key, larger)
        return _position(weights, timed, width, larger, label)

    @lean_kernel
    def assign(self, keys: Ints, owners: Ints, labels: Ints, values: Floats) -> None:
        """Set weights that `of` made room for, before any update."""
        words, weights, width = self.table.words, self.weights, self.width
        cell = 0
        for index in range(len(owners)):
            owner = owners[index]
            if index == 0 or owner != owners[index - 1]:
                cell = look_up_in_turn(words, keys, owner, len(keys))
            # `timed` is all zero, and takes no memory until it is touched.
            position = _position(weights, weights, width, cell, labels[index])
            if position >= 0:
                weights[position] = values[index]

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
            cell = look_up_in_turn(words, keys, owner, len(keys))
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
