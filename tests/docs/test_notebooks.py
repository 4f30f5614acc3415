from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from esl_lab.cli.notebooks import own_notebooks

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_a_notebook_is_kept_without_outputs_which_could_quote_a_corpus(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@each_notebook
@pytest.mark.slow
def test_a_notebook_runs_on_the_sample_and_says_so(path, project, monkeypatch):
    monkeypatch.delenv("ESL_DATA_MIRROR", raising=False)
    notebook = nbformat.read(path, 4)
    resources = {"metadata": {"path": str(own_notebooks())}}
    NotebookClient(notebook, timeout=600, resources=resources).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert "Using a synthetic sample" in outputs[0].text
    assert sum("image/png" in output.get("data", ()) for output in outputs) >= 2
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_a_users_own_copy_is_never_replaced(project):
    edited = own_notebooks() / NOTEBOOKS[0].name
    edited.write_text("mine")
    assert sorted(path.name for path in own_notebooks().iterdir()) == [path.name for path in NOTEBOOKS]
    assert edited.read_text() == "mine"
