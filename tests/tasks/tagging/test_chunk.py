import re

import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model, evaluate, read_corpus
from esl_lab.corpus.formats import parse_corpus, render_corpus

TRAIN = "the DT B-X\ncat NN I-X\n\nhas VB B-Y\nrun VBN I-Y\n. . O\n\n" * 5
KINDS = ["basic", "manual", "efg", "kernel", {"kind": "kernel", "solver": "dual"}]


@pytest.fixture(scope="module")
def model():
    return Model("chunk").fit(parse_corpus(TRAIN))


@pytest.mark.parametrize("features", KINDS)
def test_every_generator_learns_and_survives_saving(features, tmp_path):
    corpus = parse_corpus(TRAIN)
    Model("chunk", features=features).fit(corpus).save(tmp_path / "m")
    assert render_corpus(Model.load(tmp_path / "m").predict(corpus)) == TRAIN


@pytest.mark.parametrize("tags", ["I-X I-X I-Y I-Y", "B-X E-X B-Y E-Y", "B-X L-X B-Y L-Y"])
def test_predictions_come_back_in_the_users_scheme(tags):
    first, second, third, fourth = tags.split()
    text = f"the DT {first}\ncat NN {second}\n\nhas VB {third}\nrun VBN {fourth}\n. . O\n\n" * 5
    assert render_corpus(Model("chunk").fit(parse_corpus(text)).predict(parse_corpus(text))) == text


@pytest.mark.parametrize("scheme", ["iob2", "bioes"])
def test_an_illegal_pair_is_never_predicted(scheme):
    trained = Model("chunk", scheme=scheme).fit(parse_corpus(TRAIN))
    (tags,) = trained.tag([[("the", "DT"), ("run", "VBN")]])
    assert tags[0][0] != "I" and (tags[1][0] != "I" or tags[0][2:] == tags[1][2:])


def test_input_without_answers_gains_a_column(model):
    assert render_corpus(model.predict(parse_corpus("the DT\ncat NN"))) == "the DT B-X\ncat NN I-X\n\n"
    assert render_corpus(model.predict(parse_corpus("the DT"))) == "the DT B-X\n\n"
    assert render_corpus(model.predict(parse_corpus(""))) == ""


def test_empty_and_very_long_sentences(model):
    sentence = [("the", "DT"), ("cat", "NN")]
    empty, long = model.tag([[], sentence * 5000])
    assert (empty, len(long), long[:2]) == ([], 10_000, ["B-X", "I-X"])


def test_a_missing_input_column_is_named(model):
    with pytest.raises(EslError, match="has 1 column, but the model reads word, pos"):
        model.tag([["the", "cat"]])


def test_an_unseen_gold_tag_is_scored_as_wrong(model):
    assert model.score(parse_corpus("the DT B-NEW\ncat NN I-NEW")) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tokens"),
        ("the\ncat\n", "has no answers"),
        ("the DT\ncat NN\n", "line 1: 'DT' is not a span tag.*use the pos task"),
        ("the O\ncat O\n", "1 different answer"),
    ],
)
def test_unusable_training_files_are_refused(text, message):
    with pytest.raises(EslError, match=message):
        Model("chunk").fit(parse_corpus(text))


def test_template_files_name_the_features(tmp_path):
    (tmp_path / "crfpp").write_text("U00:%x[-3,0]\nU01:%x[0,0]/%x[1,1]\nB\n")
    features = {"kind": "manual", "templates": str(tmp_path / "crfpp"), "singles": False}
    trained = Model("chunk", features=features).fit(parse_corpus(TRAIN))
    assert list(map(str, trained.templates["tokens"])) == ["word[-3]", "word[0] pos[1]"]


@pytest.mark.parametrize(
    ("line", "message"),
    [("U00:%x[0,2]", "'chunk' is not one of the input"), ("wrod[0]", "Did you mean 'word'")],
)
def test_a_template_cannot_read_the_answer_or_a_misspelt_column(line, message):
    with pytest.raises(EslError, match=f"line 1: .*{message}"):
        Model("chunk", features={"kind": "manual", "templates": [line]}).fit(parse_corpus(TRAIN))


def test_the_built_in_templates_are_the_usual_nineteen():
    window = {"word": "-2..2", "pos": "-2..2"}
    assert (
        len(
            Model("chunk", features="manual", basic_features=window)
            .fit(parse_corpus(TRAIN))
            .templates["tokens"]
        )
        == 19
    )


def test_ill_formed_predictions_are_read_as_conlleval_reads_them():
    both = parse_corpus("a B-NP I-NP\nb I-NP I-NP")
    assert (evaluate("chunk", both).score, evaluate("chunk", both, strict=True).score) == (100, 0)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a O\nc O", "g, line 2 has 'b', and p, line 2 has 'c'"),
        ("a O\n\nb O", "a sentence starts at p, line 3, but not at g, line 2"),
        ("a O", "p ends early"),
    ],
)
def test_differing_tokens_are_named(predicted, message):
    with pytest.raises(EslError, match=message):
        evaluate("chunk", parse_corpus("a O\nb O", "g"), parse_corpus(predicted, "p"))


def test_the_official_scorers_own_case(mirror):
    folder = mirror("conlleval-case")
    details = evaluate("chunk", read_corpus(folder / "output.txt")).details
    counts, overall, *by_type = (folder / "result.txt").read_text().strip().splitlines()
    assert re.findall(r"\d+", counts)[1:] == [str(details[name]) for name in ("gold", "predicted", "correct")]
    assert f"{details['accuracy']:.2f}" in overall
    for line, figures in zip([overall, *by_type], [details, *details["types"].values()], strict=True):
        assert re.findall(r"\d+\.\d\d", line)[-3:] == [
            f"{figures[name]:.2f}" for name in ("precision", "recall", "f1")
        ]


@pytest.mark.slow
def test_conll2000(mirror):
    train, dev = read_corpus(mirror("conll2000") / "train.txt.gz").split(10, 9)
    assert Model("chunk").fit(train).score(dev) > 94.8


def test_decomposed_accents_are_the_same_word():
    train = Corpus.from_sentences([[("ação", "B-X")], [("acao", "O")], [("b", "O")]] * 5)
    assert Model("chunk").fit(train).tag([["ac\u0327a\u0303o"]]) == [["B-X"]]


@pytest.mark.parametrize("sharing", [0, 0.5])
def test_shared_updates_are_those_of_each_boundary_added_up(sharing):
    """Each word's weights are whole numbers of updates, spread over its type's tags."""
    learner = {"epochs": 3, "dropout": 0, "average": False}
    model = Model("chunk", features="basic", basic_features={"word": 0}, sharing=sharing, learner=learner)
    task = model.fit(parse_corpus(TRAIN)).task
    stored = task.generators["tokens"].scorer.to_arrays()
    weights = np.zeros((len(stored["features"]), len(task.tags)))
    weights[stored["owners"], stored["labels"]] = stored["weights"]

    def share(a, b):
        return (a[2:] == b[2:]) * sharing ** sum((a[0] in ends) != (b[0] in ends) for ends in ("BS", "ES"))

    updates = np.linalg.solve([[share(a, b) for a in task.tags] for b in task.tags], weights.T)
    np.testing.assert_allclose(updates, updates.round(), atol=1e-4)
    np.testing.assert_allclose(updates.sum(axis=0), 0, atol=1e-4)
    assert (weights != weights.round()).any() == bool(sharing)


def test_dropout_follows_the_seed_and_ends_with_training():
    corpus = parse_corpus(TRAIN)

    def confidences(seed, dropout):
        model = Model("chunk", seed=seed, learner={"dropout": dropout, "shuffle": False}).fit(corpus, corpus)
        leads = model.confidences(corpus).tolist()
        assert leads == pytest.approx(Model.from_state(model.to_state()).confidences(corpus), abs=1e-3)
        return leads

    assert confidences(0, 0.3) == confidences(0, 0.3) != confidences(1, 0.3)
    assert confidences(0, 0) == confidences(1, 0)
