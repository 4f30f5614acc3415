from pathlib import Path

import pytest

from esl_lab import read_corpus
from esl_lab.lab import analysis

TINY = "experiments/tiny.yaml"


@pytest.fixture
def runs(project, esl):
    """The `efg` and `basic` runs, with their models saved and their predictions written under those names."""
    found = esl("run", TINY, "--json", "--set", "seeds=0", "--set", "keep_model=true").json
    for run in found:
        analysis.load_model(run["run_id"][:10]).save(f"{run['system']}.esl")
        Path(run["system"]).write_text(esl("predict", f"{run['system']}.esl", "test.txt").out)
    return found


def with_gold(name):
    lines = zip(Path("test.txt").read_text().splitlines(), Path(name).read_text().splitlines(), strict=True)
    Path(f"{name}.both").write_text("".join(f"{gold} {own.rpartition(' ')[2]}\n" for gold, own in lines))
    return f"{name}.both"


def test_runs_and_their_predictions_compare_alike(runs, esl):
    by_run = esl("compare", *(run["run_id"] for run in runs), "--json").json
    assert by_run["points"] == pytest.approx(runs[0]["score"] - runs[1]["score"])
    assert 0 < by_run["low"] < by_run["points"] < by_run["high"]
    assert esl("compare", "efg", "basic", "--task", "chunk", "--gold", "test.txt", "--json").json == by_run
    assert esl("compare", with_gold("efg"), with_gold("basic"), "--task", "chunk", "--json").json == by_run
    assert by_run["verdict"] == "ahead"
    assert "A is behind" in esl("compare", "basic", "efg", "--task", "chunk", "--gold", "test.txt").out


def test_agreeing_on_a_small_test_set_is_level_only_within_a_wide_margin(runs, esl):
    same = ("compare", "efg", "efg", "--task", "chunk", "--gold", "test.txt")
    assert "undecided" in esl(*same).out
    assert "level within 5 points" in esl(*same, "--margin", 5).out


def test_only_the_same_sentences_can_be_paired(runs, esl, edit):
    def run_id(*options):
        return esl("run", TINY, "--json", "--system", "efg", "--set", "seeds=0", *options).json[0]["run_id"]

    assert (
        esl("compare", runs[0]["run_id"], run_id("--set", "train_sentences=20"), "--json").json["points"] > 0
    )
    edit(with_gold("basic"), "B-NP", "B-VP")
    assert "their gold column" in esl("compare", with_gold("efg"), "basic.both", "--task", "chunk").err
    edit("test.txt", "the ", "thy ")
    assert "different test data" in esl("compare", runs[0]["run_id"], run_id()).err


@pytest.mark.parametrize(
    ("sides", "message"),
    [(["test.txt"] * 2, "name their task"), (["x'y"] * 2, "not a run's id"), (["0" * 32] * 2, "no run 000")],
)
def test_what_cannot_be_compared_is_named(project, esl, sides, message):
    assert message in esl("compare", *sides).err


def test_tracked_runs_are_tables(runs):
    table = analysis.run_table("reported").set_index("run_id")
    assert table.loc[runs[0]["run_id"], ["features.kind", "test_score"]].tolist() == ["efg", runs[0]["score"]]
    curve = analysis.curve_table("reported").query(f"run_id == '{runs[0]['run_id']}'")
    assert (curve["epoch"].tolist(), curve["dev_score"].max()) == ([1, 2], runs[0]["dev_score"])


def test_explain_accounts_for_what_predict_wrote(runs, esl):
    decisions = esl("explain", "basic.esl", "test.txt", "--sentence", 3, "--json").json
    predicted = read_corpus("basic")
    assert [decision["word"] for decision in decisions] == predicted.sentences("1")[2]
    assert [decision["chosen"][2:] for decision in decisions] == [
        tag[2:] for tag in predicted.sentences("3")[2]
    ]
    second = decisions[1]
    assert sum(feature["lead"] for feature in second["features"]) == pytest.approx(second["lead"])
    text = esl("explain", "basic.esl", "test.txt", "--sentence", 3, "--token", 2, "--top", 2).out
    assert text.startswith(f"2. {second['word']}: {second['chosen']} beats {second['rival']} by")
    assert f"{len(second['features']) - 2} others" in text
    assert "has 80" in esl("explain", "basic.esl", "test.txt", "--sentence", 81).err


def test_a_run_is_set_against_a_file_on_its_own_corpus(runs, esl, edit):
    # A reused run would name the files of the folder in which it was first made.
    efg, basic = (run["run_id"] for run in esl("run", TINY, "--json", "--force", "--set", "seeds=0").json)
    by_run = esl("compare", efg, basic, "--json").json
    assert esl("compare", efg[:8], "basic", "--json").json == by_run
    assert esl("compare", "efg", basic, "--json").json == by_run
    assert esl("compare", efg, with_gold("basic"), "--task", "chunk", "--json").json == by_run
    assert "the tokens differ" in esl("compare", efg, "train.txt").err
    assert "is for chunk, and not for pos" in esl("compare", efg, "basic", "--task", "pos").err
    assert "basik is neither a file nor a run's id" in esl("compare", "efg", "basik").err

    Path("moved.txt").write_text(Path("test.txt").read_text())
    edit("test.txt", "B-NP", "B-VP")
    assert "no longer what the run was scored on" in esl("compare", efg, "basic").err
    Path("test.txt").unlink()
    assert "--gold" in esl("compare", efg, "basic").err
    assert esl("compare", efg, "basic", "--gold", "moved.txt", "--json").json == by_run
