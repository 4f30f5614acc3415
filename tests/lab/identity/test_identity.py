"""A run is the same run exactly as long as nothing that could change its scores has changed."""

import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

from esl_lab import EslError, Model, plugins, read_corpus
from esl_lab.lab.identity import settings as identity_settings
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.specs import load_spec
from esl_lab.tasks.tagging.chunk import ChunkTask
from esl_lab.tasks.tagging.pos import PosTask

WITH_FILES = {
    "features": {"kind": "manual", "templates": "own.txt"},
    "lexicons": {"firm": {"file": "firms.txt"}},
    "predicted": {"pos": {"lexicons": {"verb": {"file": "verbs.txt"}}, "features": "basic"}},
}


@pytest.fixture
def with_files(write_spec):
    Path("own.txt").write_text("word[0] pos[0]\nfirm[0]\n")
    Path("firms.txt").write_text("Alder\nBirch\n")
    Path("verbs.txt").write_text("expect\nadd\n")
    return write_spec(systems={"manual": WITH_FILES})


def keys(spec):
    return [job.key for job in plan_jobs(load_spec(spec))]


@pytest.mark.parametrize(
    ("file", "old", "new", "is_same"),
    [
        ("own.txt", "word[0] pos[0]", "# A comment.\n\nword[0]   pos[0]  # Another.", True),
        ("own.txt", "pos[0]", "pos[1]", False),
        ("firms.txt", "Alder\nBirch", "Birch\r\n\r\nAlder", True),
        ("firms.txt", "Birch", "Cedar", False),
        ("verbs.txt", "add", "want", False),
        ("train.txt", "\n\n", "\r\n\r\n\r\n", True),
        ("dev.txt", "B-NP", "B-VP", False),
        ("test.txt", "B-NP", "B-VP", False),
        (None, "epochs: 3", "epochs: 3, shuffle: true", True),
        (None, "epochs: 3", "epochs: 3, shuffle: false", False),
        (None, "features: basic", "features: {kind: basic, damping: 1}", True),
    ],
)
def test_contents_count_and_spelling_does_not(with_files, edit, file, old, new, is_same):
    before = keys(with_files)
    edit(file or with_files, old, new)
    assert (keys(with_files) == before) == is_same


def test_a_moved_project_has_the_same_runs(with_files, folder, tmp_path_factory):
    moved = shutil.copytree(folder, tmp_path_factory.mktemp("elsewhere") / "project")
    assert keys(moved / with_files.name) == keys(with_files)


def test_the_names_in_a_header_count(write_spec):
    spec, text = write_spec(corpus={"dev": [], "test": []}), Path("train.txt").read_text()
    found = []
    for header in ("word pos chunk", "pos word chunk"):
        Path("train.txt").write_text(f"#columns {header}\n{text}")
        found.append(keys(spec))
    assert found[0] != found[1]


def test_a_changed_default_is_another_run_and_a_listed_new_setting_is_not(write_spec, monkeypatch):
    class Newer(ChunkTask.settings_class):
        novelty: int = 0

    spec = write_spec()
    before = keys(spec)
    monkeypatch.setattr(ChunkTask, "settings_class", Newer)
    monkeypatch.setitem(identity_settings.LATER_SETTINGS, "novelty", 0)
    assert keys(spec) == before
    turned_on = {kind: own | {"novelty": 1} for kind, own in ChunkTask.defaults.items()}
    monkeypatch.setattr(ChunkTask, "defaults", turned_on)
    assert keys(spec) != before


def test_an_edited_lexicon_of_a_linked_model_is_not_served_from_the_cache(write_spec):
    link = {"lexicons": {"tag": {"file": "tags.txt"}}, "basic_features": {"tag": 0}, "features": "basic"}
    spec = write_spec(predicted={"pos": link}, jackknife=0, basic_features={"pos": "-1..1"})
    rows = [line.split() for line in Path("train.txt").read_text().splitlines() if line]
    scores = []
    for entries in (rows, rows[:1]):
        Path("tags.txt").write_text("".join(f"{word}\t{tag}\n" for word, tag, _ in entries))
        scores.append(run_spec(spec, quiet=True).records[0].score)
    assert scores[0] > scores[1] + 20


@pytest.fixture
def define(monkeypatch):
    """Defines the attribute `kind`, as a notebook's cell would."""
    monkeypatch.setattr(plugins, "ATTRIBUTES", {})

    def define(function, name="kind"):
        function.__name__ = name
        plugins.attribute(function)

    return define


def test_what_an_attribute_returns_counts_and_how_it_is_written_does_not(write_spec, define):
    spec = write_spec(basic_features={"word.kind": "-1..1"}, features="basic")

    def run(**options):
        return run_spec(spec, quiet=True, **options).records[0]

    define(lambda word: word)
    first = run()
    define(lambda word: "".join(word))
    define(lambda word: 1 / 0, name="unused")
    assert run().run_id == first.run_id

    known = {"the"}
    define(lambda word: word if word in known else "other")
    poor = run()
    assert poor.score < first.score - 20
    known.update(read_corpus("train.txt")["1"].values)
    assert run(force=True).score > poor.score + 20


def test_an_edited_plugin_file_is_read_again(write_spec, define, monkeypatch):
    monkeypatch.setenv("ESL_PLUGINS", "mine.py")
    spec, found = write_spec(basic_features={"word.kind": 0}), []
    for body in ("word[:1]", "word[:1]  # A comment.", "word[:2]"):
        header = "from esl_lab import plugins\n@plugins.attribute\n"
        Path("mine.py").write_text(f"{header}def kind(word): return {body}")
        found.append(keys(spec))
    assert found[0] == found[1] != found[2]


def test_a_model_refuses_a_changed_attribute(folder, define):
    define(lambda word: word[-2:])
    model = Model("chunk", features="basic", basic_features={"word.kind": 0}).fit(read_corpus("train.txt"))
    model.save("m.esl")
    define(lambda word: word[:2])
    with pytest.raises(EslError, match=r"m\.esl: the attribute 'kind' has changed.*now returns"):
        Model.load("m.esl")
    with pytest.raises(EslError, match="the attribute 'kind' has changed"):
        model.continued().fit(read_corpus("dev.txt"))


def test_a_plugins_task_is_known_by_its_source_and_without_one_is_never_reused(write_spec, monkeypatch):
    monkeypatch.setattr(plugins, "TASKS", {})
    monkeypatch.setitem(sys.modules, "mine", ModuleType("mine"))
    spec = write_spec(task="mine", basic_features={"word": 0})

    def register():
        plugins.task(type("Mine", (PosTask,), {"name": "mine", "__module__": "mine"}))
        return keys(spec)

    assert register() != keys(spec)
    sys.modules["mine"].__file__ = "mine.py"
    Path("mine.py").write_text("first")
    first = register()
    assert keys(spec) == first
    Path("mine.py").write_text("second")
    assert register() != first


def test_a_templates_scale_is_part_of_the_run(write_spec):
    def identity_with(line):
        spec = write_spec(systems={"manual": {"features": {"templates": [line]}}})
        return plan_jobs(load_spec(spec))[0].labels.identity

    plain = identity_with("word[0] pos[0]")
    assert identity_with("word[0] pos[0] * 1") == plain
    assert plain != identity_with("word[0] pos[0] * 0.5") != identity_with("word[0] pos[0] * 0.1")
