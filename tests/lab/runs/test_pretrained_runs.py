"""Encoders and files of vectors in specs, identities, reports and clusters."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from esl_lab.lab.identity.settings import file_digests
from esl_lab.lab.results.pipeline_inputs import inputs_of
from esl_lab.lab.runs.execution import execute
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.workers import open_workers
from esl_lab.lab.specs import load_spec
from esl_lab.lab.specs.paths import with_absolute_paths, with_relative_paths
from esl_lab.learners.monitor import Monitor

pytestmark = pytest.mark.slow

ALONE = {"features": "none", "learner": {"epochs": 1}}
SPEC = """\
name: {name}
task: chunk
corpus: {{train: ../train.txt, test: ../test.txt}}
features: none
learner: {{epochs: 1}}
systems:
  dense: {{{setting}}}
"""


def test_paths_are_relative_to_the_spec(tmp_path):
    (tmp_path / "mine").mkdir()
    written = {
        "vectors": "v.txt",
        "encoder": "roberta-base",
        "lexicons": {"vectors": {"file": "l.txt"}},
        "basic_features": {"vectors": "-1..1"},
        "predicted": {"pos": {"encoder": {"name": "./absent"}, "vectors": {"file": "v.txt"}}},
        "systems": {"encoder": {"encoder": "mine", "grid": {"vectors": [None, "v.txt", {"file": "v.txt"}]}}},
    }
    found, vectors = with_absolute_paths(written, tmp_path), str(tmp_path / "v.txt")
    assert found == written | {
        "vectors": vectors,
        "lexicons": {"vectors": {"file": str(tmp_path / "l.txt")}},
        "predicted": {"pos": {"encoder": {"name": str(tmp_path / "absent")}, "vectors": {"file": vectors}}},
        "systems": {
            "encoder": {
                "encoder": str(tmp_path / "mine"),
                "grid": {"vectors": [None, vectors, {"file": vectors}]},
            }
        },
    }
    del found["systems"], written["systems"]
    assert with_relative_paths(found, tmp_path) == written


def identity(write_spec, **settings):
    (job,) = plan_jobs(load_spec(write_spec(systems={"dense": ALONE | settings})))
    return job.labels.identity


def test_vectors_count_by_their_contents(write_spec, write_vectors):
    def of_model_and_link(path):
        link = {"predicted": {"pos": {"vectors": path}}}
        digests = file_digests({"vectors": str(Path(path).resolve())})
        return identity(write_spec, vectors=path), identity(write_spec, vectors="b.txt", **link), digests

    for name, seed in {"a.txt": 0, "b.txt": 0, "c.txt": 1}.items():
        write_vectors(name, seed)
    first, moved, other = map(of_model_and_link, ("a.txt", "b.txt", "c.txt"))
    assert first == moved and all(ours != theirs for ours, theirs in zip(first, other, strict=True))
    assert identity(write_spec, vectors={"file": "a.txt", "max_words": 5}) != first[0]


def test_a_fault_in_the_vectors_is_found_before_any_run(esl, write_spec, tracked):
    Path("v.txt").write_text("a 1.0 2.0\nb 1.0\n")
    spec = write_spec(vectors="v.txt")
    assert "v.txt, line 2: 1 numbers" in esl("run", spec).err and not tracked(spec)
    assert "no such file of vectors" in esl("run", write_spec(vectors="absent.txt")).err


def test_a_command_reports_poor_coverage(esl, folder):
    Path("v.txt").write_text("the 1.0 2.0\n")
    options = ["--set", "vectors=v.txt", "--set", "learner.epochs=1", "--features", "none", "--no-track"]
    assert "has vectors for only" in esl("train", "chunk", "train.txt", "-o", "model.esl", *options).err


def reported(esl):
    assert esl("report").status == 0
    with Path("reports/results.csv").open(encoding="utf-8") as file:
        (row,) = (row for row in csv.DictReader(file) if row["system"] == "dense")
    return row["status"], row["pretrained"]


def test_results_name_the_vectors_and_follow_their_file(esl, project, write_vectors, edit, tracked):
    spec, path = Path("experiments/tiny.yaml"), write_vectors("lists/v.txt")
    spec.write_text(SPEC.format(name="with-vectors", setting="vectors: ../lists/v.txt"))
    assert esl("run", spec, "--json").json[0]["pretrained"] == "v.txt"
    assert tracked("with-vectors")[0].data.tags["pretrained"] == "v.txt"
    assert str(project) not in Path("results/tiny.json").read_text()
    assert (
        reported(esl) == ("measured", "v.txt") and "Pretrained" in Path("reports/specs/tiny.md").read_text()
    )

    inputs = inputs_of(load_spec(spec))
    write_vectors(path, seed=1)
    assert "tiny is out of date" in esl("status").out and inputs_of(load_spec(spec)) != inputs
    # Without the file, the figures stand, and an edit to the spec is still seen.
    path.unlink()
    assert "No result is known to be out of date" in esl("status").out
    edit(spec, "epochs: 1", "epochs: 2")
    assert "tiny is out of date" in esl("status").out


@pytest.mark.encoder
def test_an_encoder_counts_by_its_revision_layers_and_precision(write_spec, tiny_encoder, encoder_folder):
    def of(name=tiny_encoder, **settings):
        return identity(write_spec, encoder={"name": str(name), "precision": "float32"} | settings).settings

    assert of() == of(layers="1..2", revision="main")
    assert of(precision="auto") in (of(), of(precision="bfloat16"))
    assert len({of(), of(layers=2), of(precision="bfloat16"), of(revision="a" * 40, layers="1..2")}) == 4
    copy = shutil.copytree(encoder_folder, "copy")
    assert of(copy) == of(encoder_folder)
    Path(copy, "vocab.txt").write_text("[UNK]\n")
    assert of(copy) != of(encoder_folder)


@pytest.mark.encoder
def test_reports_need_neither_torch_nor_the_hub(
    esl, project, tiny_encoder, edit, monkeypatch, tracked, store
):
    spec = Path("experiments/tiny.yaml")
    spec.write_text(SPEC.format(name="with-encoder", setting=f"encoder: {{name: {tiny_encoder}}}"))
    assert tiny_encoder in esl("run", spec).out
    run_id = tracked("with-encoder")[0].info.run_id
    assert store.artifact(run_id, "model/requirements.txt").startswith(b"esl-lab[encoders] @ ")
    (stored,) = json.loads(Path("results/tiny.json").read_text())["systems"]
    assert len(stored["settings"]["encoder"]["revision"]) == 40

    monkeypatch.setattr("esl_lab.pretrained.checkpoints.has_libraries", lambda: False)
    assert reported(esl) == ("measured", tiny_encoder)
    assert "[encoders]" in esl("run", spec).err
    edit(spec, "{name:", "{layers: 1, name:")
    assert "tiny is out of date" in esl("status").out


@pytest.fixture
def on_another_machine(spawn, free_port, folder, network_log):
    """Does jobs on a real worker with its own working folder and caches, which cannot reach the Hub."""
    address, home = f"tcp://127.0.0.1:{free_port}", folder / "worker"
    home.mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    own = {"ESL_ENCODER_CACHE": str(home / "cache"), "HF_HUB_CACHE": str(home / "hub"), "HF_HUB_OFFLINE": "1"}
    spawn("scheduler", "--port", free_port, *local, module="dask", stderr=subprocess.DEVNULL)
    worker = spawn("worker", address, "--nthreads", 1, "--no-nanny", *local, module="dask", env=own, cwd=home)
    assert any("Registered to" in line for line in worker.stderr)

    def check(jobs):
        """Returns the names of the copies that the worker was sent."""
        with open_workers(scheduler=address) as workers:
            for job, outcome in workers.results(jobs, lambda job: Monitor()):
                assert not isinstance(outcome, Exception), outcome
                assert outcome.record.score == execute(job).record.score
        return sorted(path.name for path in home.glob("cache/copies/*/*"))

    return check


def test_a_worker_is_sent_the_vectors(write_spec, write_vectors, on_another_machine, monkeypatch):
    monkeypatch.setattr("esl_lab.lab.runs.copies._BYTES_AT_ONCE", 1000)
    path = write_vectors("lists/v.txt")
    jobs = plan_jobs(load_spec(write_spec(seeds=[0, 1], systems={"dense": ALONE | {"vectors": str(path)}})))
    # The driver still finds the file in its working folder, and the worker finds it nowhere.
    path.rename("v.txt")
    assert on_another_machine(jobs) == ["v.txt"]


@pytest.mark.encoder
def test_a_worker_is_sent_the_encoders(write_spec, tiny_encoder, encoder_folder, on_another_machine):
    link = {"predicted": {"pos": {"encoder": str(encoder_folder)} | ALONE}, "jackknife": 0}
    jobs = plan_jobs(load_spec(write_spec(systems={"dense": ALONE | {"encoder": tiny_encoder} | link})))
    encoder_folder.rename("tiny")
    assert on_another_machine(jobs) == [Path(tiny_encoder).name, "tiny"]


def test_systems_with_vectors_get_a_table_of_their_own(esl, project, write_vectors):
    write_vectors(Path("experiments/v.txt"))
    spec = Path("experiments/tiny.yaml")
    values = YAML(typ="safe").load(SPEC.format(name="beside-vectors", setting=""))
    values["systems"] = {
        "alone": {"features": "none"},
        "efg": {"features": "efg"},
        "plain": {"features": "efg", "vectors": None},
    }
    spec.write_text(json.dumps(values | {"vectors": "v.txt"}))
    scores = {run["system"]: f"{run['test_score']:.2f}" for run in esl("run", spec, "--json").json}
    assert esl("report").status == 0
    header, _, row = Path("reports/tables/pretrained.md").read_text().split("\n\n")[2].splitlines()
    cells = dict(zip(header.split(" | "), row.split(" | "), strict=True))
    shown = [cells[name] for name in ("Vectors: alone", "Vectors: EFG", "EFG without vectors")]
    assert shown == list(scores.values())
    difference = float(cells["With vectors, EFG minus: vectors alone"].split()[0])
    assert difference == pytest.approx(float(scores["efg"]) - float(scores["alone"]), abs=0.011)
    assert 'id="pretrained"' in Path("reports/report.html").read_text()
