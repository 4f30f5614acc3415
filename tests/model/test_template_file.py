import numpy as np
import pytest

from esl_lab import EslError, Model
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import parse_corpus, render_corpus
from esl_lab.crfpp import crfpp_columns, crfpp_templates
from esl_lab.lab.analysis.examples import synthetic_trees

BRIEF = {"learner": {"epochs": 2}}


@pytest.fixture(scope="module")
def corpora(stories, toy):
    chunks, documents = synthetic_chunks(60, 0), stories(n_documents=6)
    tagged = {"pos": chunks, "chunk": chunks, "clause": toy[1], "parse": synthetic_trees(30)}
    return tagged | {"coref": documents.corpus("conllu"), "quote": documents.corpus("named")}


def weights_of(model):
    return {
        family: {name: np.asarray(array).tolist() for name, array in generator.scorer.to_arrays().items()}
        for family, generator in model.task.generators.items()
    }


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        *(("chunk", {"features": kind}) for kind in ("efg", "manual", "kernel", "basic")),
        ("chunk", {"scheme": "iob2", "without": "word.shape", "seed": 3}),
        ("chunk", {"features": {"templates": ["pos[1] word[0] * 2", "word[-1]"]}}),
        ("chunk", {"method": "greedy"}),
        ("chunk", {"method": "filter_rank"}),
        ("pos", {}),
        ("clause", {}),
        ("parse", {}),
        ("parse", {"features": "kernel", "order": 1}),
        ("parse", {"predicted": {"pos": BRIEF}, "jackknife": 2, "order": 1}),
        ("coref", {}),
        ("quote", {}),
    ],
)
@pytest.mark.slow
def test_a_models_template_file_trains_the_same_model(task, settings, corpora, tmp_path):
    train, path = corpora[task], tmp_path / "templates.txt"
    model = Model(task, **BRIEF, **settings).fit(train)
    path.write_text(model.template_file(), encoding="utf-8")
    again = Model(task, features={"kind": "manual", "templates": str(path)}).fit(train)
    assert weights_of(again) == weights_of(model)
    again.save(tmp_path / "model")
    path.unlink()
    assert Model.load(tmp_path / "model").settings == again.settings


def manual(task, lines, **settings):
    return Model(task, features={"templates": [*lines, "word[0]"]}, **settings).settings


def test_the_users_settings_overrule_the_files_and_those_the_defaults():
    lines = ['#: task = "chunk"', "#: learner.margin = 7", "#: learner.epochs = 3"]
    learner = manual("chunk", lines, learner={"epochs": 4}).learner
    assert (learner.margin, learner.epochs, learner.dropout) == (7, 4, 0.15)


def test_settings_for_another_task_or_method_are_not_taken():
    lines = ['#: task = "chunk"', '#: method = "viterbi"', "#: sharing = 0.1", "#: learner.margin = 7"]
    assert manual("pos", lines).learner.margin == 40
    assert manual("chunk", lines, method="greedy").learner.margin == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#: learner.marign = 1", "line 1: learner.marign: unknown key"),
        ("#: scheme = iob2", "line 1: .* JSON"),
    ],
)
def test_a_bad_setting_in_the_file_is_located(line, message):
    with pytest.raises(EslError, match=message):
        manual("chunk", [line])


def test_a_default_tagger_exports_to_crfpp_without_giving_its_answers_away():
    train = parse_corpus("".join(f"the D\nw{number} N\n\n" for number in range(20)))
    model = Model("pos").fit(train)
    column = crfpp_templates(model).partition(",")[0].split()[2:].index("word.tags")

    def classes(corpus):
        return render_corpus(crfpp_columns(model, corpus)).split("\n")[1].split()[column]

    assert classes(train) == "<unknown>"
    assert classes(parse_corpus("the D\nw0 D\n")) == "N"
