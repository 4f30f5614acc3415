import shutil

import pytest

from esl_lab import EslError
from esl_lab.errors import EslWarning
from esl_lab.pretrained.cache import SentenceCache


def test_a_claim_is_seen_by_others_and_is_no_vector(encoder_cache):
    assert SentenceCache().claim([b"a"]) == set()
    assert SentenceCache().claim([b"a", b"b"]) == {b"a"}
    SentenceCache().store({b"b": b"12"})
    assert SentenceCache().fetch([b"a", b"b", b"c"]) == {b"b": b"12"}


def test_the_oldest_sentences_make_way_at_the_limit(encoder_cache, monkeypatch):
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", "0.001")
    cache, keys = SentenceCache(), [bytes([number]) for number in range(30)]
    for key in keys:
        cache.store({key: key * 100_000})
    assert list(cache.fetch(keys)) == keys[-9:]
    assert (encoder_cache / "sentences.sqlite").stat().st_size <= 1e6


def test_a_limit_of_zero_leaves_nothing_on_the_disk(encoder_cache, monkeypatch):
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", "0")
    SentenceCache().store({b"a": b"12"})
    assert SentenceCache().fetch([b"a"]) == {} and not encoder_cache.exists()


@pytest.mark.parametrize("limit", ["ten", "-1", "nan"])
def test_a_limit_must_be_a_number(limit, monkeypatch):
    monkeypatch.setenv("ESL_ENCODER_CACHE_GB", limit)
    with pytest.raises(EslError, match="number of gigabytes"):
        SentenceCache()


def test_it_may_be_deleted_at_any_time(encoder_cache):
    cache = SentenceCache()
    cache.store({b"a": b"12"})
    shutil.rmtree(encoder_cache)
    cache.store({b"b": b"34"})
    assert cache.fetch([b"a", b"b"]) == {b"b": b"34"}


def test_a_damaged_cache_is_reported_once_and_stops_nothing(encoder_cache):
    encoder_cache.mkdir()
    (encoder_cache / "sentences.sqlite").write_text("no database" * 100)
    cache = SentenceCache()
    with pytest.warns(EslWarning, match="cannot be used") as seen:
        cache.store({b"a": b"12"})
        assert cache.fetch([b"a"]) == {} and cache.claim([b"a"]) == set()
    assert len(seen) == 1
