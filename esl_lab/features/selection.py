"""Choosing templates by the entropy that each removes beyond those already chosen.

A tree's gains say little of which templates repeat one another, or overfit. Here a logistic model takes one
template at a time: the one whose cells best predict each row's error from the *other* rows in its cell. A
chosen template offers its own splits, one feature longer, as further candidates. Where parts have several
labels, the model starts from the held-out residuals of a model of single features.
"""

import heapq
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import inf, log

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import lean_kernel, unsigned
from esl_lab.compiled.table import mixed
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE
from esl_lab.features.residuals import held_out_residuals
from esl_lab.features.rows import Family, Rows

Features = frozenset[str]

_JUDGING_ROWS = 40_000
_PRIOR = 4.0
# Short steps leave work for many overlapping templates, which suits the perceptron better than a few.
_STEP = 0.25
_ROUNDS_PER_DRAW = 4
_N_BLOCKS = 64
_LEAST_PROBABILITY = 1e-3


@lean_kernel
def _hash_column(values: Ints, feature: int, hashes: Ints) -> None:
    for row in range(len(values)):
        hashes[row] = mixed(feature, values[row]) >> np.uint64(32)


@lean_kernel
def _find_cells(hashes: Ints, features: Ints, cells: Floats, slots: Ints) -> None:
    """Each row's place in `cells`, a table in which cells may collide, which only blurs the estimate."""
    for row in range(len(slots)):
        slots[row] = 0
    for feature in features:
        for row in range(len(slots)):
            slots[row] += hashes[feature, row]
    for row in range(len(slots)):
        slots[row] &= len(cells) - 1


@lean_kernel
def _held_out_steps(slopes: Floats, curves: Floats, cells: Floats, slots: Ints, steps: Floats) -> float:
    """Each row's Newton step from the other rows in its cell, and the log loss that the steps would save."""
    for row in range(len(slots)):
        cells[slots[row], 0] += slopes[row]
        cells[slots[row], 1] += curves[row]
    saved = 0.0
    for row in range(len(slots)):
        others = cells[slots[row], 1] - curves[row] + np.float32(_PRIOR)
        step = steps[row] = np.float32(_STEP) * (cells[slots[row], 0] - slopes[row]) / others
        saved += step * (slopes[row] - np.float32(0.5) * curves[row] * step)
    return saved


@lean_kernel
def _ordered_steps(slopes: Floats, curves: Floats, cells: Floats, slots: Ints, steps: Floats) -> float:
    """The same from earlier blocks only, so that no row learns from its own example, even through others."""
    saved, size = 0.0, len(slots) // _N_BLOCKS + 1
    for start in range(0, len(slots), size):
        first, last = unsigned(start), unsigned(min(start + size, len(slots)))
        for row in range(first, last):
            curve = cells[slots[row], 1] + np.float32(_PRIOR)
            step = steps[row] = np.float32(_STEP) * cells[slots[row], 0] / curve
            saved += step * (slopes[row] - np.float32(0.5) * curves[row] * step)
        for row in range(first, last):
            cells[slots[row], 0] += slopes[row]
            cells[slots[row], 1] += curves[row]
    return saved


@lean_kernel
def _clear_cells(cells: Floats, slots: Ints) -> None:
    for row in range(len(slots)):
        cells[slots[row], 0] = cells[slots[row], 1] = 0


class _Sample:
    """Rows with their features hashed, and buffers to work out a template's steps on them."""

    def __init__(self, hashes: Ints, ordered: bool) -> None:
        n_rows = hashes.shape[1]
        self.hashes, self.take_steps = hashes, _ordered_steps if ordered else _held_out_steps
        self.cells = np.zeros((1 << (3 * n_rows).bit_length(), 2), np.float32)
        self.slots, self.steps = np.empty(n_rows, np.uint32), np.empty(n_rows, np.float32)

    def judge(self, features: Ints, slopes: Floats, curves: Floats) -> float:
        _find_cells(self.hashes, features, self.cells, self.slots)
        saved = self.take_steps(slopes, curves, self.cells, self.slots, self.steps)
        _clear_cells(self.cells, self.slots)
        return saved


def _contests(rows: Rows, family: Family) -> Ints | None:
    """The offsets of the runs of rows that compete, as a word's heads do, if shared features show them."""
    shared = [n for n, feature in enumerate(family.features) if feature.is_shared and not feature.is_set]
    if not shared:
        return None
    return np.flatnonzero(np.r_[True, np.diff(rows.values[:, shared], axis=0).any(axis=1), True])


class _LogisticModel:
    """Of yes/no questions, each a row with a label. The label joins every template."""

    def __init__(
        self, rows: Rows, classes: Ints, family: Family, usable: Sequence[str], ordered: bool
    ) -> None:
        self.numbers = {name: number for number, name in enumerate(family.names)}
        self.n_rows = len(classes)
        if len(family.labels) > 1:
            asked, labels, probabilities = held_out_residuals(
                rows, classes, family, [self.numbers[n] for n in usable]
            )
            rows, classes = Rows(rows.values[asked], rows.members), labels == classes[asked]
            probabilities, self.contests = (
                probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY),
                None,
            )
        else:
            labels = np.zeros(len(classes), np.int32)
            self.contests = _contests(rows, family)
            probabilities = np.full(len(classes), (classes.sum() + 1) / (len(classes) + 2), np.float32)
        self.answers, self.scores = classes.astype(np.float32), np.log(probabilities / (1 - probabilities))
        self.random, self.ordered = np.random.default_rng(0), ordered
        self.all_rows = _Sample(np.empty((len(family.features) + 1, len(classes)), np.uint32), ordered)
        for number, feature in enumerate(family.features):
            values = self._one_member(rows, number) if feature.is_set else rows.values[:, number]
            _hash_column(np.ascontiguousarray(values), number, self.all_rows.hashes[number])
        _hash_column(labels, len(family.features), self.all_rows.hashes[-1])
        self.rounds = 0
        self._refresh()

    def _one_member(self, rows: Rows, number: int) -> Ints:
        """One member stands for its set, which also charges a set for the many features that it fires."""
        places = rows.values[:, number]
        sizes = rows.members[places]
        picks = (self.random.random(len(places), np.float32) * sizes).astype(np.int32)
        return rows.members[places + np.minimum(picks + 1, sizes)] - (sizes == 0)

    def _probabilities(self) -> Floats:
        scores = np.clip(self.scores, -15, 15)
        if self.contests is None:
            return 1 / (1 + np.exp(-scores))
        odds = np.exp(scores)
        n_gold, totals = (np.add.reduceat(each, self.contests[:-1]) for each in (self.answers, odds))
        return np.minimum(odds * np.repeat(n_gold / totals, np.diff(self.contests)), 1)

    def _refresh(self) -> None:
        probabilities = self._probabilities()
        self.slopes, self.curves = self.answers - probabilities, probabilities * (1 - probabilities)
        if self.rounds % _ROUNDS_PER_DRAW == 0:
            # Candidates are judged on a draw of mostly hard rows, weighted to stand for all.
            hardness = np.abs(self.slopes)
            odds = np.minimum(hardness * (_JUDGING_ROWS / max(hardness.sum(), 1e-6)), 1)
            self.drawn = np.flatnonzero(self.random.random(len(odds), np.float32) < odds)
            self.weights = 1 / odds[self.drawn]
            self.drawn_rows = _Sample(self.all_rows.hashes.take(self.drawn, axis=1), self.ordered)
        self.drawn_slopes = self.slopes[self.drawn] * self.weights
        self.drawn_curves = self.curves[self.drawn] * self.weights

    def _columns(self, names: Features) -> Ints:
        return np.array([*(self.numbers[name] for name in names), len(self.numbers)], np.uint32)

    def promise(self, names: Features) -> float:
        return self.drawn_rows.judge(self._columns(names), self.drawn_slopes, self.drawn_curves)

    def take(self, names: Features) -> float:
        """Fit the template, if that helps, and return the bits per row that it saves."""
        saved = self.all_rows.judge(self._columns(names), self.slopes, self.curves)
        if saved > 0:
            self.scores += self.all_rows.steps
            self.rounds += 1
            self._refresh()
        return saved / log(2) / self.n_rows


def select_templates(
    rows: Rows,
    classes: Ints,
    family: Family,
    usable: Sequence[str],
    proposed: Iterable[Features],
    max_length: int,
    limit: int,
    simplify: Callable[[Features], Features],
    ordered: bool,
) -> dict[Features, float]:
    """Up to `limit` conjunctions, starting from the `proposed` ones, with the bits per row each saved."""
    model = _LogisticModel(rows, classes, family, usable, ordered)
    sets = {feature.name for feature in family.features if feature.is_set}
    # Entries are (-promise, tie-breaker, round judged in, template); a stale promise is judged again.
    queue: list[tuple[float, int, int, Features]] = []
    offered: set[Features] = set()
    order = count()

    def offer(candidates: Iterable[Features]) -> None:
        for names in map(simplify, candidates):
            if (
                names not in offered
                and 0 < len(names) <= max_length
                and len(names & sets) <= MAX_SETS_PER_TEMPLATE
            ):
                offered.add(names)
                heapq.heappush(queue, (-inf, next(order), -1, names))

    offer([*(frozenset([name]) for name in usable), *proposed])
    chosen: dict[Features, float] = {}
    while queue and len(chosen) < limit:
        loss, _, judged_in, names = heapq.heappop(queue)
        if judged_in < model.rounds:
            heapq.heappush(queue, (-model.promise(names), next(order), model.rounds, names))
            continue
        if loss >= 0:
            break
        gain = model.take(names)
        if gain > 0:
            offer(names ^ {name} for name in usable)
            if len(names) > 1 and family.can_decide(names):
                chosen[names] = gain
    return chosen
