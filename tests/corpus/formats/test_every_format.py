"""What holds in every format and dialect."""

import pytest

from esl_lab import Corpus, EslError, Model
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.streams import stream_corpus
from esl_lab.streaming import predict_stream
from tests.fixtures.dialects import SENTENCES, dialects

DIALECTS = dialects()
LONG = dialects(SENTENCES * 20)
every_dialect = pytest.mark.parametrize("dialect", DIALECTS)


@every_dialect
def test_the_same_sentences_are_read_and_written_back(dialect):
    corpus = parse_corpus(DIALECTS[dialect])
    assert corpus.fingerprint == Corpus.from_sentences(SENTENCES).fingerprint
    assert render_corpus(corpus) == DIALECTS[dialect]


@every_dialect
def test_added_columns_and_chosen_sentences_are_read_again(dialect):
    corpus = parse_corpus(LONG[dialect]).select(range(1, 30))
    corpus = corpus.with_columns({"tags_again": list(corpus.columns.values())[-1]})
    assert parse_corpus(render_corpus(corpus)).fingerprint == corpus.fingerprint


@every_dialect
@pytest.mark.parametrize("size", [1, 300])
def test_a_stream_is_cut_between_sentences_and_adds_up_to_the_file(dialect, size):
    text, whole = LONG[dialect], parse_corpus(LONG[dialect])
    blocks = list(stream_corpus([text[:100], text[100:]], "f", size=size))
    assert len(blocks) > 5
    assert "".join(map(render_corpus, blocks)) == text
    assert Corpus.concat(blocks).fingerprint == whole.fingerprint
    assert [line for block in blocks for line in block.lines] == whole.lines.tolist()


@pytest.mark.parametrize("dialect", ["commas", "title", "tabs", "named", "plus"])
def test_a_late_fault_in_a_stream_has_its_own_line_number(dialect):
    text = LONG[dialect]
    with pytest.raises(EslError, match=f"f, line {text.count(chr(10)) + 1}: 1 c"):
        list(stream_corpus([text + "stray\n"], "f", size=200))


@every_dialect
def test_predictions_come_in_the_dialect_that_was_given(dialect):
    text = LONG[dialect]
    model = Model("chunk", features="basic").fit(parse_corpus(text))
    assert "".join(predict_stream(model, [text])) == text
    confident = parse_corpus("".join(predict_stream(model, [text], confidence=True)))
    assert confident.format_name == parse_corpus(text).format_name
    assert model.evaluate(parse_corpus(text)).score == 100
