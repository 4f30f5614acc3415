from hypothesis import given
from hypothesis import strategies as st

from esl_lab.corpus.table import Column
from esl_lab.pretrained.pieces import plain_words, windows_over


@given(st.integers(0, 9), st.integers(0, 300), st.integers(1, 64))
def test_windows_keep_each_piece_once_and_with_context(start, length, size):
    end = start + length
    windows = windows_over(start, end, size)
    assert [piece for window in windows for piece in window.kept] == list(range(start, end))
    for window in windows:
        assert start <= window.start and window.end <= end and window.end - window.start == min(size, length)
        assert window.start == start or window.kept.start - window.start >= size // 8
        assert window.end == end or window.end - window.kept.stop >= size // 8


def test_an_encoder_is_given_ordinary_spellings():
    words = Column.from_strings(["-LRB-", "``", "''", "1\\/2", "cafe\u0301", "\ud83d", "-LRB-s"])
    assert plain_words(words).strings() == ["(", '"', '"', "1/2", "café", "?", "-LRB-s"]
