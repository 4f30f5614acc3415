import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import EslError, Model, files, read_corpus
from esl_lab.corpus.table import Column, normalised
from esl_lab.errors import EslWarning
from esl_lab.pretrained import open_sources, sources_from_state
from esl_lab.pretrained.settings import VectorSettings
from esl_lab.pretrained.vector_file import read_vectors

CLEAN = "the 0.5 -1.0\ncat 2.0 0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(contents, max_words=100, wanted=()):
        path = tmp_path / "v.txt"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        words, table = read_vectors(path, max_words, set(wanted))
        return dict(zip(words, table.tolist(), strict=True))

    return read


WORDS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff"), min_size=1, max_size=4)
NUMBERS = st.floats(width=16, allow_nan=False, allow_infinity=False)


@given(
    st.dictionaries(WORDS, st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1),
    st.booleans(),
    st.integers(1, 50),
)
def test_vectors_come_back_as_they_were_written(tmp_path_factory, vectors, has_header, chunk_bytes):
    vectors = dict(zip(normalised(list(vectors)), vectors.values(), strict=True))
    lines = [f"{len(vectors)} 3"] if has_header else []
    lines += [" ".join([word, *map(repr, numbers)]) for word, numbers in vectors.items()]
    path = tmp_path_factory.getbasetemp() / "round_trip.vec"
    path.write_bytes("\n".join(lines).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_CHUNK_BYTES", chunk_bytes)
        words, table = read_vectors(path, 1000, set())
    assert dict(zip(words, map(tuple, table.tolist()), strict=True)) == vectors


@pytest.mark.parametrize(
    "contents",
    [
        "2 2\nthe 0.5 -1.0 \ncat 2.0 0.25 \n",
        "2000000 2\n" + CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n \n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   "),
        "  the 0.5 -1.0\n  cat 2.0 0.25",
        "the 5e-1 -1\ncat +2 .25",
        CLEAN + "the 9.0 9.0\n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(10),
)
def test_each_way_of_saving_gives_the_same_vectors(read, contents):
    assert read(contents) == {"the": [0.5, -1], "cat": [2, 0.25]}


def test_words_may_hold_spaces_and_be_numbers(read):
    words = [". . .", "at name@domain.com", "route 66", "\xa0", "a\xa0b", "\x85", "1990", "#", '"', "nan"]
    assert list(read("".join(f"{word} 0.1 0.2\n" for word in words))) == words


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (CLEAN + "dog 1.0\n", "line 3: 1 numbers, where the first line calls for 2"),
        (CLEAN + "dog  1.0\n", "line 3: 1 numbers"),
        (CLEAN + "dog 1.0 2.0 3.0\n", "line 3: 3 numbers"),
        (CLEAN + "dog 1 2 3\n", "line 3: 3 numbers"),
        (CLEAN + "dog\n", "line 3: 0 numbers"),
        ("2 3\n" + CLEAN, "line 2: 2 numbers"),
        (CLEAN + "\ndog 1.0 NaN\n", "line 4: 'NaN' is not a number"),
        (CLEAN + "dog 1.0 1e9\n", "line 3: '1e9' is not a number from -65504 to 65504"),
        (CLEAN + "dog 1,5 2,5\n", "line 3: '1,5' is not a number"),
        ("the,0.5,1.0\n", "line 1: it holds no vector"),
        ("The DT B-NP\n", "line 1: it holds no vector"),
        (b"1 2\nthe " + struct.pack("<2f", 0.9, -0.9), r"line 2: not utf-8 .* binary \(\.bin\)"),
        ("", "has no vectors"),
        ("0 300\n", "has no vectors"),
    ],
    ids=range(14),
)
def test_a_fault_is_named_with_its_line(read, contents, message):
    with pytest.raises(EslError, match=message):
        read(contents)


def test_later_words_are_kept_only_if_they_are_wanted(read):
    assert list(read("a 1\nb 2\nc 3\nd 4\n", max_words=2, wanted=["d", "e"])) == ["a", "b", "d"]


def looked_up(source, words):
    rows, table = source.vectors_of(Column.from_strings(words), np.array([0, len(words)]))
    return [table[row, 0] if row >= 0 else None for row in rows]


def test_a_word_falls_back_to_lower_case_and_to_its_plain_spelling(tmp_path):
    (tmp_path / "v.txt").write_text("US 1\nus 2\n( 3\ncafe\u0301 4\nunseen 5\nseen 6\n", encoding="utf-8")
    settings = VectorSettings(file=str(tmp_path / "v.txt"), max_words=4)
    (source,) = open_sources(None, settings, Column.from_strings(["Seen"]))
    words = ["US", "Us", "-LRB-", "Café", "unseen", "SEEN", "US"]
    assert looked_up(source, words) == [1, 2, 3, 4, None, 6, 1]
    assert looked_up(*sources_from_state([source.to_state()]), words) == looked_up(source, words)


def test_poor_coverage_is_reported(tmp_path):
    (tmp_path / "v.txt").write_text(CLEAN)
    with pytest.warns(EslWarning, match="only 25% of the training tokens"):
        open_sources(None, VectorSettings(file=str(tmp_path / "v.txt")), Column.from_strings([*"abc", "cat"]))


def test_a_model_predicts_the_same_once_its_file_is_gone(folder, write_vectors):
    path, dev = write_vectors("v.txt"), read_corpus("dev.txt")
    settings = {"vectors": {"file": "v.txt", "max_words": 3}, "learner": {"epochs": 1, "refit": False}}
    model = Model("chunk", features="none", **settings).fit(read_corpus("train.txt").select(range(30)), dev)
    model.save("model.esl")
    path.unlink()
    assert Model.load("model.esl").score(dev) == pytest.approx(model.history[0].dev_score)
