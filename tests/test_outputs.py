"""A command replaces only what it wrote itself, and what the user has not changed since."""

import subprocess
import sys
from pathlib import Path

import pytest

from esl_lab import EslError, Model

TINY = "experiments/tiny.yaml"
TRAIN = ("train", "chunk", "train.txt", "--features", "basic", "--no-track")


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.mark.parametrize("name", ["train.txt", "test.txt", TINY, "link"])
def test_a_model_replaces_only_a_model(project, esl, name):
    Path("link").symlink_to("test.txt")
    before = Path(name).read_bytes()
    assert "exists, and is not a model" in esl(*TRAIN, "-o", name).err
    assert [esl(*TRAIN, "-o", "m.esl").status for _ in range(2)] == [0, 0]
    with pytest.raises(EslError, match="is not a model"):
        Model.load("m.esl").save(name)
    assert Path(name).read_bytes() == before


def test_predictions_replace_only_unchanged_predictions(project, esl, edit):
    esl(*TRAIN, "-o", "m.esl")
    predict, corpus = ("predict", "m.esl", "test.txt", "-o"), Path("test.txt").read_bytes()
    assert "both the input and the output" in esl(*predict, "test.txt").err
    for name in ("train.txt", "m.esl"):
        assert "is not an unchanged output" in esl(*predict, name).err
    assert [esl(*predict, "out.txt").status for _ in range(2)] == [0, 0]
    predicted = Path("out.txt").read_text()
    assert predicted == esl("predict", "m.esl", "test.txt").out

    Path("bad.txt").write_text("a b c d e\n")
    assert esl("predict", "m.esl", "bad.txt", "-o", "out.txt").status == 1
    assert Path("out.txt").read_text() == predicted
    edit("out.txt", "B-NP", "B-VP")
    assert "is not an unchanged output" in esl(*predict, "out.txt").err

    with Path("test.txt").open("a") as appended:
        command = [sys.executable, "-m", "esl_lab.cli", "predict", "m.esl", "test.txt"]
        assert subprocess.run(command, stdout=appended, stderr=subprocess.DEVNULL).returncode == 1
    assert Path("test.txt").read_bytes() == corpus


@pytest.mark.parametrize("is_first_report", [True, False])
def test_a_hand_written_readme_stays(project, esl, is_first_report):
    if not is_first_report:
        esl("report")
    Path("reports").mkdir(exist_ok=True)
    Path("reports/README.md").write_text("My notes.")
    for _ in range(2):
        assert esl("report").status == 0
    assert Path("reports/README.md").read_text() == "My notes."
    assert "# Results" in Path("reports/index.md").read_text()


def test_an_edited_table_is_neither_replaced_nor_removed(project, esl, edit):
    esl("run", TINY)
    esl("report")
    table = Path("reports/specs/tiny.tex")
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    assert esl("report").status == 0
    edit(table, "\\centering", "\\small")
    assert "tiny.tex has been edited" in esl("report").err
    Path("results/tiny.json").unlink()
    assert esl("report").status == 0
    assert "\\small" in table.read_text()
    assert not Path("reports/specs/tiny.md").exists()


def test_the_pipelines_hashes_replace_no_other_file(project, esl):
    Path("tiny.json").write_text('{"mine": 1}')
    assert "did not write it" in esl("inputs", ".", "--specs", "tiny").err
    assert Path("tiny.json").read_text() == '{"mine": 1}'


def test_a_private_model_stays_private_when_it_is_replaced(project, esl):
    assert esl(*TRAIN, "-o", "private.esl").status == 0
    Path("private.esl").chmod(0o600)
    assert esl(*TRAIN, "-o", "private.esl", "--set", "seed=1").status == 0
    assert Path("private.esl").stat().st_mode & 0o777 == 0o600
