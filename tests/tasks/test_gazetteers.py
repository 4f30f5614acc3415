"""Lists, tables and Brown clusters as input columns."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import EslError, Model
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.errors import EslWarning
from esl_lab.tasks.derived import DerivedColumns
from esl_lab.tasks.gazetteers.reading import LexiconSettings, read_gazetteer

CITIES = "We O\nsaw O\nNew B-X\nYork I-X\n\nWe O\nsaw O\nold O\nfriends O\n\nLisbon B-X\nsleeps O\n\n" * 5


def gazetteer(text, **settings):
    return read_gazetteer(text, LexiconSettings(file="l.txt", **settings), "city")


def corpus_of(text):
    """Sentences are parted by `|`."""
    sentences = ["\n".join(sentence.split()) for sentence in text.split("|")]
    return parse_corpus("\n\n".join(sentences)).renamed(["word"])


def looked_up(entries, text, **settings):
    corpus = corpus_of(text)
    return " ".join(gazetteer(entries, **settings).column(corpus["word"], corpus.offsets).strings())


@pytest.mark.parametrize(
    ("text", "settings", "entries"),
    [
        ("Lisbon\n\n Porto \n", {}, {"Lisbon": "yes", "Porto": "yes"}),
        ("Lisbon\nNew  York", {}, {"Lisbon": "yes", "New York": "yes"}),
        ("New York\nLos Angeles", {"format": "list"}, {"New York": "yes", "Los Angeles": "yes"}),
        ("Lisbon city\nNew York city", {"format": "table"}, {"Lisbon": "city", "New York": "city"}),
        ("run\tverb\nrun\tnoun\nde repente\tadverb", {}, {"run": "noun|verb", "de repente": "adverb"}),
        ("0110\tLisbon\t52\n10\tran\t7", {}, {"Lisbon": "0110", "ran": "10"}),
        ('"New York"\t"city"\n"Ana"\t"name"', {}, {"New York": "city", "Ana": "name"}),
        ('"\tquote\nAna\tname', {}, {'"': "quote", "Ana": "name"}),
        ("Paris, Texas", {"format": "list"}, {"Paris, Texas": "yes"}),
        ("0110 Lisbon 52\n10 ran 7", {}, {"Lisbon": "0110", "ran": "10"}),
        ("10 Downing Street\nLisbon", {}, {"10 Downing Street": "yes", "Lisbon": "yes"}),
    ],
)
def test_the_kinds_of_file(text, settings, entries):
    assert gazetteer(text, **settings).entries == entries


@pytest.mark.parametrize(
    "text",
    [
        "New York\nLos Angeles",
        "Lisbon city\nPorto city",
        "a b c\nb c\nc\nd c\ne c",
        "a b\nc d\ne f\ng h\ni j\nk",
    ],
)
def test_a_file_that_could_be_a_list_or_a_table_must_say_which(text):
    with pytest.raises(EslError, match=r"l\.txt, line 1: .*could be one phrase.*lexicons\.city\.format"):
        gazetteer(text)


@pytest.mark.parametrize("text", ["Lisbon,city\nAna,name", "Lisbon;city\nNew York;city", "0110,Lisbon,52"])
def test_a_table_with_commas_is_not_taken_for_a_list(text):
    with pytest.raises(EslError, match=r"l\.txt, line 1: .*Save a table with tabs"):
        gazetteer(text)


@pytest.mark.parametrize("text", ["a\tb\nc", "a\tb\nc\td\te", "01 a 5\nb", "a\n" + "b " * 600])
def test_a_faulty_line_is_located(text):
    with pytest.raises(EslError, match=r"l\.txt, line 2: "):
        gazetteer(text)


@given(st.text('01aA-," \t\n', max_size=20), st.sampled_from([None, "list", "table"]))
def test_any_file_gives_entries_or_a_located_error(text, layout):
    try:
        assert len(looked_up(text, "a - A 1", format=layout).split(" ")) >= 4
    except EslError as error:
        assert str(error).startswith("l.txt")


@pytest.mark.parametrize(
    ("entries", "text", "column"),
    [
        ("York\nNew York\nNew York City", "New York City New York York", "B I E B E yes"),
        ("York\nNew York\nNew York City Hall", "New York City", "B E _"),
        ("York\nNew York", "New | York", "_ yes"),
        ("a b\nb c\nc", "a b c", "B E yes"),
        ("Coca-Cola\nSt. John's", "Coca - Cola Coca-Cola St. John 's", "B I E yes B I E"),
        ("into\nx", "in to", "_ _"),
        ("MARY\nNEW YORK", "Mary mary MARY New York", "yes yes yes B E"),
        ("mary\nnew york", "Mary mary MARY New York", "yes yes yes B E"),
        ("Mary\nUS\nNew York", "Mary mary MARY us US new york NEW YORK", "yes _ yes _ yes _ _ B E"),
        ("Jose\u0301", "Jos\u00e9", "yes"),
        ("İSTANBUL\nİZMİR\nANKARA", "İSTANBUL İZMİR İzmir Ankara", "yes yes yes yes"),
        ("İzmir\nKuzey İzmir Limanı".lower(), "İzmir izmir Kuzey İzmir Limanı", "yes yes B I E"),
        ("01 e-mail 5", "e - mail E-mail", "_ _ _ 01"),
    ],
)
def test_matching(entries, text, column):
    assert looked_up(entries, text).replace("-yes", "") == column


def test_the_user_may_say_how_case_counts():
    assert looked_up("US\nWHO", "us US", ignore_case=False) == "_ yes"
    assert looked_up("Mary\nJohn", "mary", ignore_case=True) == "yes"


PHRASES = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=6)


@given(PHRASES, PHRASES)
def test_matching_agrees_with_trying_every_entry_at_every_token(entries, sentences):
    expected = []
    for words in sentences:
        while words:
            length = max((len(entry) for entry in entries if words[: len(entry)] == entry), default=0)
            if length > 1:
                expected += ["B-yes", *["I-yes"] * (length - 2), "E-yes"]
            else:
                expected.append("yes" if length else "_")
            words = words[max(length, 1) :]
    file, text = "\n".join(map(" ".join, entries)), "|".join(map(" ".join, sentences))
    assert looked_up(file, text, format="list").split() == expected


def test_a_model_of_version_1_still_matches_single_tokens_only():
    state = {"word": "word", "lexicons": [["kind", [["de repente", "adverb"], ["Ana", "name"]]]], "cuts": []}
    added = DerivedColumns.from_state(state).added_to(corpus_of("de repente Ana ANA"))
    assert added["kind"].strings() == ["_", "_", "name", "_"]


def test_a_list_covers_unseen_names_and_travels_in_the_model(esl, tmp_path):
    (tmp_path / "cities").write_text("LISBON\nNEW YORK\nRIO DE JANEIRO\nLOS ANGELES\n")
    (tmp_path / "train").write_text(CITIES)
    options = ("--set", f"lexicons.city.file={tmp_path / 'cities'}", "--set", "basic_features.city=0")
    trained = esl("train", "chunk", tmp_path / "train", "-o", tmp_path / "m", *options, "--no-track")
    assert "2 of 4 entries occur, and cover 30.0% of tokens and 100.0% of those in spans" in trained.err
    (tmp_path / "cities").unlink()
    model = Model.load(tmp_path / "m")
    predicted = model.predict(parse_corpus("to\nLos\nAngeles"))
    assert render_corpus(predicted) == "to O\nLos B-X\nAngeles I-X\n\n"
    coverage = model.coverage([["Rio", "de", "Janeiro", "sleeps"]])["city"]
    assert (coverage.n_found, coverage.tokens, coverage.span_tokens) == (1, 75, None)


def test_a_list_that_never_matches_is_reported(tmp_path):
    (tmp_path / "cities").write_text("Porto\n")
    model = Model("chunk", features="basic", lexicons={"city": {"file": str(tmp_path / "cities")}})
    with pytest.warns(EslWarning, match=re.escape("cities occurs in the training data")):
        model.fit(parse_corpus(CITIES))


def test_a_cluster_may_be_cut_at_any_length(tmp_path):
    stem = "0" * 11
    lines = [f"{stem}00 Lisbon 5", f"{stem}01 Porto 5", f"{stem}10 sleeps 5", f"{stem}11 wakes 5"]
    (tmp_path / "paths").write_text("\n".join(lines))
    settings = {"lexicons": {"bits": {"file": str(tmp_path / "paths")}}, "features": "basic"}
    model = Model("pos", basic_features={"bits.prefix12": 0}, **settings)
    model.fit(parse_corpus("Lisbon N\n\nsleeps V\n\n" * 5)).save(tmp_path / "m")
    assert Model.load(tmp_path / "m").tag([["Porto"], ["wakes"]]) == [["N"], ["V"]]
