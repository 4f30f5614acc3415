"""Every learner with every task and generator that it serves, and MIRA's step."""

import re
from pathlib import Path

import numpy as np
import pytest

from esl_lab import Model, plugins
from esl_lab.errors import SettingsError
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.learners import BUILT_IN_LEARNERS, learner_class
from esl_lab.learners.mira import _learn
from esl_lab.learners.problem import difference

pytestmark = pytest.mark.slow

LAYOUTS = {"pos": "tags", "chunk": "chunks", "parse": "treebank", "coref": "treebank", "quote": "stories"}
GENERATORS = {
    "basic": {"kind": "basic"},
    "manual": {"kind": "manual"},
    "efg": {"kind": "efg", "max_templates": 8},
    "kernel": {"kind": "kernel"},
}
OWN_SETTINGS = {"parse": {"labeller": None}, "quote": {"inputs": ["word", "pos", "coref"]}}
CASES = [
    *((kind, "chunk", generator) for kind in ("mira", "crf") for generator in GENERATORS),
    *((kind, task, "manual") for kind in ("mira", "crf") for task in ("pos", "parse")),
    *(("mira", task, "efg") for task in ("coref", "quote")),
]


def fitted(kind, task, features):
    settings = {"features": features, "learner": {"kind": kind, "epochs": 5}, **OWN_SETTINGS.get(task, {})}
    return Model(task, **settings).fit(probe_corpora(LAYOUTS[task])[0])


@pytest.mark.parametrize(("kind", "task", "generator"), CASES)
def test_a_learner_is_near_the_perceptron_and_its_model_can_be_saved(kind, task, generator, tmp_path):
    dev, features = probe_corpora(LAYOUTS[task])[1], GENERATORS[generator]
    model = fitted(kind, task, features)
    assert model.score(dev) > fitted("perceptron", task, features).score(dev) - 4
    model.save(tmp_path / "model.esl")
    loaded = Model.load(tmp_path / "model.esl")
    assert (loaded.settings, loaded.score(dev)) == (model.settings, model.score(dev))


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("chunk", {"features": {"kind": "efg", "max_templates": 8, "damping": 0.5}}),
        ("chunk", {"features": {"kind": "kernel", "solver": "dual"}}),
        ("parse", {"features": "manual", "labeller": None}),
    ],
)
def test_miras_step_leaves_the_right_structure_ahead_by_the_margin_times_the_loss(
    trained_stage, task, settings
):
    learner = {"kind": "mira", "epochs": 1, "dropout": 0}
    problem = trained_stage(task, probe_corpora(LAYOUTS[task])[0], learner=learner, **settings).problem
    margin = 500.0
    for example in range(5):
        scored = problem.score(example)
        change = difference(problem.gold(example, scored), problem.decode(example, scored, margin))
        assert _learn(problem, margin, 1e6, np.array([example]), 1000) > 0
        wanted = margin * problem.loss(example, scored, *change)
        assert problem.weigh(example, scored, *change) == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize(
    ("task", "settings", "cause"),
    [
        ("coref", {"learner": {"kind": "crf"}}, "only pos, Viterbi chunk and first-order parse"),
        ("parse", {"learner": {"kind": "crf"}, "order": 2}, "order"),
        ("chunk", {"learner": {"kind": "crf"}, "features": {"kind": "kernel", "solver": "dual"}}, "explicit"),
        ("parse", {"labeller": {"learner": {"kind": "crf"}}}, "the labeller has none"),
        ("parse", {"labeller": {"learner": {"kind": "mria"}}}, "labeller.*mira"),
        ("clause", {"learner": {"kind": "mira"}}, "perceptron"),
        ("chunk", {"learner": {"kind": "mira"}, "method": "greedy"}, "perceptron"),
        ("chunk", {"learner": {"kind": "cfr"}}, "crf"),
        ("chunk", {"learner": {"l2": 1}}, "l2"),
    ],
)
def test_a_learner_that_cannot_serve_is_refused_with_the_cause(task, settings, cause):
    with pytest.raises(SettingsError, match=cause):
        Model(task, **settings)


@pytest.mark.parametrize(("first", "then"), [("perceptron", "crf"), ("crf", "mira")])
def test_training_continues_only_with_the_same_learner(first, then):
    model = fitted(first, "pos", "basic")
    with pytest.raises(SettingsError, match=r"learner\.kind"):
        model.continued(learner={"kind": then})
    dev = probe_corpora("tags")[1]
    assert model.continued().fit(dev).score(dev) > model.score(dev)


def test_learners_are_a_dimension_of_a_grid_and_each_keeps_its_defaults(write_spec):
    spec = write_spec(
        learner={"epochs": 1}, systems={"basic": {"grid": {"learner.kind": ["perceptron", "mira", "crf"]}}}
    )
    learners = [job.labels.settings["learner"] for job in plan_jobs(load_spec(spec))]
    assert [learner["kind"] for learner in learners] == ["perceptron", "mira", "crf"]
    assert learners[2]["margin"] < learners[0]["margin"]


def test_learners_are_a_dimension_of_a_study(write_spec, esl):
    space = {"learner.kind": ["perceptron", "crf"], "learner.dropout": {"low": 0, "high": 0.2}}
    spec = write_spec(learner={"epochs": 1}, systems={"basic": {}}, tune={"space": space})
    assert esl("tune", spec, "--trials", 3).status == 0
    space["learner.margin"] = {"low": 1, "high": 100}
    refused = esl("tune", write_spec(systems={"basic": {}}, tune={"space": space}))
    assert "tune.space.learner.margin: for crf" in refused.err


@pytest.mark.parametrize("task", ["chunk", "coref"])
def test_the_manuals_learner(task, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/learners.md").read_text(encoding="utf-8")
    monkeypatch.setattr(plugins, "LEARNERS", {kind: learner_class(kind) for kind in BUILT_IN_LEARNERS})
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[-1], {})
    dev = probe_corpora(LAYOUTS[task])[1]
    assert fitted("annealed", task, "basic").score(dev) > fitted("perceptron", task, "basic").score(dev) - 5


@pytest.mark.parametrize("kind", ["mira", "crf"])
def test_a_models_template_file_brings_its_learner(kind, tmp_path):
    train, dev = probe_corpora("chunks")
    first = Model("chunk", learner={"kind": kind, "epochs": 2}).fit(train)
    (tmp_path / "templates.txt").write_text(first.template_file())
    second = Model("chunk", features={"templates": str(tmp_path / "templates.txt")}).fit(train)
    assert second.settings.learner == first.settings.learner
    assert second.confidences(dev) == pytest.approx(first.confidences(dev))
