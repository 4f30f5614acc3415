import numpy as np
import pytest

from esl_lab import Corpus, EslError
from esl_lab.tasks.lexicon import Lexicon
from esl_lab.tasks.spans.layout import FeatureNames, Layout
from esl_lab.tasks.spans.markers import DEFAULT_MARKERS, DERIVED, derive_columns

INPUTS = ["word", "pos", "chunk"]
TEXT = (
    "The/DT/B-NP dog/NN/I-NP which/WDT/B-NP barked/VBD/B-VP ,/,/O has/VBZ/B-VP tried/VBN/I-VP "
    "to/TO/I-VP sleep/VB/I-VP ././O"
)
SENTENCE = Corpus.from_sentences([[token.split("/") for token in TEXT.split()]], INPUTS)


def test_derived_columns():
    derived = {
        name: " ".join(c.strings()) for name, c in derive_columns(SENTENCE, INPUTS, DEFAULT_MARKERS).items()
    }
    assert derived["markers"] == "_ _ relative finite comma finite _ _ _ stop"
    assert derived["units"] == "NP _ relative finite comma finite _ _ _ stop"
    assert derived["heads"] == "dog _ which barked , sleep _ _ _ ."
    assert derived["verbs"] == "_ _ _ barked _ sleep _ _ _ _"


def describe(of_words, of_spans, nests, span, built):
    """In words: the span's first word as a start, its last as an end, and the span."""
    corpus = SENTENCE.with_columns(derive_columns(SENTENCE, INPUTS, DEFAULT_MARKERS))
    names = FeatureNames.parse(of_words, of_spans)
    lexicon = Lexicon.learn(corpus, names.attributes, [*INPUTS, *DERIVED])
    layout = Layout(names, lexicon, ["S", "NP"], nests)
    describer = layout.describer(lexicon.encode(corpus), corpus.offsets)
    starts, ends = describer.word_rows(0)
    describer.reserve_rows(1)
    spans = describer.span_row(0, *span, np.array([(*one, 0) for one in built], np.int64).reshape(-1, 4))

    def spelt(features, rows, row):
        return {
            feature.name: {
                feature.describe(code) for code in rows.members[at + 1 :][: rows.members[at]].tolist()
            }
            if feature.is_set
            else feature.describe(at)
            for feature, at in zip(features, rows.values[row].tolist(), strict=True)
        }

    words = layout.word_features
    return (
        spelt(words, starts, span[0]),
        spelt(words, ends, span[1] - 1),
        spelt(layout.span_features, spans, 0),
    )


def test_a_start_looks_from_the_gap_before_it_and_an_end_from_the_gap_after():
    names = ["pos[-1]", "before.units.last2", "after.markers[0]", "after.markers.count.finite"]
    start, end, _ = describe(names, ["inside.pos.length"], True, (2, 4), [])
    assert [start[name] for name in names] == ["NN", "NP", "relative", "2"]
    assert [end[name] for name in names] == ["WDT", "relative,finite", "comma", "1"]


def test_inner_spans_are_collapsed():
    expected = {
        "first.word[0]": "The",
        "last.after.units[0]": "<none>",
        "inside.markers.pattern": "(S:relative),comma,finite,stop",
        "inside.markers.count.finite": "1",
        "inside.markers.ngrams3": {"(S:relative),comma,finite", "comma,finite,stop"},
        "inside.units[1]": "(S:relative)",
        "inside.pos.pattern": "DT,NN,...,VB,.",
        "inside.pos.length": "8-10",
        "inside.spans.length": "1",
    }
    assert describe([], list(expected), True, (0, 10), [(2, 4, 0)])[2] == expected
    assert describe([], ["inside.markers.count.finite"], True, (0, 10), [])[2] == {
        "inside.markers.count.finite": "2"
    }


def test_chunks_to_the_left_are_collapsed():
    expected = {
        "left.word.last2": "(S:barked),,",
        "left.spans.last2": "(NP),(S)",
        "inside.pos.first2": "VBZ,VBN",
    }
    assert describe([], list(expected), False, (5, 9), [(0, 2, 1), (3, 4, 0)])[2] == expected


@pytest.mark.parametrize(("of_words", "of_spans"), [(["inside.pos[0]"], []), (["pos"], []), ([], ["pos[0]"])])
def test_a_name_of_the_wrong_kind_is_refused(of_words, of_spans):
    with pytest.raises(EslError, match="is not a feature of"):
        FeatureNames.parse(of_words, of_spans)
