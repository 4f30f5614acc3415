"""The scorer for explicit features: templates over a weight store."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints, checked
from esl_lab.compiled.kernels import kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import KEY_LANES, prefetch
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import (
    KeyTable,
    ask_for_first_buckets,
    home_bucket,
    look_up,
    look_up_in_turn,
    place,
)
from esl_lab.features.conjunctions import DROPPED_KEY, Conjunctions, Fired, template_of
from esl_lab.features.rows import Rows
from esl_lab.features.weights import WeightStore, own_rate

# Enough keys at a time for their cache misses to overlap, and few enough to stay in the nearest cache.
_KEYS_AT_ONCE = 1024


class Entries(NamedTuple):
    """A scorer's weights, as parallel arrays in order of their owners, which are rows of `origins`."""

    origins: Ints
    owners: Ints
    labels: Ints
    weights: Floats

    def to_arrays(self) -> dict[str, Ints]:
        """`features` has a template and its values per row; each weight has an owner there, and a label."""
        is_first = np.diff(self.owners, prepend=np.int32(-1)) > 0
        return {
            "features": self.origins[self.owners[is_first]],
            "owners": np.cumsum(is_first, dtype=np.int32) - 1,
            "labels": self.labels,
            "weights": self.weights,
        }


class PrimalScorer(Struct):
    conjunctions: Conjunctions
    scales: Floats
    """What an update is multiplied by, for each template."""
    store: WeightStore
    origins: Ints
    """The template and values of every feature that has a cell, as `Conjunctions.trace` writes them."""
    counts: KeyTable
    min_count: int

    @classmethod
    def untrained(
        cls,
        templates: Sequence[Sequence[int]],
        scales: Sequence[float],
        is_set: Flags,
        n_labels: int,
        min_count: int = 0,
        expected_features: int = 1024,
    ) -> "PrimalScorer":
        return cls(
            conjunctions=Conjunctions.of(templates, is_set),
            scales=np.array(scales, np.float32),
            store=WeightStore.empty(n_labels, expected_features),
            origins=np.zeros(0, np.int32),
            counts=KeyTable.empty(1),
            min_count=min_count,
        )

    @property
    def n_active(self) -> int:
        return self.store.table.n_keys

    @property
    def n_bytes(self) -> int:
        n_origin_items = self.n_active * (self.conjunctions.features.shape[1] + 1)
        return self.store.n_bytes + n_origin_items * self.origins.itemsize

    @property
    def dual_kernel(self) -> None:
        """A model file holds this to tell the two scorers apart."""
        return None

    @property
    def can_be_pruned(self) -> bool:
        return True

    def explicit(self) -> "PrimalScorer":
        """This scorer, for code that needs each feature to have a weight. The dual scorer refuses."""
        return self

    def inner_product(self) -> tuple[Floats, Floats]:
        """How two rows are compared: each template's weight, then a kernel's scale, constant and degree."""
        return self.scales, np.array([1.0, 0.0, 1.0])

    def terms(
        self, rows: Rows, row: int, label: int, describe: Callable[[Any], str]
    ) -> Iterator[tuple[str, float]]:
        """Named amounts that add up to a label's score in one row. `describe` names a feature."""
        origins = self.conjunctions.origins_of(rows, row)
        owners, labels, weights = self.store.entries(self.conjunctions.keys_of(origins))
        for owner, weight in zip(owners[labels == label], weights[labels == label], strict=True):
            yield describe(origins[owner]), float(weight)

    def averaged(self, steps: int | None, is_last: bool = False) -> "PrimalScorer":
        store = self.store.averaged(steps, is_last)
        return PrimalScorer(self.conjunctions, self.scales, store, self.origins, KeyTable.empty(1), 0)

    def entries(self) -> Entries:
        """The weights that are not zero."""
        size = self.conjunctions.features.shape[1] + 1
        origins = self.origins[: self.n_active * size].reshape(-1, size)
        return Entries(origins, *self.store.entries(self.conjunctions.keys_of(origins)))

    def to_arrays(self) -> dict[str, Ints]:
        return self.entries().to_arrays()

    def origins_in(self, arrays: Mapping[str, Ints]) -> Ints:
        """The part of `to_arrays` whose rows are each a template and its values."""
        return arrays["features"]

    def with_arrays(self, arrays: Mapping[str, Ints]) -> "PrimalScorer":
        """A scorer with these templates and the weights that `to_arrays` gave."""
        conjunctions, n_labels = self.conjunctions, self.store.n_labels
        origins = checked(arrays["features"], np.int32, (None, conjunctions.features.shape[1] + 1))
        checked(origins[:, 0], np.int32, (None,), below=len(self.scales))
        weights = checked(arrays["weights"], np.float32, (None,))
        store = WeightStore.of(
            n_labels,
            conjunctions.keys_of(origins),
            checked(arrays["owners"], np.int32, weights.shape, below=len(origins)),
            checked(arrays["labels"], np.int32, weights.shape, below=n_labels),
            weights,
        )
        return PrimalScorer(conjunctions, self.scales, store, origins.ravel(), KeyTable.empty(1), 0)

    @kernel
    def score(self, rows: Rows) -> Floats:
        """float32 scores of shape (rows, width); columns past the last label are padding."""
        n_rows = len(rows.values)
        scores = np.empty((n_rows, self.store.width), np.float32)
        at_once = min(n_rows, (_KEYS_AT_ONCE // (KEY_LANES * len(self.scales) + 1) + 1) * KEY_LANES)
        fired = self.conjunctions.buffer_for(rows, at_once)
        ends = np.empty(at_once, np.int64)
        for first in range(0, n_rows, max(at_once, 1)):
            count = min(at_once, n_rows - first)
            self.conjunctions.fire(rows, first, count, fired, ends)
            self.store.sum_rows(fired.keys, ends, count, scores, first)
        return scores

    @kernel
    def update(self, rows: Rows, chosen: Ints, labels: Ints, amounts: Floats, step: int) -> None:
        """Add each amount to that label's weights in that chosen row, after `step` earlier examples."""
        conjunctions, store = self.conjunctions, self.store
        fired = conjunctions.buffer_for(rows, 1)
        ends, positions = np.empty(1, np.int64), np.empty(len(fired.keys), np.int64)
        for index in range(len(chosen)):
            row, label = signed(chosen[index]), signed(labels[index])
            if index == 0 or row != chosen[index - 1]:
                conjunctions.fire(rows, row, 1, fired, ends)
            store.locate(fired.keys, ends[0], label, positions)
            if self._add(fired, ends[0], positions, amounts[index], step):
                self._allocate(rows, row, fired, ends[0], label, positions)
                self._add(fired, ends[0], positions, amounts[index], step)

    @lean_kernel
    def _add(self, fired: Fired, n_keys: int, positions: Ints, amount: float, step: int) -> int:
        """Update the weights that have positions, and count the others."""
        weights, timed, plain_templates = (
            self.store.weights,
            self.store.timed,
            self.conjunctions.plain_templates,
        )
        squares, rate = self.store.squares, self.store.rate
        n_missing = 0
        for entry in range(n_keys):
            if positions[entry] < 0:
                n_missing += 1
                continue
            change = amount * self.scales[template_of(plain_templates, fired, entry)]
            if rate:
                squares[unsigned(positions[entry])] += amount * amount
                change *= own_rate(rate, squares[unsigned(positions[entry])])
            weights[unsigned(positions[entry])] += change
            timed[unsigned(positions[entry])] += change * step
        return n_missing

    @kernel
    def _allocate(self, rows: Rows, row: int, fired: Fired, n_keys: int, label: int, positions: Ints) -> None:
        """Give positions to the keys that had none and are frequent enough, and take the others' away."""
        conjunctions, store, counts = self.conjunctions, self.store, self.counts.words
        size = conjunctions.features.shape[1] + 1
        n_features = store.table.n_keys
        origins = self.origins = grown(self.origins, (n_features + n_keys) * size)
        if self.min_count:
            for entry in range(n_keys):
                if positions[entry] < 0:
                    prefetch(counts, home_bucket(counts, fired.keys[entry]))
        for entry in range(n_keys):
            key = fired.keys[entry]
            is_done = positions[entry] >= 0 or key == np.uint64(DROPPED_KEY)
            if is_done or (self.min_count and look_up(counts, key) < self.min_count):
                positions[entry] = -1
                continue
            positions[entry] = store.claim(key, label)
            if store.table.n_keys > n_features:
                conjunctions.trace(rows, row, fired, entry, origins[n_features * size :])
                n_features += 1

    @kernel
    def count(self, rows: Rows, chosen: Ints, spared: Flags) -> None:
        """Note the features of these rows, toward `min_count`. A `spared` template's reach it at once."""
        counts, fired, ends = self.counts, self.conjunctions.buffer_for(rows, 1), np.empty(1, np.int64)
        for row in chosen:
            self.conjunctions.fire(rows, row, 1, fired, ends)
            counts.make_room(ends[0])
            counts.n_keys += self._count_fired(fired, ends[0], spared)

    @lean_kernel
    def _count_fired(self, fired: Fired, n_keys: int, spared: Flags) -> int:
        """Count one row's features, and return how many of them are new."""
        words, plain_templates, n_new = self.counts.words, self.conjunctions.plain_templates, 0
        ask_for_first_buckets(words, fired.keys, n_keys)
        for entry in range(n_keys):
            seen = signed(look_up_in_turn(words, fired.keys, entry, n_keys))
            if seen < self.min_count:
                is_spared = spared[template_of(plain_templates, fired, entry)]
                n_new += place(words, fired.keys[entry], self.min_count if is_spared else seen + 1)
        return n_new
