import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import EslError
from esl_lab.corpus.text import tokeniser
from esl_lab.corpus.text.cleaning import INVISIBLE, LONGEST_RUN
from esl_lab.corpus.text.style import TokenStyle
from esl_lab.corpus.text.tokeniser import LONGEST_SENTENCE, Tokeniser, tokeniser_for

spacy = pytest.importorskip("spacy")

PIECES = [
    "Rui",
    "it's",
    "e\u0301",
    "\u1112\u1161\u11ab",
    "😀",
    "👩\u200d🔬",
    "U.S.",
    *'.!"(-',
    "\u0301",
    "\u0958",
]
SPACES = [" ", "  ", "\t", "\xa0", "\n", "\r\n", "\u2028", "\u200b", "\ufeff"]
texts = st.lists(st.sampled_from(PIECES + SPACES), max_size=12).map("".join)


def sentences(text, language="en"):
    return tokeniser_for(language).cut([text]).corpus("").sentences("1")


@given(st.lists(texts, max_size=4))
def test_tokens_cover_all_but_whitespace_and_sit_at_their_offsets(texts):
    tokens = tokeniser_for("en").cut(texts)
    words = tokens.words.strings()
    for text, (first, last) in zip(texts, pairwise(tokens.text_offsets), strict=True):
        own = [
            text[start:end]
            for start, end in zip(tokens.starts[first:last], tokens.ends[first:last], strict=True)
        ]
        assert "".join(own) == "".join(c for c in text if not c.isspace() and c not in INVISIBLE)
        assert all(own) and unicodedata.normalize("NFD", "".join(own)) == unicodedata.normalize(
            "NFD", "".join(words[first:last])
        )
        assert first == last or tokens.starts_sentence[first]


def test_tokens_are_spacys_own():
    text = "Dr. Rui doesn't e-mail (much), at 5p.m. or $3.50... http://example.org/a?b :-)"
    assert tokeniser_for("en").cut([text]).words.strings() == [
        token.text for token in spacy.blank("en")(text)
    ]


def test_decomposed_accents_give_the_tokens_of_composed_ones():
    text = "Vi José. Él bebe café. 한국."
    assert sentences(unicodedata.normalize("NFD", text), "es") == sentences(text, "es")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He left. "Stay," we said.', ["He left .", '" Stay , " we said .']),
        ('"Go." Rui went. (So did I.)', ['" Go . "', "Rui went .", "( So did I. )"]),
        ("He left.  \t We stayed", ["He left .", "We stayed"]),
        ("A title\r\n\r\nin New\nYork", ["A title", "in New York"]),
        ("half \ud83d here", ["half \ufffd here"]),
        (" \xa0 ", []),
    ],
)
def test_sentences(text, expected):
    assert [" ".join(words) for words in sentences(text)] == expected


def test_endless_sentences_and_runs_are_cut():
    assert list(map(len, sentences("a " * (LONGEST_SENTENCE + 3)))) == [LONGEST_SENTENCE, 3]
    tokens = tokeniser_for("en").cut(["e\u0301 " + "x" * (LONGEST_RUN + 2) + " y"])
    assert tokens.starts.tolist() == [0, 3, 3 + LONGEST_RUN, 6 + LONGEST_RUN]
    assert (tokens.ends - tokens.starts).tolist() == [2, LONGEST_RUN, 2, 1]


def test_a_long_stream_forgets_its_words_but_not_its_rules(monkeypatch):
    monkeypatch.setattr(tokeniser, "_MOST_WORDS_KEPT", 0)
    cutter = Tokeniser("xx", keeps_hyphens=True)
    assert cutter.cut(["well-known, yes"]).words.strings() == ["well-known", ",", "yes"]


def test_a_language_may_be_spelt_with_its_region():
    assert tokeniser_for("PT-br") is tokeniser_for("pt_PT") is tokeniser_for("pt")


@pytest.mark.parametrize("code", ["English", "en.examples", "punctuation", "../en"])
def test_an_unknown_language_is_refused_with_the_choices(code):
    with pytest.raises(EslError, match=r"no tokeniser for the language.* en, es"):
        tokeniser_for(code)


@pytest.mark.parametrize(
    ("known", "language", "text", "expected"),
    [
        ('the - # ( "', "en", '"well-known" (#tag)', '" well - known " ( # tag )'),
        ("buy-out `` '' -LRB- -RRB- 's", "en", '"well-known" (Rui’s)', "`` well-known '' -LRB- Rui 's -RRB-"),
        ('#FF - "', "en", "“#tag, #1 @rui”", '" #tag , # 1 @rui "'),
        ("de em o a « »", "pt", 'Do "Rio" à foz, deu-lhe.', "De o « Rio » a a foz , deu lhe ."),
        ("de em o a do", "pt", "Do Rio à foz", "Do Rio à foz"),
    ],
)
def test_a_corpuss_commonest_words_show_its_style(known, language, text, expected):
    style = TokenStyle.of(known.split(), language)
    assert " ".join(style.respelt(style.split(style.tokeniser.cut([text]))).words.strings()) == expected


def test_the_words_of_a_contraction_share_its_characters():
    style, texts = TokenStyle.of(["de", "em", "o", "a"], "pt"), ["pelos rios", "", "Vê-se a\u0300 noite"]
    tokens = style.split(style.tokeniser.cut(texts))
    owners = np.repeat(texts, np.diff(tokens.text_offsets)).tolist()
    found = [text[start:end] for text, start, end in zip(owners, tokens.starts, tokens.ends, strict=True)]
    assert found == ["pel", "os", "rios", "Vê-", "se", "a\u0300", "", "noite"]
    assert tokens.sentence_offsets.tolist() == [0, 3, 8]
