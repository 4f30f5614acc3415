"""A hash table from well-mixed 64-bit keys to positive 32-bit numbers.

A bucket is one cache line: five keys, their five numbers, and a word that says whether any key has
spilled into the next bucket. So a look-up, found or not, is one load and almost never a branch.
"""

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import lowest_bit, matching_keys, prefetch
from esl_lab.compiled.memory import allocate
from esl_lab.compiled.structs import Struct

_SLOTS = 5
_BUCKET_WORDS = 16
_FIRST_NUMBER = 2 * _SLOTS
_SPILL_WORD = _FIRST_NUMBER + _SLOTS
_SPILLED = -1
_KEYS_PER_BUCKET = 2.5
LOOK_AHEAD = 48
"""How many keys ahead to ask for a bucket, so that it has come when it is needed."""


@inlined
def mixed(feature: int, value: int) -> np.uint64:
    """A well-mixed key for one value of one feature. Sums of these are keys for conjunctions."""
    key = (np.uint64(signed(feature) + 1) << np.uint64(32)) | np.uint64(np.uint32(value))
    key = key * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return key ^ (key >> np.uint64(29))


@inlined
def home_bucket(words: Ints, key: np.uint64) -> int:
    n_buckets = np.uint64(len(words)) // np.uint64(_BUCKET_WORDS)
    return signed(((key >> np.uint64(32)) * n_buckets) >> np.uint64(32)) * _BUCKET_WORDS


@inlined
def _slot_of(words: Ints, bucket: int, key: np.uint64) -> int:
    """The key's slot, or `_SLOTS`, which leads to the spill word in place of a number."""
    return lowest_bit(matching_keys(words, bucket, key) | 1 << _SLOTS)


@inlined
def look_up(words: Ints, key: np.uint64) -> int:
    """The key's number in a table's `words`, or 0."""
    bucket = home_bucket(words, key)
    number = words[unsigned(bucket + _FIRST_NUMBER + _slot_of(words, bucket, key))]
    while number == _SPILLED:
        bucket = (bucket + _BUCKET_WORDS) % len(words)
        number = words[unsigned(bucket + _FIRST_NUMBER + _slot_of(words, bucket, key))]
    return number


@inlined
def ask_for_first_buckets(words: Ints, keys: Ints, n_keys: int) -> None:
    """Prepare for `look_up_in_turn`. Asking for all buckets at once would overrun the processor's queue."""
    for index in range(min(LOOK_AHEAD, n_keys)):
        prefetch(words, home_bucket(words, keys[unsigned(index)]))


@inlined
def look_up_in_turn(words: Ints, keys: Ints, index: int, n_keys: int) -> int:
    """`look_up` for one of many keys, while the bucket of a later one is fetched from memory."""
    prefetch(words, home_bucket(words, keys[unsigned(min(index + LOOK_AHEAD, n_keys - 1))]))
    return look_up(words, keys[unsigned(index)])


@lean_kernel
def place(words: Ints, key: np.uint64, number: int) -> bool:
    """Set the key's number in a table that has room, and say whether the key is new."""
    bucket = home_bucket(words, key)
    while True:
        slot = min(_slot_of(words, bucket, key), _slot_of(words, bucket, np.uint64(0)))
        if slot < _SLOTS:
            is_new = words[bucket + _FIRST_NUMBER + slot] == 0
            words[bucket + 2 * slot] = np.int32(key)
            words[bucket + 2 * slot + 1] = np.int32(key >> np.uint64(32))
            words[bucket + _FIRST_NUMBER + slot] = number
            return is_new
        words[bucket + _SPILL_WORD] = _SPILLED
        bucket = (bucket + _BUCKET_WORDS) % len(words)


@kernel
def _rehashed(words: Ints, n_keys: int, least: int) -> Ints:
    """A table with room for `n_keys`, which holds the keys whose numbers are at least `least`."""
    fresh = allocate(words, (int(n_keys / _KEYS_PER_BUCKET) + 2) * _BUCKET_WORDS)
    for word in range(len(fresh)):
        fresh[word] = 0
    for bucket in range(0, len(words), _BUCKET_WORDS):
        for slot in range(_SLOTS):
            number = signed(words[bucket + _FIRST_NUMBER + slot])
            if number >= least:
                low, high = np.uint32(words[bucket + 2 * slot]), np.uint32(words[bucket + 2 * slot + 1])
                place(fresh, np.uint64(high) << np.uint64(32) | np.uint64(low), number)
    return fresh


@lean_kernel
def _place_all(words: Ints, keys: Ints, numbers: Ints) -> int:
    n_new = 0
    for index in range(len(keys)):
        if index + LOOK_AHEAD < len(keys):
            prefetch(words, home_bucket(words, keys[index + LOOK_AHEAD]))
        n_new += place(words, keys[index], numbers[index])
    return n_new


class KeyTable(Struct):
    words: Ints
    n_keys: int

    @classmethod
    def empty(cls, expected_keys: int = 1024) -> "KeyTable":
        return cls(_rehashed(np.zeros(0, np.int32), expected_keys, 1), 0)

    @classmethod
    def of(cls, keys: Ints, numbers: Ints) -> "KeyTable":
        words = cls.empty(len(keys)).words
        return cls(words, _place_all(words, keys, numbers))

    def copy(self) -> "KeyTable":
        words = self.words
        twin = allocate(words, len(words))
        twin[:] = words
        return KeyTable(twin, self.n_keys)

    @kernel
    def put(self, key: np.uint64, number: int) -> None:
        self.make_room(1)
        self.n_keys += place(self.words, key, number)

    @kernel
    def make_room(self, n_more: int) -> None:
        if self.n_keys + n_more > len(self.words) // _BUCKET_WORDS * _KEYS_PER_BUCKET:
            self.words = _rehashed(self.words, 2 * (self.n_keys + n_more), 1)

    @kernel
    def drop_below(self, least: int) -> None:
        """Forget the keys whose numbers are under `least`, which must be positive, and free their memory."""
        words, n_kept = self.words, 0
        for bucket in range(0, len(words), _BUCKET_WORDS):
            for slot in range(_SLOTS):
                n_kept += words[bucket + _FIRST_NUMBER + slot] >= least
        self.words, self.n_keys = _rehashed(words, n_kept, least), n_kept
