import numpy as np
import pytest

from esl_lab.compiled.cache import UNCACHED, source_stamp
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.table import KeyTable, look_up


@kernel
def look_up_all(table, keys):
    return [look_up(table.words, key) for key in keys]


@pytest.mark.parametrize("high_bits", [64, 33])
def test_the_table_acts_as_a_dict_while_it_grows_and_spills(high_bits):
    # With few high bits, every key wants the first bucket.
    keys = np.random.default_rng(0).integers(1, 2**high_bits, 3000, dtype=np.uint64)
    table, expected = KeyTable.empty(1), {}
    for number, key in enumerate([*keys[:2000], *keys[:500]], start=1):
        table.put(key, number)
        expected[key] = number
    assert table.n_keys == 2000
    assert look_up_all(table, keys) == [expected.get(key, 0) for key in keys]


def test_a_copy_is_independent():
    table = KeyTable.empty()
    twin = table.copy()
    table.put(np.uint64(7), 1)
    assert look_up_all(twin, np.array([7], np.uint64)) == [0]


def test_python_cannot_set_a_field_behind_the_kernels_back():
    with pytest.raises(AttributeError, match="only a kernel"):
        KeyTable.empty().n_keys = 3


def test_a_kernels_stamp_follows_what_it_imports(monkeypatch):
    from esl_lab.compiled import cache

    before = {name: source_stamp(name) for name in ("esl_lab.features.primal", "esl_lab.decoders.eisner")}
    read = cache._source
    monkeypatch.setattr(cache, "_source", lambda name: read(name) + "#" * name.endswith(".table"))
    after = {name: source_stamp.__wrapped__(name) for name in before}
    assert after["esl_lab.features.primal"] != before["esl_lab.features.primal"]
    assert after["esl_lab.decoders.eisner"] == before["esl_lab.decoders.eisner"]
    assert source_stamp(__name__) == UNCACHED


def test_a_table_can_be_filled_at_once():
    keys = np.random.default_rng(0).integers(1, 2**64, 500, dtype=np.uint64)
    table = KeyTable.of(keys[:400], np.arange(1, 401))
    assert table.n_keys == 400
    assert look_up_all(table, keys) == [*range(1, 401), *[0] * 100]


def test_a_table_can_forget_its_small_numbers():
    keys = np.random.default_rng(0).integers(1, 2**64, 500, dtype=np.uint64)
    table = KeyTable.of(keys, np.arange(1, 501))
    table.drop_below(401)
    assert table.n_keys == 100
    assert look_up_all(table, keys) == [*[0] * 400, *range(401, 501)]
