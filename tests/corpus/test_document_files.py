"""The readers and writers of coreference and quotation files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab import Corpus, EslError
from esl_lab.corpus.catalogue import load_corpus
from esl_lab.corpus.corefud import with_entity_headers, write_entities
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.mentions import (
    Mentions,
    in_order_of_appearance,
    read_mentions,
    write_mentions,
)
from esl_lab.corpus.quotations import NOBODY, read_quotations
from esl_lab.tasks.documents.scans import without_crossing


def listed(mentions):
    return np.column_stack(
        (mentions.starts, mentions.ends, in_order_of_appearance(mentions.entities))
    ).tolist()


def document(*lines):
    return "\n".join(["#begin document (a); part 000", *lines, "#end document", ""])


def brackets(*cells):
    return parse_corpus(document(*(f"w {cell}" for cell in cells)), "f")


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(1, 4), st.integers(0, 2))),
    st.sampled_from(["coref", "misc"]),
)
def test_mentions_survive_writing_and_reading(spans, column):
    starts, lengths, entities = np.array(spans, np.int64).reshape(-1, 3).T
    mentions = Mentions.of(starts, starts + lengths, entities)
    mentions = mentions.take(without_crossing(mentions.starts, mentions.ends, mentions.entities, 3))
    corpus = Corpus.from_sentences([["w"] * 9], ["word"])
    written = corpus.with_columns(
        {column: (write_entities if column == "misc" else write_mentions)(mentions, corpus)}
    )
    assert listed(read_mentions(written, column)) == listed(mentions)


def test_joined_and_repeated_brackets_are_read_as_the_official_scorer_reads_them():
    mentions = read_mentions(brackets("(3)|(4)", "(4(4", "4)(3)", "_", "4)"), "coref")
    assert listed(mentions) == [[0, 1, 0], [1, 5, 1], [1, 3, 1], [2, 3, 0]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["(1)", "(2", "(2)"], "f, line 3: '\\(2' opens a bracket that its document never closes"),
        (["(1)", "1)"], "f, line 3: '1\\)' closes a bracket that is not open"),
        (["-", "B-PER"], "f, line 3: 'B-PER' in the coref column is neither brackets"),
    ],
)
def test_bad_brackets_are_located(cells, message):
    with pytest.raises(EslError, match=message):
        read_mentions(brackets(*cells), "coref")


def test_an_entity_ends_with_its_document():
    corpus = parse_corpus(document("a (1)", "b (1)") + document("c (1)"))
    assert read_mentions(corpus, "coref").entities.tolist() == [0, 0, 1]
    with pytest.raises(EslError, match="never closes"):
        read_mentions(parse_corpus(document("a (1") + document("b 1)")), "coref")


@pytest.mark.parametrize(
    ("lines", "words", "speakers"),
    [
        (
            [
                "d 0 0 a NN (S* - - - Ann * * (V*) (1",
                "d 0 1 b NN *) - - - Ann * * * 1)",
                "",
                "d 0 0 c NN * - - - Bo * (1)",
                "",
            ],
            "a b c",
            "Ann Ann Bo",
        ),
        (
            [
                "d 0 0 a na na na na na Mrs Li na na na (1",
                "d 0 1 b na na na na na Al na na na 1)",
                "d 0 2 c na na na na na Al na na na (1)",
            ],
            "a b c",
            "Mrs Li Al Al",
        ),
        (
            [
                "d\t0\t0\ta" + "\t_" * 8 + "\t(1",
                "d\t0\t1\tb" + "\t_" * 8 + "\t1)",
                "d\t0\t2\tc" + "\t_" * 8 + "\t(1)",
                *["d\t0\t3\tx" + "\t_" * 8 + "\t"] * 4,
            ],
            "a b c x x x x",
            None,
        ),
        (
            ["", "0\ta\t\tprop\tM=S\t_\t(1", "1\tb\tb\tn\tM=S\t0\t1)", "2\tc\tc\tn\t-\t_\t(1)", ""],
            "a b c",
            None,
        ),
        (["0\ta\t(1", "1\tb\t1)", "2\t#\t(1)"], "a b #", None),
        (["a (1", "b 1)", "# (1)"], "a b #", None),
    ],
)
def test_each_conll2012_layout_is_read_and_written_back(lines, words, speakers):
    text = document(*lines) * 2
    corpus = parse_corpus(text)
    assert render_corpus(corpus) == text
    first = corpus.select(range(corpus.documents[1]))
    assert render_corpus(first) == document(*lines)
    assert " ".join(first["word"].strings()) == words
    assert listed(read_mentions(first, "coref")) == [[0, 2, 0], [2, 3, 0]]
    assert speakers is None or " ".join(first["speaker"].strings()) == speakers


def test_a_conll2012_file_may_lack_its_answers():
    text = document(
        "d 0 0 a NN (S* - - - - * (V*) *", "d 0 1 b NN *) - - - - * * *", "", "d 0 0 c NN * - - - - *"
    )
    corpus = parse_corpus(text)
    assert "coref" not in corpus.columns
    assert render_corpus(corpus) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document("d 0 0 a -", "d 0 1 -", "d 0 2 c -"), "line 3: 4 columns where other lines have 5"),
        (
            document("d 0 0 a NN * - - - - * * -", "d 0 1 NN * - - - - * * -"),
            "line 3: 12 columns where other lines have 13",
        ),
        (document("a -") + "b -\n", "line 4: a token after #end document"),
    ],
)
def test_a_broken_conll2012_line_is_located(text, message):
    with pytest.raises(EslError, match=message):
        parse_corpus(text)


def treebank(*rows):
    return parse_corpus("".join(f"{number}\tw\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for number, misc in rows))


def test_entity_brackets_are_replaced_and_the_rest_of_misc_stays():
    corpus = treebank(
        (1, "A=1|Entity=(e7-person-1-new|Z=2"), (2, "Entity=(e8[1/2]-x)e7)"), (3, "Entity=(e8[2/2]-x)")
    )
    assert listed(read_mentions(corpus, "misc")) == [[0, 2, 0], [1, 2, 1]]
    mentions = Mentions.of(np.array([0, 2]), np.array([1, 3]), np.array([5, 5]))
    assert write_entities(mentions, corpus).strings() == [
        "A=1|Entity=(1)|Z=2",
        "_",
        "Entity=(1)",
    ]


def test_a_mention_may_start_or_end_on_an_empty_node():
    rows = [
        (0.1, "Entity=(e1-x"),
        (1, "Entity=e1)"),
        (1.1, "Entity=(e1-x)"),
        (2, "Entity=(e2-x"),
        (3, "_"),
        (3.1, "Entity=e2)"),
    ]
    assert listed(read_mentions(treebank(*rows), "misc")) == [[0, 1, 0], [1, 3, 1]]
    assert render_corpus(with_entity_headers(treebank(*rows))).count("Entity=") == 2


def quotations(text):
    found = read_quotations(parse_corpus(text, "f"), "quote")
    authors = [None if n < 0 else int(found.authors.starts[n]) for n in found.first_authors()]
    return list(zip(found.quotes.starts.tolist(), found.quotes.ends.tolist(), authors, strict=True))


def test_the_quotation_format():
    text = "#columns word quote\nAnn (author:ann)\nsaid -\ngo (quote:ann\n\nnow quote:ann)\nNo (quote)\n\n"
    assert quotations(text) == [(2, 4, 0), (4, 5, None)]
    assert render_corpus(parse_corpus(text)) == text
    assert parse_corpus(text + text).n_tokens == 10
    for old, new, message in [
        ("(author:ann)", "(author:anne)", "line 4: no mention in this document is marked author:ann"),
        ("(author:ann)", "(speaker:ann)", "line 2: the label 'speaker:ann' is not quote"),
        ("word quote", "word pos quote", "must give 2 different names"),
    ]:
        with pytest.raises(EslError, match=message):
            quotations(text.replace(old, new))


QUOTREES = """word\tpos\tdep\tauthor\tquote\tpattern
#1
##SOURCE: made up
Ana\tPROP\tChildL1:Root1\t0\t-\t-
disse\tFIN\tRoot1\t-\t-\t-
que\tS\t-\t-\t0\t3
sim\tADV\t-\t-\t0\t3
.\t\t-\t-\t-\t-
Vamos\tFIN\t-\t-\t-1\t1nosubj
#2
##
Não\tADV\t-\t-\t0\t1
diz\tFIN\t-\t-\t-\t-
Rui\tPROP\t-\t0\t-\t-
"""


def test_quotrees_is_read_and_written_back():
    corpus = parse_corpus(QUOTREES)
    assert (corpus.offsets.tolist(), corpus.documents.tolist()) == ([0, 5, 6, 9], [0, 2, 3])
    assert quotations(QUOTREES) == [(2, 4, 0), (5, 6, None), (6, 7, 8)]
    assert render_corpus(corpus) == QUOTREES


def globo(*pieces):
    header = "[features = word, pos, np, ne, ck, clause, gpq, coref, gquotestart, gquoteend, gquote]\n"
    line = "{} N O O O O {} {} - - {}\n".format
    return header + "".join(
        f"#{number}\nnot a token\n" + "".join(line(*token.split()) for token in tokens) + "\n"
        for number, tokens in enumerate(pieces)
    )


GLOBO = globo(
    ["Ana O ref00 O", "Sá O ref00 O"],
    ["Rui O ref01 O", "ouviu O O O", "sim r2- O q", "não r1+ O q", "ele O ref01 O"],
    ["Eva O ref00 O"],
)


def test_globoquotes_is_read_as_its_description_says():
    corpus = parse_corpus(GLOBO)
    assert corpus.documents.tolist() == [0, 2, 3]
    assert listed(read_mentions(corpus, "coref")) == [[0, 2, 0], [2, 3, 1], [6, 7, 1], [7, 8, 2]]
    assert quotations(GLOBO) == quotations(render_corpus(corpus)) == [(4, 5, 0), (5, 6, 6)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("np, ", "", "the header must list"),
        ("#0\n", "", "a line such as #0 must follow"),
        ("r1+", "r2+", "line 12: gpq points past"),
        ("r2-", "r3-", "line 11: gpq points past"),
        ("r1+", "1", "'1' in the gpq column"),
        ("r1+ O - - q", "r1+ O - - O", "outside any quotation"),
        ("ouviu N", "ouviu", "line 10: 10 columns where 11"),
    ],
)
def test_the_globoquotes_reader_checks_what_it_assumes(old, new, message):
    with pytest.raises(EslError, match=message):
        parse_corpus(GLOBO.replace(old, new))


@pytest.mark.parametrize(
    ("name", "column", "counts"),
    [("ontogum", "misc", (30, 28119, 3817, 857)), ("corref-pt", "coref", (36, 27602, 3003, 789))],
)
def test_real_corpora_have_their_published_sizes(mirror, name, column, counts):
    mirror(name)
    dev = load_corpus(name).dev
    mentions = read_mentions(dev, column)
    assert (len(dev.documents) - 1, dev.n_tokens, len(mentions), len(set(mentions.entities))) == counts


def test_litbank_has_every_mention_and_quotation(mirror):
    mirror("litbank")
    splits = load_corpus("litbank", fold=3)
    whole = Corpus.concat([splits.train, splits.dev, splits.test])
    quotes = read_quotations(whole, "quote").quotes
    assert (whole.n_tokens, len(read_mentions(whole, "coref")), len(quotes)) == (210532, 29103, 1765)
    assert NOBODY not in quotes.entities
