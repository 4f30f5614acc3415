import io
from pathlib import Path

import pytest

from esl_lab import Model, read_corpus
from esl_lab.cli import COMMANDS
from esl_lab.home import esl_home

TREEBANK = "1\tIt\tit\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tran\trun\tVERB\t_\t_\t0\troot\t_\t_\n\n"


@pytest.fixture
def model(esl, folder):
    assert (
        esl("train", "chunk", "train.txt", "-o", "m.esl", "--no-track", "--set", "learner.epochs=3").status
        == 0
    )
    return "m.esl"


def test_train_predict_and_evaluate_agree_with_the_library(esl, model):
    expected = (
        Model("chunk", learner={"epochs": 3}).fit(read_corpus("train.txt")).score(read_corpus("test.txt"))
    )
    Path("out.txt").write_text(esl("predict", model, "test.txt").out)
    assert esl("evaluate", "chunk", "test.txt", "out.txt", "--json").json["score"] == expected
    report = esl("evaluate", "chunk", "test.txt", "out.txt").out
    assert report.startswith(f"F1 {expected:.2f}")
    assert "\nNP " in report


def test_predict_reads_standard_input_and_adds_the_column(esl, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"the DT\r\nbank NN\r\n")))
    assert esl("predict", model, "-").out == "the DT B-NP\nbank NN I-NP\n\n"


def test_printed_templates_are_a_manual_template_file(esl, model):
    Path("t.txt").write_text(esl("templates", model).out)
    options = ["--features", "manual", "--set", "features.templates=t.txt", "--no-track"]
    assert esl("train", "chunk", "train.txt", "-o", "again.esl", *options).status == 0
    first, again = (esl("templates", name, "--json").json["tokens"] for name in (model, "again.esl"))
    assert {frozenset(t["features"]) for t in first} == {frozenset(t["features"]) for t in again}


def test_train_is_tracked_with_the_model_that_it_wrote(esl, folder, store):
    done = esl(
        "train",
        "chunk",
        "train.txt",
        "--dev",
        "dev.txt",
        "-o",
        "m.esl",
        "--features",
        "basic",
        "--inputs",
        "1",
    )
    run_id = done.err.split()[-1]
    assert store.client.get_run(run_id).data.metrics["dev_score"] == Model.load("m.esl").score(
        read_corpus("dev.txt")
    )
    assert store.artifact(run_id, "model/model.esl") == Path("m.esl").read_bytes()
    assert Model.load("m.esl").settings.inputs == ["word"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian", "Did you mean 'train'?"),
        ("train chunks train.txt -o m", "Did you mean 'chunk'?"),
        ("train chunk absent.txt -o m", "absent.txt: No such file"),
        ("train chunk train.txt -o train.txt", "exists, and is not a model"),
        ("train chunk train.txt -o .", "is a folder"),
        ("train chunk train.txt -o dev.txt/m", "not a writable folder"),
        ("train chunk train.txt -o m --features kernal", "Did you mean 'kernel'?"),
        ("train chunk train.txt", "Missing option"),
        ("predict train.txt test.txt", "is not a model"),
        ("evaluate chunk dev.txt test.txt", "the tokens differ"),
        ("run sampel", "Did you mean 'sample'?"),
        ("run train.txt", "is not a spec"),
        ("data show conll200", "Did you mean"),
    ],
)
def test_a_slip_gets_a_message_and_changes_nothing(esl, folder, command, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = esl(*command.split())
    assert done.status != 0
    assert message in done.err
    assert done.out == ""
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_a_place_in_the_manual(esl, name):
    assert esl(name, "--help").out.startswith(f"Usage: esl {name}")
    pages = Path(__file__).parents[2].glob("docs/*.md")
    assert any(f"esl {name}" in page.read_text(encoding="utf-8") for page in pages)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", ["typer", "numpy", "pydantic"]),
        ("predict m.esl test.txt", ["mlflow", "optuna", "pandas", "matplotlib", "dask"]),
        ("train chunk train.txt -o n.esl --features basic --no-track", ["mlflow", "optuna", "dask"]),
    ],
)
def test_commands_import_only_what_they_need(spawn, model, command, unwanted):
    process = spawn(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert process.returncode == 0
    assert "esl_lab.errors" in imported
    assert not imported & set(unwanted)


@pytest.mark.slow
def test_compilation_is_announced_once_and_only_when_it_happens(spawn, folder):
    said = [
        spawn(
            "evaluate", "chunk", "dev.txt", "dev.txt", env={"NUMBA_CACHE_DIR": str(folder / "kernels")}
        ).communicate()[1]
        for _ in range(2)
    ]
    assert [text.count("Compiling kernels") for text in said] == [1, 0]


def test_home_is_found_from_a_subfolder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.delenv("ESL_HOME")
    assert esl_home() == tmp_path / ".esl"


def test_init_writes_a_three_way_spec_that_runs(esl, folder):
    assert esl("init", "train.txt", "--test", "test.txt", "-o", "specs/own.yaml").out == "specs/own.yaml\n"
    runs = esl("run", "specs/own.yaml", "--set", "seeds=0", "--set", "learner.epochs=2", "--json").json
    assert [run["system"] for run in runs] == ["efg", "manual", "kernel"]
    assert all(run["test_score"] > 85 for run in runs)
    assert "exists" in esl("init", "train.txt", "-o", "specs/own.yaml").err


@pytest.mark.parametrize(
    ("text", "options", "task", "inputs", "labels"),
    [
        ("It PRP B-NP\nran VBD B-VP\n", [], "chunk", ["word", "pos"], {"NP": 1, "VP": 1}),
        ("It PRP B-NP\nran VBD B-VP\n", ["--target", "2"], "pos", ["word"], {"PRP": 1, "VBD": 1}),
        (
            "It B-X PRP\nran O VBD\n",
            ["--columns", "word,ner,tag", "--target", "ner"],
            "chunk",
            ["word", "tag"],
            {"X": 1},
        ),
        ("It PRP\nran VBD\n", [], "pos", ["word"], {"PRP": 1, "VBD": 1}),
        ("It PRP (S*\nran VBD *S)\n", [], "clause", ["word", "pos"], {"S": 1}),
        (TREEBANK, ["--inputs", "word,upos"], "parse", ["word", "pos"], {"nsubj": 1, "root": 1}),
        (TREEBANK, ["--task", "pos"], "pos", ["word"], {"PRON": 1, "VERB": 1}),
    ],
)
def test_check_tells_what_a_file_is_for(esl, tmp_path, text, options, task, inputs, labels):
    (tmp_path / "a").write_text(text)
    found = esl("data", "check", tmp_path / "a", "--json", *options).json
    assert (found["task"], found["inputs"], found["labels"]) == (task, inputs, labels)
    assert (found["sentences"], found["tokens"], found["warnings"], found["errors"]) == (1, 2, [], [])


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("a B-X\nb B-X\nc O\nd B-X\ne O\nf I-X\n", 0, "line 6: I-X is read as B-X"),
        ("a B-per\nb B-PER\n", 0, "differ only in case: 'per', 'PER'"),
        ("a X\nb Y\n" * 300, 0, "a sentence of 600 tokens"),
        ("a x B-X\nb y O\n\n" * 300, 0, "the input 'pos' always gives the answer away"),
        ("a X\nb Y\n\n" * 2, 0, "repeats of an earlier sentence: 1"),
        ("a B-X\n" * 20 + "b B_X\n", 1, "line 21"),
        ("a X (S*\nb X *\n", 1, "line 1"),
        (TREEBANK.replace("\t0\t", "\t1\t"), 1, "cycle"),
        (TREEBANK.replace("\t2\t", "\t7\t"), 1, "line 1"),
        ("a X\nb\nc X\n", 1, "line 2"),
        ("a\nb\n", 1, "has no answers"),
        ("", 1, "holds no tokens"),
    ],
)
def test_check_finds_problems(esl, tmp_path, text, status, message):
    (tmp_path / "a").write_text(text)
    done = esl("data", "check", tmp_path / "a")
    assert done.status == status
    assert message in done.out + done.err


def test_check_compares_held_out_data_with_the_training_data(esl, tmp_path):
    (tmp_path / "train").write_text("a X\nb Y\n")
    (tmp_path / "test").write_text("a X\nb Y\n\nc Z\n")
    report = esl("data", "check", tmp_path / "test", "--train", tmp_path / "train").out
    assert "never be predicted: 'Z'" in report
    assert "1 of 2 sentences also in" in report
