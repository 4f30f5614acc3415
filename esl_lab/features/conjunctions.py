"""The template engine: from a row of basic features to the 64-bit keys of the features that fire.

A key is the sum of its values' mixed codes, so templates that share a prefix share its partial sum.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import KEY_LANES, add_keys
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import mixed
from esl_lab.features.rows import MAX_SET_SIZE, Rows

MAX_SETS_PER_TEMPLATE = 5
_PICK_BITS = MAX_SET_SIZE.bit_length() - 1
_EMPTY_KEY = 0x2545F4914F6CDD1D
DROPPED_KEY = 0x61C8864680B583EB
"""Stands for a feature that dropout hides. It must never be given a weight."""
_THRESHOLD, _SALT = range(2)


class Fired(NamedTuple):
    """A buffer for the features of some rows. `templates` and `picks` are filled for set templates only."""

    keys: Ints
    templates: Ints
    picks: Ints
    """Which member of each of the template's sets fired, `_PICK_BITS` each."""
    sums: Ints
    """[sum, row], flattened, for `KEY_LANES` rows at a time, so that one instruction adds for them all."""


@inlined
def template_of(plain_templates: Ints, fired: Fired, entry: int) -> int:
    """The template behind an entry of one fired row. The templates without sets fire first, in order."""
    if entry < len(plain_templates):
        return plain_templates[entry]
    return signed(fired.templates[entry])


class Conjunctions(Struct):
    """Templates laid out for firing. `Fired.sums` has the empty key, single values, then longer prefixes."""

    features: Ints
    """(templates, longest): each template's basic features, sets last, padded with -1."""
    is_set: Flags
    singles: Ints
    """The plain features in use."""
    prefixes: Ints
    """(longer prefixes, 2): where the two earlier sums that make each start."""
    plain_templates: Ints
    plain_sums: Ints
    set_templates: Ints
    set_sums: Ints
    """For each template with sets, where the sum of its plain features starts."""
    masks: Ints
    """For each template, a bit for each of its features. Those that are 64 apart share one."""
    dropout: Ints
    """The rate in parts of 2 ** 32, and the salt of the draws."""

    @classmethod
    def of(cls, templates: Sequence[Sequence[int]], is_set: Flags) -> "Conjunctions":
        ordered = [sorted(template, key=lambda f: (is_set[f], f)) for template in templates]
        features = np.full((len(ordered), max(map(len, ordered), default=0)), -1, np.int32)
        singles = sorted({feature for template in ordered for feature in template if not is_set[feature]})
        sums: dict[tuple[int, ...], int] = {(): 0} | {(feature,): i + 1 for i, feature in enumerate(singles)}
        prefixes, template_sums = [], []
        for number, template in enumerate(ordered):
            features[number, : len(template)] = template
            plain = tuple(feature for feature in template if not is_set[feature])
            for length in range(2, len(plain) + 1):
                if plain[:length] not in sums:
                    prefixes.append((sums[plain[: length - 1]], sums[plain[length - 1 : length]]))
                    sums[plain[:length]] = len(sums)
            template_sums.append(sums[plain])
        has_sets = np.array([any(is_set[feature] for feature in template) for template in ordered], bool)
        sum_of = np.array(template_sums, np.uint32) * KEY_LANES
        return cls(
            features=features,
            is_set=is_set,
            singles=np.array(singles, np.uint32),
            prefixes=np.array(prefixes, np.uint32).reshape(-1, 2) * KEY_LANES,
            plain_templates=np.flatnonzero(~has_sets),
            plain_sums=sum_of[~has_sets],
            set_templates=np.flatnonzero(has_sets),
            set_sums=sum_of[has_sets],
            masks=np.array([sum({1 << int(f) % 64 for f in template}) for template in ordered], np.uint64),
            dropout=np.zeros(2, np.uint64),
        )

    @contextmanager
    def dropping(self, rate: float, salt: int) -> Iterator[None]:
        """Meanwhile each row loses each basic feature at this rate, and with it the templates that have it.

        What a row loses follows from its values and the salt, so that scoring and updating agree.
        """
        self.dropout[:] = int(rate * 2**32), salt
        try:
            yield
        finally:
            self.dropout[:] = 0

    def origins_of(self, rows: Rows, row: int) -> Ints:
        """The template and values of each feature that one row fires."""
        fired, ends = self.buffer_for(rows, 1), np.empty(1, np.int64)
        self.fire(rows, row, 1, fired, ends)
        origins = np.empty((ends[0], self.features.shape[1] + 1), np.int32)
        for entry, origin in enumerate(origins):
            self.trace(rows, row, fired, entry, origin)
        return origins

    @kernel
    def buffer_for(self, rows: Rows, n_rows: int) -> Fired:
        """A buffer that is large enough to fire any `n_rows` of these rows at once."""
        features, is_set = self.features, self.is_set
        per_row = len(self.plain_sums)
        spare = 0
        if len(self.set_templates):
            largest = np.ones(len(is_set), np.int64)
            for feature in range(len(is_set)):
                if is_set[feature]:
                    for row in range(len(rows.values)):
                        largest[feature] = max(largest[feature], rows.members[rows.values[row, feature]])
            for template in self.set_templates:
                combinations = 1
                for slot in range(features.shape[1]):
                    if features[template, slot] >= 0:
                        combinations *= largest[features[template, slot]]
                per_row += combinations
                spare = max(spare, combinations)
        size = per_row * n_rows + spare
        n_sums = (1 + len(self.singles) + len(self.prefixes)) * KEY_LANES
        space = np.empty(n_sums + 3 * size, np.uint64)
        sums, rest = space[:n_sums], space[n_sums:]
        return Fired(rest[:size], rest[size : 2 * size], rest[2 * size :], sums)

    @lean_kernel
    def fire(self, rows: Rows, first_row: int, n_rows: int, fired: Fired, ends: Ints) -> None:
        """Write the rows' keys one after another, and in `ends` where each row's keys end."""
        keys, sums, plain_sums = fired.keys, fired.sums, self.plain_sums
        has_sets, has_dropout = len(self.set_sums) > 0, self.dropout[_THRESHOLD] > 0
        end = 0
        for index in range(n_rows):
            lane, start = index % KEY_LANES, end
            if lane == 0:
                self._sum_prefixes(rows, first_row + index, min(KEY_LANES, n_rows - index), sums)
            for template in range(len(plain_sums)):
                keys[unsigned(end + template)] = sums[unsigned(plain_sums[template] + lane)]
            end += len(plain_sums)
            if has_sets:
                end = self._fire_sets(rows, first_row + index, lane, fired, end)
            if has_dropout:
                self._drop(rows, first_row + index, fired, start, end)
            ends[index] = end

    @lean_kernel
    def _sum_prefixes(self, rows: Rows, first_row: int, n_rows: int, sums: Ints) -> None:
        singles, prefixes, values = self.singles, self.prefixes, rows.values
        for lane in range(n_rows):
            row = unsigned(first_row + lane)
            sums[lane] = _EMPTY_KEY
            for single in range(len(singles)):
                feature = singles[single]
                sums[unsigned((1 + single) * KEY_LANES + lane)] = mixed(feature, values[row, feature])
        for prefix in range(len(prefixes)):
            add_keys(sums, (1 + len(singles) + prefix) * KEY_LANES, prefixes[prefix, 0], prefixes[prefix, 1])

    @lean_kernel
    def _drop(self, rows: Rows, row: int, fired: Fired, start: int, end: int) -> None:
        keys, masks, plain_templates, is_set = fired.keys, self.masks, self.plain_templates, self.is_set
        threshold, draw = self.dropout[_THRESHOLD], self.dropout[_SALT]
        for feature in range(len(is_set)):
            # A set's entry is only its place in these rows.
            draw += mixed(feature, rows.values[unsigned(row), feature]) * np.uint64(not is_set[feature])
        lost = np.uint64(0)
        for bit in range(min(len(is_set), 64)):
            lost |= np.uint64(mixed(bit, draw) >> np.uint64(32) < threshold) << np.uint64(bit)
        for entry in range(len(plain_templates)):
            at = unsigned(start + entry)
            keys[at] = np.uint64(DROPPED_KEY) if masks[unsigned(plain_templates[entry])] & lost else keys[at]
        for at in range(start + len(plain_templates), end):
            keys[at] = np.uint64(DROPPED_KEY) if masks[fired.templates[at]] & lost else keys[at]

    @lean_kernel
    def _fire_sets(self, rows: Rows, row: int, lane: int, fired: Fired, end: int) -> int:
        """A template fires once for each choice of members. A set named twice gives its unordered pairs."""
        features, is_set, set_templates, set_sums = (
            self.features,
            self.is_set,
            self.set_templates,
            self.set_sums,
        )
        keys, picks, members = fired.keys, fired.picks, rows.members
        for index in range(len(set_templates)):
            template = unsigned(set_templates[index])
            start = end
            keys[start] = fired.sums[set_sums[index] + lane] if set_sums[index] else np.uint64(0)
            picks[start] = 0
            end += 1
            for slot in range(features.shape[1]):
                feature = features[template, slot]
                if feature < 0 or not is_set[feature]:
                    continue
                position = rows.values[row, feature]
                repeats = slot > 0 and features[template, slot - 1] == feature
                # The choices so far move to the far end, out of the way of their extensions.
                parked = len(keys) - (end - start)
                for entry in range(end - start - 1, -1, -1):
                    keys[parked + entry], picks[parked + entry] = keys[start + entry], picks[start + entry]
                end = start
                for entry in range(parked, len(keys)):
                    key, pick = keys[entry], signed(picks[entry])
                    for member in range(pick % MAX_SET_SIZE + 1 if repeats else 0, members[position]):
                        keys[unsigned(end)] = key + mixed(feature, members[unsigned(position + 1 + member)])
                        picks[unsigned(end)] = pick << _PICK_BITS | member
                        fired.templates[unsigned(end)] = template
                        end += 1
        return end

    @lean_kernel
    def trace(self, rows: Rows, row: int, fired: Fired, entry: int, origin: Ints) -> None:
        """Write the template and then the values behind an entry of one fired row."""
        features = self.features
        template = template_of(self.plain_templates, fired, entry)
        pick = signed(fired.picks[entry])
        origin[0] = template
        for slot in range(features.shape[1] - 1, -1, -1):
            feature = features[template, slot]
            value = rows.values[row, feature] if feature >= 0 else np.int32(0)
            if feature >= 0 and self.is_set[feature]:
                value = rows.members[value + 1 + pick % MAX_SET_SIZE]
                pick >>= _PICK_BITS
            origin[slot + 1] = value

    @kernel
    def keys_of(self, origins: Ints) -> Ints:
        """The keys of features given as `trace` writes them."""
        features = self.features
        keys = np.empty(len(origins), np.uint64)
        for index in range(len(origins)):
            key = np.uint64(0)
            for slot in range(features.shape[1]):
                feature = features[origins[index, 0], slot]
                if feature >= 0:
                    key += mixed(feature, origins[index, slot + 1])
            keys[index] = key if key else np.uint64(_EMPTY_KEY)
        return keys
