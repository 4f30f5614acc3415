"""Models with a dense block, on data whose answers only the vectors give away."""

import re

import numpy as np
import pytest

from esl_lab import EslError, Model
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.crfpp import crfpp_templates
from esl_lab.errors import SettingsError
from esl_lab.estimators import TableClassifier
from esl_lab.lab.analysis import explain

N_CLASSES, N_WORDS = 3, 600
BASIC = {"features": "basic", "learner": {"epochs": 5}}


class Language:
    """Each word has a hidden class, near whose centre its vector lies. No held-out word is in training."""

    def __init__(self, folder):
        self.random = np.random.default_rng(0)
        spellings = self.random.choice(list("abcdefghijklmnopqrstuvwxyz"), (N_CLASSES, N_WORDS, 8))
        self.words = [["".join(letters) for letters in own] for own in spellings]
        self.file = folder / "vectors.txt"
        with self.file.open("w") as file:
            for centre, words in zip(3 * np.eye(N_CLASSES, 6), self.words, strict=True):
                for word in words:
                    print(word, *np.round(centre + self.random.normal(0, 0.3, 6), 2), file=file)

    def corpora(self, annotate, header=""):
        """`annotate` gives the lines of one sentence, or document, from its words and their classes."""
        found = []
        for first, last, size in [(0, 500, 120), (500, N_WORDS, 40)]:
            blocks = []
            for _ in range(size):
                classes = self.random.permutation([0, 1, 2, *self.random.choice([0, 2], 3)]).tolist()
                words = [self.words[kind][self.random.integers(first, last)] for kind in classes]
                blocks.append("\n".join(annotate(words, classes)))
            found.append(parse_corpus(header + "\n\n".join(blocks)))
        return found


def tags(words, classes):
    return [f"{word} {'ABC'[kind]}" for word, kind in zip(words, classes, strict=True)]


def chunks(words, classes):
    return [f"{word} {['B-NP', 'B-VP', 'O'][kind]}" for word, kind in zip(words, classes, strict=True)]


def clauses(words, classes):
    return [f"{word} X O {'(S*S)' if kind == 1 else '*'}" for word, kind in zip(words, classes, strict=True)]


def trees(words, classes):
    """The one word of class 1 heads the others, whose relations follow from their own classes."""
    root = classes.index(1) + 1
    return [
        f"{n}\t{word}\t_\tX\t_\t_\t{0 if kind == 1 else root}\t{['obj', 'root', 'nmod'][kind]}\t_\t_"
        for n, (word, kind) in enumerate(zip(words, classes, strict=True), start=1)
    ]


def documents(words, classes):
    """Words of one class are mentions of one entity."""
    return ["-DOCSTART-\n"] + [f"{word} ({kind})\n" for word, kind in zip(words, classes, strict=True)]


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    return Language(tmp_path_factory.mktemp("vectors"))


@pytest.mark.parametrize(
    ("task", "annotate", "settings"),
    [
        ("pos", tags, {}),
        ("pos", tags, {"features": "none"}),
        ("pos", tags, {"features": "efg"}),
        ("pos", tags, {"features": "kernel"}),
        ("pos", tags, {"features": {"kind": "kernel", "solver": "dual"}, "learner": {"dropout": 0}}),
        ("pos", tags, {"learner": {"kind": "mira"}}),
        ("chunk", chunks, {"features": "manual", "learner": {"kind": "crf"}}),
        ("chunk", chunks, {"method": "greedy"}),
        ("chunk", chunks, {"method": "filter_rank"}),
        ("clause", clauses, {}),
        ("clause", clauses, {"learner": {"feedback": "svm", "dropout": 0}}),
        ("parse", trees, {"inputs": "word,pos", "labeller": BASIC}),
        ("parse", trees, {"inputs": "word,pos", "labeller": None, "learner": {"kind": "crf"}}),
        ("coref", documents, {"mentions": "gold"}),
    ],
)
@pytest.mark.slow
def test_vectors_teach_about_unseen_words_and_travel_in_the_model(
    language, tmp_path, task, annotate, settings
):
    train, dev = language.corpora(annotate, "#columns word coref\n" if task == "coref" else "")
    settings = BASIC | settings
    model = Model(task, vectors=str(language.file), **settings).fit(train)
    assert model.score(dev) > 95
    assert Model(task, **settings).fit(train).score(dev) < 80
    model.save(tmp_path / "m")
    assert render_corpus(Model.load(tmp_path / "m").predict(dev)) == render_corpus(model.predict(dev))


@pytest.mark.slow
def test_the_labeller_reads_vectors_too(language):
    train, dev = language.corpora(trees)
    model = Model("parse", vectors=str(language.file), inputs="word,pos", labeller=BASIC, **BASIC).fit(train)
    assert model.evaluate(dev).details["las"] > 95


@pytest.fixture(scope="module")
def tagger(language):
    train, dev = language.corpora(tags)
    return Model("pos", vectors=str(language.file), dense={"window": 0}, **BASIC).fit(train), train, dev


def test_an_explanation_gives_the_vectors_share(tagger):
    model, _, dev = tagger
    explanations = explain(model, dev, 1)
    leads = model.confidences(dev.select([1]))
    assert [one.lead for one in explanations] == pytest.approx(leads, rel=1e-3)
    assert all(one.dense_lead > one.lead / 2 and "(vectors +" in repr(one) for one in explanations)


def test_training_continues_with_the_dense_weights(tagger):
    model, train, dev = tagger
    assert model.continued(learner={"epochs": 1}).fit(train.select([0])).score(dev) > 95


def test_the_template_file_trains_the_same_model_again(tagger, tmp_path):
    model, train, dev = tagger
    (tmp_path / "t.txt").write_text(model.template_file())
    again = Model("pos", features={"templates": str(tmp_path / "t.txt")}).fit(train)
    assert again.confidences(dev) == pytest.approx(model.confidences(dev))
    assert "dense block" in crfpp_templates(model)


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("quote", {"vectors": "v.txt"}, "only pos, chunk, clause, parse and coref"),
        ("pos", {"dense": {"weight": 3}}, "it needs an encoder"),
        ("pos", {"vectors": "v.txt", "dense": None}, "need a dense block"),
    ],
)
def test_settings_that_cannot_work_are_refused(task, settings, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        Model(task, **settings)


def test_a_classifier_finds_an_oblique_boundary_from_values_and_not_from_bins():
    points = np.random.default_rng(0).normal(size=(700, 20)) * 100
    is_above = points.sum(axis=1) > 150

    def accuracy(numbers):
        fitted = TableClassifier("basic", numbers=numbers).fit(points[:400], is_above[:400])
        return fitted.score(points[400:], is_above[400:])

    assert accuracy("values") > 0.93
    assert accuracy("bins") < 0.85 < accuracy("both")
    with pytest.raises(EslError, match="numbers must be one of"):
        accuracy("floats")


@pytest.mark.parametrize("column", [0, 1])
def test_a_missing_number_is_a_value_of_its_own_in_any_column(column):
    points = np.random.default_rng(0).normal(size=(200, 2))
    points[::2, column] = np.nan
    is_missing = np.isnan(points[:, column])
    assert TableClassifier(numbers="values").fit(points, is_missing).score(points, is_missing) == 1


def test_turning_the_vectors_off_takes_their_dense_block_too():
    assert Model("chunk", vectors=None, dense={"weight": 60}).settings == Model("chunk").settings
