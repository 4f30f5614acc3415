import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from esl_lab.cli.notebooks import own_notebooks
from esl_lab.lab.projects.scaffold import NOTEBOOKS
from esl_lab.lab.reports.layout import project_layout

pytestmark = pytest.mark.slow

SPEC = "experiments/train.yaml"
INIT = ("init", "train.txt", "--test", "test.txt", "--project")


@pytest.fixture
def paper(folder, esl, edit, monkeypatch, request):
    """The working folder: a new project, whose spec is cut down to be quick."""
    assert esl(*INIT, "my: paper").status == 0
    monkeypatch.chdir("my: paper")
    edit(SPEC, "seeds: [0, 1, 2]", f"name: {request.node.name}\nlearner: {{epochs: 2}}")
    edit(SPEC, "  kernel: {features: {degree: 2}}\n", "")
    return Path.cwd()


def pipeline(esl):
    """What `dvc repro` does before it writes the report, and the summary that it ends with."""
    for command in (["inputs", "pipelines/inputs"], ["update"], ["status", "--pipeline", "pipelines/inputs"]):
        done = esl(*command)
        assert done.status == 0, done.err
    return done.out


def test_a_project_reports_on_itself_alone_under_its_own_titles(paper, esl, edit):
    assert project_layout(paper).title == "my: paper"
    edit(SPEC, "systems:\n", "systems:\n  tool: {predictions: ../../test.txt}\n  smith: {cited: 91.4}\n")
    edit("report.yaml", 'caption: ""', 'caption: "50% of <b>my</b> data"')
    # The example of a table, which the file has in comments.
    head, _, example = Path("report.yaml").read_text().partition("# tables:\n")
    Path("report.yaml").write_text(f"{head}tables:\n{example.replace('#', '')}")
    pipeline(esl)
    assert esl("report").err == ""
    rows = pd.read_csv("reports/results.csv").set_index("system")
    assert rows["status"].to_dict() == {
        "tool": "measured",
        "smith": "cited",
        "efg": "measured",
        "manual": "measured",
    }
    page = Path("reports/report.html").read_text()
    assert "50% of &lt;b&gt;my&lt;/b&gt; data" in page
    assert not [word for word in ("thesis", "CoNLL", "scorecard", "stand-in") if word in page]
    table = Path("reports/specs/train.tex").read_text()
    assert all(text in table for text in (r"50\% of", "91.40 {[}cited]", "& ahead"))
    assert "Induced templates &" in Path("reports/tables/main.tex").read_text()


def test_the_pipeline_runs_what_is_new_or_changed_and_says_so(paper, esl, edit, tmp_path, monkeypatch):
    assert "Run: dvc repro" in esl("status", "--pipeline", "pipelines/inputs").err
    assert pipeline(esl).startswith(
        "Reran:\n  train: efg; manual\nKept as stored, for lack of a corpus: none."
    )
    edit(SPEC, "manual: {}", "manual: {without: [pos]}")
    Path("experiments/new.yaml").write_text(
        "extends: train.yaml\nsystems: {efg: null, manual: null, basic: {}}"
    )
    Path("experiments/draft.yaml").write_text("extends: train.yaml\nreport: false")
    Path("experiments/licensed.yaml").write_text("task: quote\ncorpus: {name: globoquotes, path: nowhere}")
    # A result that came with a clone, whose corpus did not.
    Path("results/licensed.json").write_text(
        Path("results/train.json").read_text().replace(SPEC, "experiments/licensed.yaml")
    )
    lines = pipeline(esl).splitlines()
    assert lines[0] == "Reran:" and lines[1].startswith("  new: ")
    assert lines[2:] == [
        "  train: manual",
        "Kept as stored, for lack of a corpus:",
        "  licensed (needs globoquotes): efg",
        "Rows that were up to date: 1.",
    ]


@pytest.mark.parametrize("existing", ["dvc.yaml", "report.yaml", SPEC])
def test_a_project_is_not_made_over_anyones_files(folder, esl, existing):
    Path("old", existing).parent.mkdir(parents=True)
    Path("old", existing).write_text("mine")
    assert f"{existing} exists" in esl(*INIT, "old").err
    assert [path.read_text() for path in Path("old").rglob("*") if path.is_file()] == ["mine"]


def test_a_folders_own_readme_stays_and_bad_input_leaves_nothing(folder, esl):
    Path("README.md").write_text("mine")
    assert esl(*INIT, ".").status == 0
    assert Path("README.md").read_text() == "mine"
    assert sorted(path.name for path in own_notebooks().iterdir()) == list(NOTEBOOKS)
    assert "leave out -o" in esl(*INIT, "new", "-o", "spec.yaml").err
    assert "not a writable folder" in esl(*INIT, "train.txt").err
    assert "nowhere.txt" in esl("init", "nowhere.txt", "--project", "new").err
    assert not Path("new").exists()


def test_dvc_repro_works_at_once_and_a_new_spec_joins_it(paper, tmp_path_factory):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DVC_SITE_CACHE_DIR": str(tmp_path_factory.mktemp("dvc")),
    }

    def repro():
        done = subprocess.run(["dvc", "repro"], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.partition("Running stage 'summary'")[2]

    assert "train: efg; manual" in repro()
    shutil.copy(SPEC, "experiments/second.yaml")
    assert "Reran:\n  second: efg; manual\nKept" in repro()
    assert Path("reports/figures/second_curves.pdf").exists()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_projects_notebook_runs_on_its_own_spec(paper, name):
    notebook = nbformat.read(f"notebooks/{name}", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": "notebooks"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
