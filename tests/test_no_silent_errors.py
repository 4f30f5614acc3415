"""Ways in which an answer could leak into a prediction, or a score be for something else."""

import os

import numpy as np
import pandas as pd
import pytest

from esl_lab import Corpus, EslError, Model, evaluate
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.files import atomic_write
from esl_lab.lab.pyfunc import LoggedModel
from esl_lab.streaming import predict_stream
from tests.tasks.parsing.test_parse import PLAIN


def test_a_linked_model_never_reads_the_final_answer():
    labels = np.random.default_rng(0).choice(["B-X", "O"], 200)
    train = Corpus.from_sentences([[("w", "T", label, label)] for label in labels.tolist()])
    model = Model("chunk", predicted={"col3": {"task": "chunk"}}, jackknife=2).fit(train)
    assert model.links[0].settings.inputs == ["word", "pos"]
    assert model.score(train) < 75
    assert len(model.tag([[("w", "T")]])[0]) == 1


def test_relations_in_plain_columns_never_pass_for_inputs():
    train = parse_corpus("a X 2 dep\nb X 0 root\n\na X 0 root\nb X 1 dep\n\n" * 10)
    with pytest.raises(EslError, match="columns need names"):
        Model("parse", target=3).fit(train)
    for columns in ("word,pos,head,DEPREL", "word,pos,head,label"):
        assert Model("parse", columns=columns).fit(train).settings.inputs == ["word", "pos"]


def test_no_morphology_is_an_answer_too():
    corpus = parse_corpus(PLAIN * 10)
    assert Model("pos", target="feats").fit(corpus).predict(corpus).sentences("feats")[0] == [
        "S",
        "F|S",
        "S",
        "_",
    ]


@pytest.fixture(scope="module")
def tagger():
    return Model("pos").fit(parse_corpus("the D\ncafé N\n\n" * 10))


def test_confidences_are_not_scored_as_tags(tagger):
    gold = parse_corpus("the D\ncafé N")
    assert (
        evaluate("pos", gold, parse_corpus(render_corpus(tagger.predict(gold, confidence=True)))).score == 100
    )


def test_an_untouched_column_is_not_scored_in_the_place_of_the_predicted_one():
    gold, predicted = parse_corpus("a DT B-NP\nb NN I-NP"), parse_corpus("a DT B-NP\nb VB I-NP")
    with pytest.raises(EslError, match="target=2"):
        evaluate("pos", gold, predicted)
    assert evaluate("pos", gold, predicted, target=2).score == 50


def test_a_model_checks_the_predictions_that_it_is_given(tagger):
    assert tagger.evaluate(parse_corpus("the D\ncafé N"), parse_corpus("the N\ncafe\u0301 N")).score == 50
    with pytest.raises(EslError, match="tokens differ"):
        tagger.evaluate(parse_corpus("the D"), parse_corpus("a D"))


def test_latin_1_from_prediction_to_score(esl, tagger, tmp_path):
    tagger.save(tmp_path / "m")
    (tmp_path / "gold").write_text("café N\n", encoding="latin-1")
    (tmp_path / "out").write_text(
        esl("predict", tmp_path / "m", tmp_path / "gold", "--encoding", "latin-1").out, "utf-8"
    )
    arguments = ("evaluate", "pos", tmp_path / "gold", tmp_path / "out", "--encoding", "latin-1", "--json")
    assert "--predicted-encoding utf-8" in esl(*arguments).err
    assert esl(*arguments, "--predicted-encoding", "utf-8").json["score"] == 100


def test_the_word_is_spelt_out_wherever_it_stands_among_the_inputs():
    model = Model("chunk", inputs="pos,word").fit(parse_corpus("the DT B-NP\nran VB O\n\n" * 5))
    assert ("word.suffix3", 0) in model.task.window


@pytest.fixture(scope="module")
def bioes():
    return Model("chunk").fit(parse_corpus("the DT B-NP\ncat NN E-NP\nhas VB B-VP\nrun VB E-VP\n\n" * 10))


def test_continuing_keeps_the_scheme_that_the_new_data_fits(bioes):
    continued = bioes.continued().fit(parse_corpus(". . O"))
    assert continued.tag([[("the", "DT"), ("cat", "NN")]]) == [["B-NP", "E-NP"]]


def test_known_tags_that_contradict_each_other_are_refused(bioes):
    with pytest.raises(EslError, match="no legal sequence"):
        bioes.predict(parse_corpus("the DT B-NP\ncat NN _\nrun VB E-VP"), known=True)


def test_a_parser_refuses_a_treebank_without_the_tags_that_it_reads():
    with pytest.raises(EslError, match="all '_'"):
        Model("parse").fit(parse_corpus(PLAIN * 5)).predict(parse_corpus("1\tcat" + "\t_" * 8))


def test_a_no_break_space_stays_inside_its_token(tagger):
    assert "".join(predict_stream(tagger, ["10\u00a0000"], lines=True)).count("\t") == 1


def test_links_are_written_through_and_special_files_are_left_alone(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic_write(tmp_path / "link") as file:
        file.write(b"x")
    assert (tmp_path / "real").read_bytes() == b"x"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(EslError, match="not a regular file"), atomic_write(tmp_path / "pipe"):
        pass


def numbered(rows, first=1):
    return "".join(f"{number}\t{row}\n" for number, row in enumerate(rows, first)) + "\n"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("n_more", range(5))
@pytest.mark.parametrize("task", ["pos", "chunk"])
def test_token_numbers_never_pass_for_words_nor_another_column_for_the_answer(task, n_more, first):
    def text(words, answers=True):
        rows = [word + "\tx" * n_more + f"\tB-{word.upper()}" * answers for word in words]
        return numbered(rows, first)

    train, settings = parse_corpus((text("ab") + text("ba")) * 10), {}
    if (task, n_more, first) == ("pos", 3, 1):
        with pytest.raises(EslError, match="target=6 for the last"):
            Model(task).fit(train)
        settings = {"target": 6}
    model, gold = Model(task, **settings).fit(train), text("bba")
    for given in (gold, text("bba", answers=False)):
        assert render_corpus(model.predict(parse_corpus(given))) == gold
    assert model.tag([[(word, *"x" * (len(model.settings.inputs) - 1)) for word in "ba"]]) == [["B-B", "B-A"]]
    assert evaluate(task, parse_corpus(gold), parse_corpus(gold), **settings).score == 100
    with pytest.raises(EslError, match="the tokens differ"):
        evaluate(task, parse_corpus(gold), parse_corpus(text("aba")), **settings)


def test_a_logged_model_bins_the_numbers_of_a_table():
    train = Corpus.from_sentences([[("x", str(n), "high" if n > 50 else "low")] for n in range(0, 100, 2)])
    model = Model("pos", columns="word,size,pos", inputs="word,size", numeric="size").fit(train)
    table = pd.DataFrame({"sentence": [0, 1], "word": "x", "size": [3, 97]})
    assert LoggedModel(model).predict(table)["pos"].tolist() == ["low", "high"]
