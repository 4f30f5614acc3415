import json
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import Corpus, EslError, evaluate, read_corpus
from esl_lab.corpus.formats import language_of, parse_corpus, render_corpus
from esl_lab.corpus.formats.annotations import SpanWarning
from esl_lab.corpus.table import Column

pytest.importorskip("spacy")
pytestmark = pytest.mark.filterwarnings("error::esl_lab.errors.EslWarning")


def lines(*records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


def read(*records, language="en"):
    return parse_corpus(lines(*records), "f", language)


def read_quietly(*records):
    with warnings.catch_warnings(action="ignore"):
        return read(*records)


def doccano(text, *spans):
    return {"text": text, "label": [list(span) for span in spans]}


def tagged(corpus):
    pairs = zip(corpus.sentences("word"), corpus.sentences("chunk"), strict=True)
    return [" ".join(w if t == "O" else f"{w}/{t}" for w, t in zip(*pair, strict=True)) for pair in pairs]


SHAPES = {
    "label": lambda *span: list(span),
    "labels": lambda *span: list(span),
    "ner": lambda *span: list(span),
    "entities": lambda start, end, label: {
        "id": start,
        "label": label,
        "start_offset": start,
        "end_offset": end,
    },
    "spans": lambda start, end, label: {"start": start, "end": end, "label": label},
}
WORDS = ["Rui", "Jose\u0301", "😀", "𝒜b", "U.S.", "!", ".", '"', "a/B", "\ud83d"]
GAPS = [" ", "  ", "\t", "\xa0", "\n\n", "\r\n", "\u2028", " \ufeff"]


@st.composite
def examples(draw):
    """A text, and spans that do not overlap, of words that every tokeniser leaves whole."""
    text, spans = draw(st.sampled_from(["", " "])), []
    groups = st.tuples(
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=3), st.sampled_from([None, "A", "b c"])
    )
    for words, label in draw(st.lists(groups, max_size=4)):
        start, gap = len(text), draw(st.sampled_from(GAPS))
        text += gap.join(words)
        spans += [(start, len(text), label)] if label else []
        text += gap
    return text, spans


@given(st.lists(st.tuples(examples(), st.booleans()), max_size=4), st.sampled_from(list(SHAPES)))
def test_a_file_is_written_as_it_was_read(drawn, key):
    records = [
        {"id": 1, "text": text, key: [SHAPES[key](*span) for span in spans]}
        | ({} if ok else {"answer": "reject"})
        for (text, spans), ok in [(("Rui", [(0, 3, "A")]), True), *drawn]
    ]
    corpus = pickle.loads(pickle.dumps(read_quietly(*records)))
    written = render_corpus(corpus)
    assert list(map(json.loads, written.splitlines())) == records
    assert evaluate("chunk", corpus, read_quietly(*map(json.loads, written.splitlines()))).score == 100


@given(st.lists(examples(), max_size=3))
def test_offsets_in_utf16_units_give_the_same_corpus(drawn):
    def units(text, offset):
        return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    drawn = [("😀 Rui left", [(2, 5, "A")]), *drawn]
    counted = [
        doccano(text, *((units(text, a), units(text, b), c) for a, b, c in spans)) for text, spans in drawn
    ]
    assert tagged(read_quietly(*counted)) == tagged(
        read_quietly(*(doccano(text, *spans) for text, spans in drawn))
    )


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "data": "Rui left", "label": [[0, 3, "PER"]]},
        {"text": "Rui left", "entities": [[0, 3, "PER"]], "label": ["happy"], "relations": []},
        {
            "text": "Rui left",
            "label": "PER",
            "spans": [{"start": 0, "end": 3, "label": "PER", "probability": 1}],
        },
        {"text": "Rui left", "tokens": ["Rui", "left"], "label": [[0, 3, "PER"]]},
        doccano("Rui left", (0, 4, "PER"), (0, 3, "PER")),
        doccano("\xa0 Rui\t left", (0, 7, "PER")),
        {
            "text": "Rui left",
            "spans": [SHAPES["spans"](0, 3, "PER"), SHAPES["spans"](4, 8, "X") | {"answer": "reject"}],
        },
    ],
)
def test_every_export_gives_the_same_tags(record):
    assert tagged(read(record)) == ["Rui/B-PER left"]


def test_joined_exports_and_records_without_spans_are_read():
    corpus = read(
        {"text": "Go"}, doccano("Rui", (0, 3, "A")), {"text": "Ana", "spans": [SHAPES["spans"](0, 3, "B")]}
    )
    assert tagged(corpus) == ["Go", "Rui/B-A", "Ana/B-B"]


def test_lists_of_tokens_and_tags_beside_a_text_are_still_columns():
    corpus = read({"text": "Rui left", "tokens": ["Rui", "left"], "labels": ["B-PER", "O"]})
    assert list(corpus.columns) == ["word", "labels"] and language_of(corpus) is None


def test_the_language_chooses_the_tokens_and_is_any_by_default():
    by_language = {code: read(doccano("don't"), language=code) for code in ("en", None)}
    assert [(tagged(c), language_of(c)) for c in by_language.values()] == [
        (["do n't"], "en"),
        (["don't"], "xx"),
    ]


def test_a_byte_order_mark_in_a_text_keeps_its_place(tmp_path):
    path = tmp_path / "f.jsonl"
    path.write_text(
        lines(doccano("\ufeffRui left", (1, 4, "PER")), ensure_ascii=False), "utf-8-sig", newline="\r\n"
    )
    assert tagged(read_corpus(path)) == ["Rui/B-PER left"]


def prodigy_tokens(text, *bounds):
    return [
        {"text": text[start:end], "start": start, "end": end, "id": n}
        for n, (start, end) in enumerate(bounds)
    ]


def test_prodigys_own_tokens_are_kept_and_numbered_in_what_is_written():
    text = "\nRuiLopes left"
    span = {"start": 4, "end": 9, "label": "PER", "token_start": 2, "token_end": 2}
    record = {"text": text, "tokens": prodigy_tokens(text, (0, 1), (1, 4), (4, 9), (10, 14)), "spans": [span]}
    corpus = read(record)
    assert tagged(corpus) == ["Rui Lopes/B-PER left"]
    assert json.loads(render_corpus(corpus)) == record


def test_rejected_and_ignored_records_are_left_out():
    records = [doccano("Rui", (0, 3, "A")) | {"answer": answer} for answer in ("reject", "accept", "ignore")]
    with pytest.warns(
        SpanWarning, match=r"line 1: .*neither learned nor scored \(2 in all; also on line 3\)"
    ):
        assert tagged(read(*records)) == ["Rui/B-A"]


@pytest.mark.parametrize(
    ("record", "expected", "note"),
    [
        (
            doccano("RuiLopes left", (0, 3, "A")),
            ["RuiLopes/B-A left"],
            "'Rui' cuts through a token of 'RuiLopes'",
        ),
        (doccano("Elm Bank", (0, 3, "A"), (0, 8, "B")), ["Elm/B-B Bank/I-B"], "A span 'Elm' overlaps"),
        (doccano("a b c", (0, 3, "A"), (2, 5, "B")), ["a/B-A b/I-A c"], "B span 'b c' overlaps"),
        (
            doccano("Wow! Ltd fell. So", (0, 8, "A")),
            ["Wow/B-A !/I-A Ltd/I-A fell .", "So"],
            "a sentence break",
        ),
        (doccano("a  b", (1, 3, "A")), ["a b"], "only whitespace"),
        (doccano("😀😀 Rui", (5, 8, "A")), ["😀 😀 Rui/B-A"], "UTF-16"),
        (doccano("ab\r\ncd\r\nRui", (6, 9, "A")), ["ab cd Rui/B-A"], "Windows line end"),
        (doccano("Rui", (0, 3, "A")) | {"_view_id": "ner"}, ["Rui/B-A"], "yes-or-no"),
    ],
)
def test_what_tags_cannot_hold_is_counted_and_placed(record, expected, note):
    with pytest.warns(SpanWarning, match=rf"f, line 2: .*{note}.*\(1 in all\)"):
        assert tagged(read(doccano("Go"), record))[1:] == expected


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([doccano("José", (0, 5, "A"))], r"line 1: the span \[0, 5, 'A'\] ends past its text, which has 4"),
        ([doccano("Rui", (2, 1, "A"))], "must start at 0 or later"),
        ([doccano("Rui", (-1, 1, "A"))], "must start at 0 or later"),
        ([doccano("Rui", (0, 3, 7))], "must be a name"),
        ([doccano("Rui", (0, 3, "A"), (0, 3))], r'\[0, 3\] in "label" is no span'),
        ([doccano("Rui", ("0", "3", "A"))], "is no span"),
        ([{"text": "Rui", "spans": [{"start": 0, "end": 3}]}], "is no span"),
        ([doccano("Rui", (0, 3, "A")), {"text": "Rui", "label": "A"}], "line 2: .* no list of spans"),
        ([doccano("Rui"), {"label": []}], 'line 2: no string of "text"'),
        ([doccano(" ", (0, 1, "A"))], "the text is blank"),
        ([doccano("Rui", (0, 3, "A")) | {"entities": [[0, 3, "B"]]}], "hold different spans"),
        ([doccano("Rui") | {"tokens": [{"text": "Ana", "start": 0, "end": 3}]}], "not at its offsets"),
        (
            [doccano("Rui left", (0, 2, "A"))] * 20,
            r"20 of 20 spans cut one. A span must be text\[start:end\]",
        ),
    ],
)
def test_faults_name_their_line_and_cause(records, message):
    with pytest.raises(EslError, match=message):
        read(*records)


@pytest.fixture
def awkward():
    """Five spans: one that tags hold, one in a token, one in another, its outer one, and one over a break."""
    return read_quietly(
        doccano("Rui saw AnaLopes", (0, 3, "P"), (8, 11, "P")),
        doccano("Elm Bank sold Wow! Ltd", (0, 3, "L"), (0, 8, "O"), (14, 22, "O")),
    )


def counts(evaluation):
    return evaluation.counts.sum(axis=0).tolist()


def test_the_best_tags_are_not_credited_with_spans_that_they_only_come_near(awkward):
    best = awkward.with_columns({"chunk": Column.from_strings(awkward["chunk"].strings())})
    assert counts(evaluate("chunk", awkward, best)) == [2, 4, 5]
    halves = [awkward.select([n]) for n in (1, 0)]
    assert [counts(evaluate("chunk", half, half)) for half in halves] == [[1, 2, 3], [1, 2, 2]]
    assert counts(evaluate("chunk", Corpus.concat(halves), Corpus.concat(halves))) == [2, 4, 5]


def test_two_files_are_compared_by_characters(awkward):
    assert counts(evaluate("chunk", awkward, awkward)) == [5, 5, 5]
    found = read(doccano("Rui saw AnaLopes", (0, 4, "P"), (8, 16, "P")), doccano("Elm Bank sold Wow! Ltd"))
    assert counts(evaluate("chunk", awkward, found)) == [1, 2, 5]


def test_predictions_may_answer_for_rejected_and_blank_texts_but_for_no_others():
    rui, ana = doccano("Rui", (0, 3, "P")), doccano("Ana", (0, 3, "P"))
    with pytest.warns(SpanWarning):
        gold = read(ana | {"answer": "reject"}, rui)
    assert counts(evaluate("chunk", gold, read(ana, doccano(""), rui))) == [1, 1, 1]
    for records, message in [
        ([doccano("Rua")], "the texts differ"),
        ([ana], "ends early"),
        ([rui, rui], "ends early"),
    ]:
        with pytest.raises(EslError, match=message):
            evaluate("chunk", gold, read(*records))


def test_new_entities_never_take_the_ids_that_relations_refer_to():
    entities = [SHAPES["entities"](0, 3, "P"), SHAPES["entities"](8, 11, "P")]
    corpus = read({"text": "Rui saw Ana", "entities": entities, "relations": [{"from_id": 0, "to_id": 8}]})
    tags = Column(np.array([0, 0, 1], np.int32), ["B-P", "O"])
    written = json.loads(render_corpus(corpus.with_columns({"chunk": tags})))
    assert [(entity["id"], entity["start_offset"]) for entity in written["entities"]] == [(0, 0), (9, 4)]
