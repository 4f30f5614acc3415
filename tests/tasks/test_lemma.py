"""The lemmatiser, on made-up languages whose test words are all unseen."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from esl_lab import Corpus, EslError, Model, evaluate
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.lab.analysis import explain
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.tasks.lemma.rules import bare, edited, edits_between


def inflected(n_sentences, seed):
    """It has suffixes, a circumfix, a prefix, names, and an ending that only the word before can settle."""
    random = np.random.default_rng(seed)

    def stem():
        return "".join(random.choice(list("bdfklmpr")) + random.choice(list("aiou")) for _ in range(3))

    sentences = []
    for _ in range(n_sentences):
        first, noun, verb, participle, adjective, name = (stem() for _ in range(6))
        phrases = [
            [("the", "the"), (noun + "s", noun)],
            [("she", "she"), (verb + "s", verb + "en")],
            [("has", "have"), (f"ge{participle}t", participle + "en")],
            [(f"nej{adjective}ší", adjective + "ý")],
            [(name.capitalize(), name.capitalize())],
        ]
        rest = [token for number in random.permutation(5) for token in phrases[number]]
        sentences.append([(first.capitalize() + "ssa", first), *rest])
    return Corpus.from_sentences(sentences)


TRAIN, DEV = inflected(150, 0), inflected(30, 1)


@pytest.fixture(scope="module")
def model():
    return Model("lemma").fit(TRAIN)


@given(st.text("abİß#", min_size=1, max_size=8), st.text("abİß#", min_size=1, max_size=8))
def test_the_edits_between_two_words_lead_from_one_to_the_other(word, lemma):
    assert edited(bare(word), *edits_between(bare(word), bare(lemma))) == bare(lemma)


@pytest.mark.parametrize(
    ("word", "lemma", "edits"),
    [
        ("Gemacht", "machen", "-ge -t+en"),
        ("Häuser", "Haus", "none -äuser+aus"),
        ("İzmirde", "İzmir", "none -de"),
        ("kirjakaupan", "kirja#kauppa", "none -an+pa"),
        ("الكتاب", "كِتَاب", "-ال none"),
    ],
)
def test_edits(word, lemma, edits):
    assert " ".join(map(str, edits_between(bare(word), bare(lemma)))) == edits


@pytest.mark.parametrize("learner", ["perceptron", "mira"])
@pytest.mark.parametrize("features", ["efg", "manual", "kernel"])
def test_unseen_words_get_their_lemmas(features, learner):
    details = Model("lemma", features=features, learner={"kind": learner}).fit(TRAIN).evaluate(DEV).details
    assert details["unknown_words"] >= 170 and details["unknown_accuracy"] > 97


def test_an_unseen_form_gets_the_spelling_of_its_known_lemma():
    rows = [("iPhone", "iPhone"), ("kirjakauppa", "kirja#kauppa"), ("cats", "cat"), ("dogs", "dog")]
    for stem in ("tree", "car", "hat", "pen", "cup", "box", "map", "bed"):
        rows = [(stem, stem), *rows, (stem + "s", stem)]
    model = Model("lemma").fit([[row] for row in rows])
    assert model.tag([["iphones"], ["kirjakauppas"]]) == [["iPhone"], ["kirja#kauppa"]]


def test_a_new_compound_is_marked_as_those_in_training_were():
    parts = [lemma for (lemma, *_) in TRAIN.sentences("2")[:40]]
    pairs = [
        (parts[first], parts[last]) for first, last in np.random.default_rng(0).integers(40, size=(200, 2))
    ]
    rows = [[(first + last + "n", f"{first}#{last}"), (last, last)] for first, last in pairs]
    assert Model("lemma").fit(rows).tag([["uusi" + parts[3] + "n"]]) == [["uusi#" + parts[3]]]


def test_a_new_chain_of_suffixes_leaves_a_known_stem():
    random, stems = np.random.default_rng(0), [lemma for (lemma, *_) in TRAIN.sentences("2")[:30]]
    suffixes = ["ler", "im", "de", "ki", "den", "se", "miş", "iz"]
    rows = [
        [(stem + "".join(random.choice(suffixes, 4)), stem)] for stem in random.choice(stems, 330).tolist()
    ]
    assert Model("lemma").fit(rows[:300]).score(rows[300:]) > 95


def test_a_hash_sign_in_a_word_is_no_joint(model):
    assert model.tag([["the", "x.org/q#7"]]) == [["the", "x.org/q#7"]]


def test_a_saved_model_predicts_the_same_in_any_normal_form(model, tmp_path):
    model.save(tmp_path / "m")
    words = DEV.sentences("1")
    decomposed = [[unicodedata.normalize("NFD", word) for word in sentence] for sentence in words]
    assert Model.load(tmp_path / "m").tag(decomposed) == model.tag(words)


@given(st.lists(st.lists(st.text("sgetİA_#ß", min_size=1, max_size=5), max_size=3), min_size=1, max_size=3))
def test_any_word_gets_a_lemma(model, sentences):
    lemmas = model.tag([["the"], *sentences])[1:]
    assert list(map(len, lemmas)) == list(map(len, sentences)) and all(map(all, lemmas))


def test_explanations_agree_with_predictions_and_confidences(model):
    explanations, lemmas, leads = explain(model, DEV, 3), model.tag(DEV)[3], model.confidences(DEV)
    assert len(explanations) >= 5
    for one in explanations:
        assert one.chosen == lemmas[one.token] != one.rival
        assert one.lead == pytest.approx(leads[DEV.offsets[3] + one.token], abs=1e-2)


@pytest.mark.parametrize("text", ["went go\n\n", "went go\ncats cat\n\n" * 20])
def test_a_corpus_that_leaves_nothing_to_rank(text):
    assert Model("lemma").fit(parse_corpus(text)).tag([["went", "home"]]) == [["go", "home"]]


def test_missing_lemmas_are_neither_learned_nor_scored():
    gold = parse_corpus("cats cat\ndogs _\n_ _\n\n")
    assert Model("lemma").fit(parse_corpus("cats cat\nhats hat\npens pen\ncups cup\ndogs _\n\n")).tag(
        [["dogs"]]
    ) == [["dog"]]
    assert evaluate("lemma", gold, [["cats", "dog", "_"]]).score == 50
    with pytest.raises(EslError, match="has no answers"):
        Model("lemma").fit(parse_corpus("cats _\ndogs _\n\n"))


def test_tags_are_not_taken_for_lemmas():
    with_tags = parse_corpus(
        render_corpus(TRAIN).replace("\n\n", "\0").replace("\n", "\tX\n").replace("\0", "\tY\n\n")
    )
    with pytest.raises(EslError, match="seem to be no lemmas"):
        Model("lemma").fit(with_tags)
    assert Model("lemma", target=2).fit(with_tags).tag([["has"]]) == [["have"]]


def test_it_feeds_a_parser_that_reads_only_words():
    train, dev = probe_corpora("treebank")
    small = {"order": 1, "pruner": None, "labeller": None, "features": "basic", "jackknife": 2}
    parser = Model("parse", predicted={"lemma": {}}, **small).fit(train)
    assert parser.settings.given_inputs == ["word"]
    assert parser.link_accuracies(dev)["lemma_accuracy"] > 95
    assert parser.predict(dev.sentences("word"))["lemma"].equals(parser.predict(dev)["lemma"]).all()
