import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from esl_lab import read_corpus
from esl_lab.features.generators.efg import Efg
from esl_lab.lab import analysis
from esl_lab.lab.identity.behaviour import REVISIONS
from esl_lab.lab.results.file import read_result, write_result
from esl_lab.lab.runner import run_spec
from esl_lab.metrics.evaluation import Evaluation

TINY, RESULT = "experiments/tiny.yaml", Path("results/tiny.json")


def measured():
    return {system.system: system.score for system in read_result(RESULT).measured}


def test_a_result_holds_the_runs_figures_and_nothing_of_the_corpus_or_the_machine(project, esl, edit):
    Path("experiments/own.txt").write_text("word[0] pos[0]\n")
    edit(TINY, "systems:", "systems:\n  manual: {features: {templates: own.txt}}")
    printed = esl("run", TINY).out
    stored = [run for system in read_result(RESULT).systems for run in system.runs]
    for run, original in zip(stored, run_spec(TINY, quiet=True).records, strict=True):
        assert np.array_equal(run.test.counts, original.test.counts)
        assert run.dev.score == original.dev.score
        assert [epoch.mistakes for epoch in run.history] == [epoch.mistakes for epoch in original.history]
    assert "word[0] pos[0]" in read_result(RESULT).systems[0].templates["tokens"]
    text = RESULT.read_text()
    assert str(project) not in text
    # A setting's name may happen to be a word of the corpus.
    words = set(read_corpus("train.txt")["1"].values) - set(Efg.model_fields)
    assert not [word for word in words if len(word) > 6 and f'"{word}"' in text]

    basic = analysis.comparison_table(stored).set_index("label").loc["basic"]
    assert basic["points"] == pytest.approx(measured()["basic"] - measured()["efg"])
    assert f"{basic['points']:+.2f} [{basic['low']:+.2f}, {basic['high']:+.2f}]" in printed


@pytest.mark.parametrize("counts", [[[0.1, 1 / 3, 7]], [[70_000, 70_001, 2**33]], [[0, 0, 0]]])
def test_counts_of_any_size_come_back_exactly(project, esl, counts):
    esl("run", TINY, "--system", "efg")
    result = read_result(RESULT)
    system = result.systems[0]
    run = replace(system.runs[0], test=Evaluation("F1", np.array(counts)))
    write_result(RESULT, replace(result, systems=[replace(system, runs=[run])]))
    assert read_result(RESULT).systems[0].runs[0].test.counts.tolist() == counts


def test_systems_are_added_one_by_one_and_dated_when_the_spec_changes_them(project, esl, edit):
    assert "Not run yet as the spec now stands: basic" in esl("run", TINY, "--system", "efg").err
    first = measured()
    esl("run", TINY, "--system", "basic")
    assert measured().keys() == {"efg", "basic"}
    assert measured()["efg"] == first["efg"]
    edit(TINY, "without: [pos]", "without: [word]")
    esl("run", TINY, "--system", "efg")
    assert measured() == first


@pytest.mark.parametrize("options", [["--dev-only"], ["--set", "seeds=0"], ["--set", "learner.epochs=1"]])
def test_trying_something_out_never_replaces_a_result(project, esl, options):
    esl("run", TINY)
    before = RESULT.read_bytes()
    assert esl("run", TINY, "--system", "basic", *options).status == 0
    assert RESULT.read_bytes() == before


def test_a_namesake_spec_does_not_take_the_result(project, esl, edit):
    esl("run", TINY)
    before = RESULT.read_bytes()
    Path("other").mkdir()
    Path("other/tiny.yaml").write_text(Path(TINY).read_text().replace("[0, 1]", "[0]"))
    assert "belongs to experiments/tiny.yaml" in esl("run", "other/tiny.yaml").err
    assert RESULT.read_bytes() == before


def test_a_missing_corpus_keeps_the_result(project, esl, edit):
    esl("run", TINY)
    before = RESULT.read_bytes()
    Path(TINY).write_text("task: chunk\ncorpus: {name: conll2000, path: nowhere}")
    assert esl("run", TINY).status == 1
    assert esl("run", TINY, "--skip-missing", "--json").json == []
    assert RESULT.read_bytes() == before


def test_a_result_is_written_from_finished_runs(project, esl, edit, monkeypatch):
    esl("run", TINY)
    before = RESULT.read_bytes()
    RESULT.unlink()
    assert esl("results", TINY).status == 0
    assert RESULT.read_bytes() == before
    RESULT.unlink()
    monkeypatch.setitem(REVISIONS, "chunk", -1)
    assert "out of date for efg; basic" in esl("results", TINY).err
    edit(TINY, "epochs: 2", "epochs: 9")
    assert "no finished run has the settings" in esl("results", TINY).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "has format 3"),
        ('"score": ', '"score": 1', "is not that of its counts"),
        ('"data": "e', '"data": "A', "is damaged"),
        ("\n", "\n<<<<<<< HEAD\n", "is damaged"),
    ],
)
def test_a_damaged_result_is_named(project, esl, edit, old, new, message):
    esl("run", TINY)
    edit(RESULT, old, new)
    finished = esl("report")
    assert "tiny.json" in finished.err
    assert message in finished.err
    assert not Path("reports").exists()


@pytest.mark.slow
def test_reproducing_trains_afresh_and_finds_the_same_or_fails(project, esl):
    esl("run", TINY)
    n_runs = len(analysis.tracked_runs("reported"))
    assert esl("reproduce", TINY).out.count("identical") == 2
    assert len(analysis.tracked_runs("reported")) == n_runs + 4

    result = read_result(RESULT)
    efg, basic = result.systems
    runs = [replace(run, test=other.test) for run, other in zip(basic.runs, efg.runs, strict=True)]
    write_result(RESULT, replace(result, systems=[efg, replace(basic, runs=runs)]))
    before = RESULT.read_bytes()
    finished = esl("reproduce", TINY, "--system", "basic")
    assert (finished.status, RESULT.read_bytes()) == (1, before)
    assert "reported: basic differs" in finished.err


def test_committed_results_open():
    for path in (Path(__file__).parents[3] / "results").glob("*.json"):
        assert read_result(path).name == path.stem == json.loads(path.read_bytes())["name"]
