import gzip
import io
from itertools import count, islice

import pytest

from esl_lab import Corpus, EslError, Model, files
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.streams import stream_corpus
from esl_lab.streaming import predict_stream
from tests.corpus.test_formats import CONLLU
from tests.tasks.parsing.test_parse import PLAIN

COLUMNS = "-DOCSTART- O\n\na X\nb Y\n\n\nc Z\n\n"


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


@pytest.mark.parametrize("text", [COLUMNS * 9, CONLLU * 9, "#columns word tag\n" + "a X\n\n" * 40])
@pytest.mark.parametrize("by_document", [False, True])
def test_blocks_add_up_to_the_file(text, by_document):
    blocks, whole = list(stream_corpus(pieces(text, 50), "f", by_document, size=20)), parse_corpus(text)
    assert render_corpus(Corpus.concat(blocks)) == render_corpus(whole)
    assert [line for block in blocks for line in block.lines] == whole.lines.tolist()
    assert len(blocks) > 3 or whole.documents is None
    assert not by_document or all(len(block) % 2 == 0 for block in blocks)


@pytest.mark.parametrize("fault", ["a X\nb\nc X\n\n", "a\n\n"])
def test_a_late_fault_has_its_own_line_number(fault):
    with pytest.raises(EslError, match=r"f, line 10[12]: 1 col"):
        list(stream_corpus(["a X\n\n" * 50 + fault], "f", size=1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_is_whole_across_chunks(encoding, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", 3)
    data = "ação N\r\n\r\n日本 N\r\n".encode(encoding)
    for stored in (data, gzip.compress(data)):
        assert "".join(files.text_chunks(io.BytesIO(stored), "f", encoding)) == "ação N\n\n日本 N\n"


@pytest.fixture(scope="module")
def tagger():
    return Model("pos").fit(parse_corpus("the D\ncat N\n\n" * 10))


def test_an_endless_input_is_answered_as_it_comes(tagger):
    asked = count()
    endless = ("the\ncat\n\n" * 60_000 for _ in asked)
    for text in islice(predict_stream(tagger, endless, jobs=2), 2):
        assert set(text.split("\n\n")) == {"the D\ncat N", ""}
    assert next(asked) < 12


def test_a_sentence_on_each_line(tagger):
    assert "".join(predict_stream(tagger, ["the  cat\n\ncat"], lines=True)) == "the\tD\ncat\tN\n\ncat\tN\n\n"


def test_lines_become_trees_only_if_the_model_predicts_its_own_tags():
    train = parse_corpus(PLAIN * 10)
    with pytest.raises(EslError, match="Supply lemma, pos"):
        list(predict_stream(Model("parse").fit(train), ["the cat sleeps ."], lines=True))
    chained = Model("parse", predicted={"pos": {}}, jackknife=0).fit(train)
    parsed = parse_corpus("".join(predict_stream(chained, ["the cat sleeps ."], lines=True)))
    assert all(parsed[name].equals(train.select([0])[name]).all() for name in ("id", "pos", "head", "deprel"))
