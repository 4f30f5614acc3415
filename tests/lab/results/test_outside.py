import json
from pathlib import Path

import numpy as np
import pytest

from esl_lab import evaluate, read_corpus
from esl_lab.corpus.formats import render_corpus
from esl_lab.errors import EslError
from esl_lab.lab import analysis
from esl_lab.lab.identity.probe_corpus import probe_text
from esl_lab.lab.results import read_result
from esl_lab.lab.results.contrasts import contrasts
from esl_lab.lab.results.pipeline_inputs import inputs_of
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.splits import SplitLoader
from esl_lab.lab.specs import load_spec
from esl_lab.lab.specs.yaml_text import dump_yaml

pytestmark = pytest.mark.slow

TINY, RESULT, TOOL = "experiments/tiny.yaml", Path("results/tiny.json"), Path("tool.txt")
OUTSIDE = """\
systems:
  tool-1.2: {predictions: ../tool.txt, gold_inputs: [pos], pretrained: GloVe}
  paper: {cited: {score: 91.5, recall: 90, source: Doe (2004)}, note: Other features.}"""


def without_verbs(text):
    return text.replace("B-VP", "O").replace("I-VP", "O")


@pytest.fixture
def spec(project, edit):
    """The tiny spec with a tool that finds every chunk but the verbs, and with a cited figure."""
    TOOL.write_text(without_verbs(Path("test.txt").read_text()))
    edit(TINY, "systems:", OUTSIDE)
    edit(TINY, "  basic: {without: [pos]}\n", "")
    return TINY


def test_predictions_and_cited_figures_are_rows_of_the_result(spec, project, esl):
    done = esl("run", spec)
    assert "Not run yet" not in done.err
    result = read_result(RESULT)
    tool, paper, efg = result.systems
    assert (result.measured, result.cited) == ([tool, efg], [paper])
    assert tool.score == evaluate("chunk", read_corpus("test.txt"), read_corpus(TOOL)).score < 100
    assert (tool.predictions, tool.pretrained, tool.runs[0].gold_inputs) == ("tool.txt", "GloVe", ["pos"])
    assert (paper.cited.score, paper.cited.source, paper.note) == (91.5, "Doe (2004)", "Other features.")
    assert str(project) not in RESULT.read_text()

    difference = contrasts(result.measured)[tool.key].difference
    assert difference.points == pytest.approx(tool.score - efg.score)
    assert difference.is_significant
    assert difference.interval_text in done.out
    assert analysis.results_table().set_index("system").loc["tool-1.2", "status"] == "measured"


def test_a_row_is_dated_by_what_its_file_says_and_not_by_where_it_lies(spec, esl, edit):
    esl("run", spec, "--system", "tool-1.2")
    hashes = inputs_of(load_spec(spec))
    TOOL.write_bytes(TOOL.read_bytes().replace(b"\n", b"\r\n"))
    assert inputs_of(load_spec(spec)) == hashes
    edit(TOOL, "B-PP", "O")
    assert "tool-1.2: there is a change in its predictions" in esl("status").out
    assert inputs_of(load_spec(spec))["outside"] != hashes["outside"]
    assert "the spec has changed" in esl("reproduce", spec, "--system", "tool-1.2").out

    esl("results", spec)
    assert "identical" in esl("reproduce", spec, "--system", "tool-1.2").out
    edit("train.txt", "B-NP", "B-PP")
    TOOL.rename("elsewhere.txt")
    assert "tool-1.2" not in esl("status").out
    edit(spec, "../tool.txt", "../elsewhere.txt")
    assert "tool-1.2" not in esl("status").out
    edit("test.txt", "B-NP", "B-PP")
    assert "a change in its test data" in esl("status").out
    edit(spec, "91.5", "92.5")
    assert "paper: there is a change in what the spec cites" in esl("status").out


def test_a_cited_figure_needs_no_corpus(project, esl, edit):
    Path(TINY).write_text("task: quote\ncorpus: globoquotes\nsystems: {efg: {}, etl: {cited: 71.26}}\n")
    for score in ("71.26", "71.3"):
        edit(TINY, "71.26", score)
        assert esl("run", TINY, "--skip-missing").status == 0
        assert [system.cited.score for system in read_result(RESULT).cited] == [float(score)]


@pytest.mark.parametrize(
    "layout",
    [
        lambda gold, own: own[-1],
        lambda gold, own: f"{own[0]}\t{own[-1]}",
        lambda gold, own: " ".join([*gold, own[-1]]),
    ],
    ids=["tags alone", "words and tags", "a column added"],
)
def test_the_usual_layouts_of_other_tools_score_alike(spec, layout):
    (expected,) = run_spec(load_spec(spec).only(["tool-1.2"]), quiet=True).records
    lines = zip(Path("test.txt").read_text().splitlines(), TOOL.read_text().splitlines(), strict=True)
    TOOL.write_text("".join(f"{layout(gold.split(), own.split()) if gold else ''}\n" for gold, own in lines))
    (found,) = run_spec(load_spec(spec).only(["tool-1.2"]), quiet=True).records
    assert np.array_equal(found.test.counts, expected.test.counts)


def tags_alone(text):
    return "".join(f"{line.rpartition(' ')[2]}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.partition("\n\n")[2], "the tokens differ"),
        (lambda text: text.replace("\n\n", "\n", 1), "a sentence starts at"),
        (lambda text: text.rstrip().rpartition("\n\n")[0], "tool.txt ends early"),
        (lambda text: tags_alone(text).partition("\n")[2], "a sentence starts at"),
        (lambda text: "", "holds no tokens"),
    ],
)
def test_a_misaligned_file_stops_the_run_before_training(spec, esl, spoil, message):
    esl("run", spec, "--system", "tool-1.2")
    before = RESULT.read_bytes()
    TOOL.write_text(spoil(TOOL.read_text()))
    done = esl("run", spec)
    assert done.status == 1
    assert "tiny.yaml, line 9: systems.tool-1.2.predictions: " in done.err
    assert message in done.err
    assert "seed 0" not in done.err
    assert RESULT.read_bytes() == before
    assert "no longer fit" in esl("status").out


def test_development_runs_and_studies_open_no_predictions(spec, esl):
    TOOL.unlink()
    assert {run["system"] for run in esl("run", spec, "--dev-only", "--json").json} == {"efg"}
    assert [system.key for system in load_spec(spec, ["learner.epochs=1"]).declared] == ["efg"]
    assert "tool.txt: No such file" in esl("run", spec).err


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"cited": 194}, "systems.other.cited.score: Input should be less than or equal to 100"),
        ({"cited": None}, "systems.other.cited: give a file under predictions, or a score"),
        ({"cited": 90, "predictions": "a.txt"}, "is cited or has predictions"),
        ({"cited": 90, "gold_inputs": "pos"}, "this is for predictions"),
        ({"predictions": ["a.txt", "b.txt"]}, "give one file"),
        ({"predictions": "a.txt", "learner": {"epochs": 2}}, "systems.other.learner: unknown key"),
        ({"prediction": "a.txt"}, "'predictions'"),
        ({"cited": 90, "system": "efg"}, "two systems are called 'efg'"),
    ],
)
def test_a_faulty_row_is_refused_with_its_key(write_spec, system, message):
    with pytest.raises(EslError, match=message):
        load_spec(write_spec(systems={"efg": {}, "other": system}))


def test_a_spec_may_train_nothing(write_spec, esl):
    spec = write_spec(systems={"a": {"predictions": "test.txt"}, "b": {"predictions": "dev.txt"}})
    found = esl("run", spec, "--json", "--set", "systems.b.predictions=test.txt", "--set", "target=3").json
    assert [run["score"] for run in found] == [100, 100]
    assert "the corpus has none" in esl("run", spec, "--set", "corpus.test=[]").err


def test_each_fold_has_a_file_and_loses_what_tuning_used(write_spec):
    files = [f"fold{fold}.txt" for fold in range(3)]
    spec = load_spec(write_spec(folds=3, systems={"efg": {"trials": 1}, "tool": {"predictions": files}}))
    for fold, name in enumerate(files):
        Path(name).write_text(without_verbs(render_corpus(SplitLoader().splits(spec, fold).test)))
    records = run_spec(spec, quiet=True).records
    sizes = [len(record.test.counts) for record in records]
    assert sizes[:3] == sizes[3:]
    assert sizes[2] < sizes[0]
    assert analysis.comparison_table(records)["against"].tolist() == ["", "efg"]
    with pytest.raises(EslError, match="a file for each fold from 0 to 2"):
        load_spec(write_spec(folds=3, systems={"tool": {"predictions": files[:2]}}))


def test_character_spans_are_counted_by_sentence_as_a_run_counts_them(write_spec, esl):
    def write(name, numbers, spans):
        records = [{"text": f"Ann came at {n}. Then Bob left.", "spans": spans} for n in numbers]
        Path(name).write_text("".join(f"{json.dumps(record)}\n" for record in records))

    ann, bob = ({"start": start, "end": start + 3, "label": "PER"} for start in (0, 21))
    write("train.jsonl", range(10, 40), [ann, bob])
    write("test.jsonl", range(40, 50), [ann, bob])
    write("tool.jsonl", range(40, 50), [bob])
    spec = write_spec(
        corpus={"train": "train.jsonl", "dev": [], "test": "test.jsonl", "language": "en"},
        basic_features={"word": "-1..1"},
        allow=["overlap"],
        systems={"basic": {}, "tool": {"predictions": "tool.jsonl"}},
    )
    ours, tool = run_spec(spec, quiet=True).records
    assert tool.test.counts.tolist() == [[0, 0, 1], [1, 1, 1]] * 10
    compared = esl("compare", ours.run_id, "tool.jsonl", "--json").json
    assert (compared["units"], compared["b"]) == (20, tool.score)


@pytest.mark.parametrize(
    ("task", "layout", "settings"),
    [
        ("pos", "treebank", {"target": "xpos"}),
        ("lemma", "treebank", {}),
        ("clause", "clauses", {}),
        ("parse", "treebank", {"order": 1, "pruner": None, "predicted": {"pos": {"task": "pos"}}}),
        ("coref", "treebank", {}),
        ("quote", "stories", {}),
    ],
)
def test_a_models_own_output_scores_as_its_run_did(folder, esl, task, layout, settings):
    for first, part in ((0, "train"), (3, "dev"), (6, "test")):
        Path(part).write_text(probe_text(layout, range(first, first + 3)))
    files = {part: part for part in ("train", "dev", "test")}
    systems = {"basic": {"learner": {"epochs": 1}, **settings}, "tool": {"predictions": "out"}}
    Path("own.yaml").write_text(
        dump_yaml({"task": task, "corpus": files, "allow": ["overlap"], "systems": systems})
    )
    assert esl("export", "own.yaml", "-o", "model.esl").status == 0
    Path("out").write_text(esl("predict", "model.esl", "test").out)
    ours, tool = run_spec("own.yaml", force=True, quiet=True).records
    assert np.array_equal(tool.test.counts, ours.test.counts)
    compared = esl("compare", ours.run_id, "out", "--json").json
    assert (compared["a"], compared["points"]) == (ours.score, 0)
