import numpy as np
import pytest

from esl_lab import Corpus, EslError, Model, read_corpus
from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.table import Column
from esl_lab.tasks.tagging.dictionary import TagDictionary

TAGS = [":", '"', "NA", "null", "PRP$", "ADV-KS", "a/b"]


def conllu(words_and_tags):
    lines = [
        f"{n}\t{w}\t{t}\t{t}\tx{t}\tF={t}\t0\troot\t_\t_\n"
        for n, (w, t) in enumerate(words_and_tags, start=1)
    ]
    return "".join(lines) + "\n"


@pytest.mark.parametrize("features", ["basic", "manual", "efg", "kernel"])
def test_tags_are_opaque_strings(features, tmp_path):
    Model("pos", features=features).fit(Corpus.from_sentences([[(tag, tag) for tag in TAGS]] * 20)).save(
        tmp_path / "m"
    )
    assert Model.load(tmp_path / "m").tag([TAGS]) == [TAGS]


@pytest.mark.parametrize(
    ("target", "column", "tags"), [(None, "pos", ["D", "N"]), ("XPOS", "xpos", ["xD", "xN"])]
)
def test_a_treebanks_other_columns_do_not_give_the_tag_away(target, column, tags):
    model = Model("pos", target=target).fit(parse_corpus(conllu([("the", "D"), ("cat", "N")]) * 10))
    assert model.settings.inputs == ["word"]
    assert model.predict(parse_corpus(conllu([("the", "N"), ("cat", "D")]))).sentences(column) == [tags]


def test_a_middle_column_can_be_the_target():
    model = Model("pos", target=2).fit(parse_corpus("the DT B-NP\ncat NN I-NP\n\n" * 10))
    assert model.tag([["the", "cat"]]) == [["DT", "NN"]]


def test_a_treebank_without_tags_is_refused():
    with pytest.raises(EslError, match="has no answers"):
        Model("pos").fit(parse_corpus(conllu([("the", "_")])))


def test_unknown_words_are_scored_apart():
    model = Model("pos").fit(parse_corpus("the D\ncat N\n\n" * 10))
    evaluation = model.evaluate(parse_corpus("the D\nbat N\n\nthe D\nrat NEW"))
    assert evaluation.score == 75
    assert evaluation.details == {"unknown_words": 2, "unknown_accuracy": 50}


def test_a_training_word_never_sees_its_own_tag_in_the_dictionary():
    words = Column.from_strings(["run"] * 14 + ["Run"] * 5 + ["once"])
    dictionary, held_out = TagDictionary.learn(words, np.array([1] * 14 + [0] * 6), ["N", "V"])
    assert dictionary.describe(Column.from_strings(["RUN", "once", "new"])).strings() == [
        "V|N",
        "N",
        "<unknown>",
    ]
    assert held_out.strings() == ["V|N"] * 19 + ["<unknown>"]


def test_six_hundred_tags_stay_small():
    sentences = [[(f"w{n}", f"t{n % 600}") for n in range(start, start + 10)] for start in range(0, 6000, 10)]
    corpus = Corpus.from_sentences(sentences)
    model = Model("pos", features="basic", basic_features={"word": 0}, learner={"margin": 10}).fit(corpus)
    scorer = model.task.generators["tokens"].scorer
    assert model.score(corpus) > 99
    assert scorer.store.n_floats < 60 * scorer.n_active


def test_ud_english(mirror):
    train, dev = (
        read_corpus(mirror("ud_english_ewt") / f"en_ewt-ud-{part}.conllu.gz") for part in ("train", "dev")
    )
    assert Model("pos", learner={"epochs": 3}).fit(train).score(dev) > 94.5
