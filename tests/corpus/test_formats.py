import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import Corpus, EslError, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.corpus.table import Column
from esl_lab.corpus.trees import read_heads

CLEAN = "a DT B-NP\ncat NN I-NP\n\nb NN B-NP\n\n"
CONLLU = """\
# newdoc id = d1
# text = Vou ao Rio
1\tVou\tir\tVERB\t_\tM|S\t0\troot\t_\t_
2-3\tao\t_\t_\t_\t_\t_\t_\t_\t_
2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_
3\to\to\tDET\t_\t_\t4\tdet\t_\t_
4\tRio de Janeiro\tRio\tPROPN\t_\t_\t1\tobl:to\t_\tSpaceAfter=No
4.1\tir\t_\t_\t_\t_\t_\t_\t1:conj\t_

# sent_id = 2
1\t#\t#\tSYM\t_\t_\t0\troot\t_\t_

"""


def rows(corpus):
    by_column = zip(*(corpus.sentences(name) for name in corpus.columns), strict=True)
    return [list(zip(*sentence, strict=True)) for sentence in by_column]


@pytest.fixture
def read(tmp_path):
    def read_bytes(data, **options):
        (tmp_path / "f.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_corpus(tmp_path / "f.txt", **options)

    return read_bytes


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n \n" + CLEAN.replace("\n\n", "\n \t\n\n\n"),
        CLEAN.replace("P\n", "P  \n"),
        "a    DT  B-NP\n cat NN  I-NP\n\nb    NN  B-NP\n",
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", " \t\t").replace("\n", "\t\n"),
        CLEAN.rstrip(),
        CLEAN[:-1],
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, data):
    corpus = read(data)
    assert rows(corpus) == [[("a", "DT", "B-NP"), ("cat", "NN", "I-NP")], [("b", "NN", "B-NP")]]
    assert corpus.fingerprint == read(CLEAN).fingerprint


def test_hash_is_a_word_in_a_column_file(read):
    assert rows(read("# # B-NP\n5 CD I-NP")) == [[("#", "#", "B-NP"), ("5", "CD", "I-NP")]]


def test_a_tab_separated_word_may_hold_a_space(read):
    assert rows(read("de repente\tADV\nveio\tV\n")) == [[("de repente", "ADV"), ("veio", "V")]]


def test_spaces_and_tabs_may_both_separate(read):
    assert rows(read("a DT\tB-NP\n" * 5)) == [[("a", "DT", "B-NP")] * 5]


def test_document_starts_are_boundaries_and_are_written_back(read):
    text = "-DOCSTART- -X- O\n\na DT O\n\nb NN O\n\n-DOCSTART- -X- O\n\nc NN O\n\n"
    corpus = read(text)
    assert (corpus.n_tokens, corpus.documents.tolist()) == (3, [0, 2, 3])
    assert render_corpus(corpus) == text
    assert render_corpus(corpus.with_columns({"4": corpus["3"]})).startswith(
        "-DOCSTART- -X- O O\n\na DT O O\n"
    )


def test_conllu_keeps_what_is_not_a_word_for_writing_back(read):
    corpus = read(CONLLU)
    assert corpus.sentences("word") == [["Vou", "a", "o", "Rio de Janeiro"], ["#"]]
    assert read_heads(corpus).tolist() == [0, 4, 4, 1, 0]
    assert render_corpus(corpus) == CONLLU
    assert render_corpus(Corpus.concat([corpus.select([0]), corpus.select([1])])) == CONLLU


def test_a_blind_conllx_file_is_a_treebank(read):
    assert list(read("1\tVou\tir\tv\tv-fin\t_\n").columns) == ["id", "word", "lemma", "pos", "xpos", "feats"]


def test_latin_1_names_the_line_and_the_option(read):
    data = "a DT\nação N\n".encode("latin-1")
    with pytest.raises(EslError, match=r"f.txt, line 2: .*encoding='latin-1'"):
        read(data)
    assert read(data, encoding="latin-1").sentences("1") == [["a", "ação"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a DT B-NP\ncat I-NP\nb NN O\n", "line 2: 2 columns where other lines have 3"),
        (CONLLU.replace("\tdet\t", "\t"), "line 6: 9 columns"),
        (CONLLU.replace("\n\n# sent", "\n# sent"), "line 10: the ID is '1', not 5. A blank line"),
        (CONLLU.replace("4\tcase", "9\tcase"), "line 5: the head '9' is out of range"),
        (CONLLU.replace("1\tobl", "2\tobl"), "line 5: the heads form a cycle"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-5], "gzip data is damaged"),
    ],
)
def test_faults_name_their_line_and_cause(read, data, message):
    with pytest.raises(EslError, match=message):
        read_heads(read(data))


words = st.sampled_from(
    [":", '"', "NA", "null", "PRP$", "a/b", "#", "é", "\u00a0", "\u2028", "\x0c", "1", "<b>", "_"]
)
tables = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.tuples(*[words] * width), min_size=1, max_size=4), min_size=1, max_size=4
    )
)


@given(tables)
def test_round_trip(sentences):
    assert rows(parse_corpus(render_corpus(Corpus.from_sentences(sentences)))) == sentences


@given(
    st.lists(st.sampled_from(["1", "2", "1-2", "\t", "\t_" * 4, " ", "\n", "\n\n", "#", "a", "-DOCSTART-"]))
)
def test_any_text_gives_a_corpus_or_a_located_error(pieces):
    try:
        corpus = parse_corpus("".join(pieces), "f.txt")
    except EslError as error:
        assert str(error).startswith("f.txt")
    else:
        assert all(len(column.codes) == corpus.n_tokens for column in corpus.columns.values())
        assert render_corpus(corpus).count("\n\n") >= len(corpus)


def test_many_distinct_words_keep_distinct_codes():
    strings = [format(number, "x") for number in range(200_000)]
    assert parse_corpus("\n".join(strings))["1"].strings() == strings


def test_folds_cover_the_corpus_and_keep_documents_whole():
    corpus = parse_corpus("".join(f"-DOCSTART-\n\n{n}a\n\n{n}b\n\n" for n in range(5)))
    folds = [corpus.split(3, fold) for fold in range(3)]
    assert Column.concat([held["1"] for _, held in folds]).strings() == corpus["1"].strings()
    assert [(len(rest), len(held)) for rest, held in folds] == [(8, 2), (6, 4), (6, 4)]


@pytest.mark.parametrize("copies", [1, 5000])
@pytest.mark.parametrize("odd", ["", " a\t", "\udcff", "two\nlines"])
def test_any_strings_are_coded_alike_in_small_and_large_numbers(odd, copies):
    column = Column.from_strings(["é", odd, "é"] * copies)
    assert (column.values, column.codes.tolist()) == (["é", odd], [0, 1, 0] * copies)
    with pytest.raises(EslError, match="must be a string"):
        Corpus.from_sentences([[("a", 1), ("b", 2)]] * copies)
