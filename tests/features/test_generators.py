"""Feature generators as registered classes, with the manual's example of a user's own."""

import re
from pathlib import Path

import pytest

from esl_lab import EslError, Model, plugins
from esl_lab.corpus.formats import parse_corpus
from esl_lab.features.generators import BUILT_IN_GENERATORS, generator_class
from esl_lab.features.generators.base import Design, TemplateGenerator
from esl_lab.features.templates import Template
from esl_lab.tasks import METHODS, TASKS, task_class

MANUAL = (Path(__file__).parents[2] / "docs/generators.md").read_text(encoding="utf-8")
(EXAMPLE,) = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
# The tag is whether the two columns agree, which no single feature can tell.
TEXT = "a a same\n\na b other\n\nb a other\n\nb b same\n\n" * 8
COLUMNS = {"columns": "word,mark,pos", "inputs": "word,mark", "basic_features": {"word": 0, "mark": 0}}


@pytest.fixture
def registry(monkeypatch):
    built_in = {kind: generator_class(kind) for kind in BUILT_IN_GENERATORS}
    monkeypatch.setattr(plugins, "GENERATORS", built_in)
    return built_in


def test_a_users_generator_learns_and_is_needed_again_to_load_its_model(registry, tmp_path):
    exec(EXAMPLE, {})
    train = parse_corpus(TEXT)
    model = Model("pos", features={"kind": "neighbours", "damping": 0.9}, **COLUMNS).fit(train)
    assert list(map(str, model.templates["tokens"])) == ["word[0]", "mark[0]", "word[0] mark[0]"]
    model.save(tmp_path / "m")
    loaded = Model.load(tmp_path / "m")
    assert (loaded.score(train), loaded.settings.features.length) == (100, 2)
    del registry["neighbours"]
    with pytest.raises(EslError, match=r"m: features: unknown kind 'neighbours'.*ESL_PLUGINS"):
        Model.load(tmp_path / "m")


def test_its_settings_are_checked_like_any_others(registry):
    exec(EXAMPLE, {})
    with pytest.raises(EslError, match=r"features\.lenght: unknown key\. Did you mean 'length'"):
        Model("pos", features={"kind": "neighbours", "lenght": 3})
    with pytest.raises(EslError, match=r"labeller\.features\.length: .* not 'x'"):
        Model("parse", labeller={"features": {"kind": "neighbours", "length": "x"}})


def test_a_template_of_unknown_or_ablated_features_is_refused(registry):
    @plugins.generator
    class Stubborn(TemplateGenerator):
        kind: str = "stubborn"

        def design(self, request):
            return Design([Template(("mark[0]",))])

    with pytest.raises(EslError, match=r"stubborn generator made a template with 'mark\[0\]'"):
        Model("pos", features="stubborn", without="mark", **COLUMNS).fit(parse_corpus(TEXT))


def test_a_generator_needs_a_kind(registry):
    with pytest.raises(EslError, match="Nameless must be a feature generator with `kind"):
        plugins.generator(type("Nameless", (TemplateGenerator,), {}))


def test_a_generator_that_a_task_does_not_know_borrows_the_learners_settings(registry):
    exec(EXAMPLE, {})
    for task in TASKS:
        for method in METHODS.get(task, [None]):
            given = {"method": method} if method else {}
            own, manual = (Model(task, features=kind, **given).settings for kind in ("neighbours", "manual"))
            assert own.model_dump(exclude={"features"}) == manual.model_dump(exclude={"features"})


@pytest.mark.parametrize("kind", BUILT_IN_GENERATORS)
def test_a_task_without_defaults_still_has_a_margin(monkeypatch, kind):
    monkeypatch.setattr(task_class("pos"), "defaults", {})
    assert Model("pos", features=kind).settings.learner.margin == 30
    monkeypatch.setattr(task_class("pos"), "defaults", {"efg": {"learner": {"margin": 0}}})
    assert Model("pos", features=kind).settings.learner.margin == 0


def test_a_spec_names_a_system_after_it_and_knows_its_file(registry, esl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ESL_PLUGINS", "neighbours.py")
    Path("neighbours.py").write_text(EXAMPLE)
    Path("train.txt").write_text(TEXT)
    Path("dev.txt").write_text("c c same\n\nc d other\n\n")
    Path("mine.yaml").write_text(
        "task: pos\ncorpus: {train: train.txt, dev: dev.txt}\nseeds: [0]\n"
        "systems: {neighbours: {grid: {features.length: [1, 2]}}}\n"
    )
    run = esl("run", "mine.yaml")
    assert run.status == 0 and "length=2" in run.out
    Path("neighbours.py").write_text(EXAMPLE + "# An edit.\n")
    assert "the plugin 'neighbours features'" in esl("status").out
