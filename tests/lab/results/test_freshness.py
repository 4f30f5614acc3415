"""No table shows, averages or compares a figure that the spec would no longer give."""

from pathlib import Path

import pandas as pd
import pytest

from esl_lab import plugins
from esl_lab.corpus.catalogue import Files
from esl_lab.corpus.formats import read_corpus
from esl_lab.lab import analysis
from esl_lab.lab.identity.behaviour import REVISIONS
from esl_lab.lab.reports.folder import ReportFiles
from esl_lab.lab.reports.layout import Layout
from esl_lab.lab.reports.project import Project
from esl_lab.lab.results import read_result
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs import splits
from esl_lab.lab.runs.records import RunRecord
from esl_lab.learners.monitor import Epoch
from tests.fixtures.results import system

pytestmark = pytest.mark.slow

TINY = "experiments/tiny.yaml"


def statuses():
    return analysis.results_table().query("spec == @TINY").set_index("system")["status"].to_dict()


def cut_training_file():
    Path("train.txt").write_text("\n\n".join(Path("train.txt").read_text().split("\n\n")[:40]))


def relabel_test_file():
    Path("test.txt").write_text(Path("test.txt").read_text().replace("B-PP", "B-SBAR"))


@pytest.mark.parametrize(
    ("change", "cause"), [(cut_training_file, "its training data"), (relabel_test_file, "its test data")]
)
def test_a_system_that_saw_other_data_is_never_compared(project, esl, edit, change, cause):
    edit(TINY, "basic: {without: [pos]}", "manual: {}")
    esl("run", TINY)
    esl("report")
    assert "minus each baseline" in Path("reports/README.md").read_text()
    change()
    assert set(statuses().values()) == {"out of date"}
    assert f"out of date for efg: there is a change in {cause}" in esl("run", TINY, "--system", "manual").err

    # A reader who lacks the corpus is told the same.
    Path("train.txt").unlink()
    assert cause in esl("report").err
    rows = pd.read_csv("reports/results.csv").query("spec == @TINY").set_index("system")
    assert rows["status"].to_dict() == {"efg": "out of date", "manual": "measured"}
    assert rows["score"].isna().to_dict() == {"efg": True, "manual": False}
    assert "minus each baseline" not in Path("reports/README.md").read_text()
    table = Path("reports/specs/tiny.md").read_text()
    assert "out of date" in table
    assert "difference" not in table
    assert "efg" not in Path("reports/metrics.json").read_text() + Path("reports/curves.csv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("without: [pos]", "without: [word]", ["basic"]),
        ("  basic: {without: [pos]}\n", "", ["basic"]),
        ("seeds: [0, 1]", "seeds: [0, 2]", ["efg", "basic"]),
        ("max_templates: 5}", "max_templates: 5}, train_sentences: 30", ["efg"]),
        (", test: ../test.txt", "", ["efg", "basic"]),
        ("task:", "# A comment.\ndescription: New.\ntask:", []),
    ],
)
def test_an_edit_to_the_spec_dates_its_systems_until_it_is_undone(project, esl, edit, old, new, stale):
    esl("run", TINY)
    text = Path(TINY).read_text()
    edit(TINY, old, new)
    assert [name for name, status in statuses().items() if status == "out of date"] == stale
    Path(TINY).write_text(text)
    assert set(statuses().values()) == {"measured"}


def test_a_change_of_behaviour_is_known_without_the_corpus(project, esl, monkeypatch):
    esl("run", TINY)
    Path("train.txt").unlink()
    assert esl("status").out == "No result is known to be out of date.\n"
    monkeypatch.setitem(REVISIONS, "parse", -1)
    assert set(statuses().values()) == {"measured"}
    monkeypatch.setitem(REVISIONS, "chunk", -1)
    assert "tiny is out of date for efg; basic: there is a change in the library's" in esl("status").out


def test_a_changed_plugin_dates_a_row_and_an_absent_one_cannot(project, esl, edit, monkeypatch):
    edit(TINY, "without: [pos]", "basic_features: {word.kind: 0}")
    monkeypatch.setattr(plugins, "ATTRIBUTES", {"kind": lambda words: words})
    esl("run", TINY)
    plugins.ATTRIBUTES["kind"] = lambda words: [word[:1] for word in words]
    assert statuses() == {"efg": "measured", "basic": "out of date"}
    plugins.ATTRIBUTES.clear()
    assert set(statuses().values()) == {"measured"}


@pytest.mark.parametrize("text", ["", "a DT B-NP\nragged\n"])
def test_a_file_that_can_no_longer_be_read_dates_its_rows(project, esl, text):
    esl("run", TINY)
    Path("test.txt").write_text(text)
    assert set(statuses().values()) == {"out of date"}


def test_a_lexicon_that_is_not_at_hand_dates_no_row(project, esl, edit):
    lexicon = Path("experiments/names.txt")
    lexicon.write_text("the\tarticle\n")
    edit(TINY, "without: [pos]", "lexicons: {names: {file: names.txt}}")
    assert esl("run", TINY).status == 0
    lexicon.write_text("a\tarticle\n")
    assert statuses() == {"efg": "measured", "basic": "out of date"}
    lexicon.unlink()
    assert set(statuses().values()) == {"measured"}
    cut_training_file()
    assert set(statuses().values()) == {"out of date"}


def test_a_check_reads_a_corpus_once_for_all_its_specs_and_folds(project, esl, monkeypatch):
    Path("experiments/folded.yaml").write_text("extends: tiny.yaml\nfolds: 2\nseeds: [0]")
    for spec in (TINY, "experiments/folded.yaml"):
        assert esl("run", spec, "--system", "basic").status == 0
    read = []
    monkeypatch.setattr(splits, "read_corpus", lambda path, *_: read.append(path) or read_corpus(path))
    assert esl("status").out == "No result is known to be out of date.\n"
    assert [Path(path).name for path in read] == ["train.txt", "test.txt"]


def test_checking_downloads_nothing(project, esl, edit, monkeypatch):
    esl("run", TINY)
    edit(TINY, "{train: ../train.txt, test: ../test.txt}", "conll2000")
    monkeypatch.delenv("ESL_DATA_MIRROR", raising=False)
    monkeypatch.setattr(Files, "_download", lambda *_: pytest.fail("a download"))
    assert esl("status").status == 0


def test_a_result_names_the_software_that_made_it(project, esl):
    esl("run", TINY, "--system", "efg")
    assert {"esl-lab", "numpy", "numba"} <= set(read_result("results/tiny.json").systems[0].runs[0].software)


def test_a_run_that_stopped_early_stays_in_the_mean_curve():
    (template,) = system("efg", [90]).runs
    curves = [[60.0, 70.0], [90.0, 90.0, 90.0]]
    runs = [
        RunRecord(
            **vars(template)
            | {"fold": fold, "history": [Epoch("main", n, 0, 1.0, 9, y) for n, y in enumerate(curve, 1)]}
        )
        for fold, curve in enumerate(curves)
    ]
    (line,) = analysis.plot_curves(analysis.curve_table(runs)).axes[0].get_lines()
    assert list(line.get_ydata()) == [75, 80, 80]
    result = Result("a", "a.yaml", "", "chunk", "c", "c", False, [SystemResult.of(runs)])
    assert (
        ReportFiles(Project(Layout(), [result]))
        .contents()["curves.csv"]
        .endswith("a,efg,2,80.00\na,efg,3,80.00\n")
    )
