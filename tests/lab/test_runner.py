import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

from esl_lab import Model, evaluate, read_corpus
from esl_lab.corpus.catalogue.sample import synthetic_chunks
from esl_lab.corpus.formats import parse_corpus
from esl_lab.lab.identity.behaviour import REVISIONS
from esl_lab.lab.runner import run_spec
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.splits import subsample
from esl_lab.lab.runs.timing import ChargedCache, Stopwatch
from esl_lab.lab.specs import load_spec
from esl_lab.lab.tracking.tracker import escape
from esl_lab.learners.training import FitCache


def test_the_built_in_sample_compares_three_systems(esl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = esl("run", "sample", "--set", "seeds=0", "--json").json
    assert [run["system"] for run in runs] == ["efg", "manual", "kernel"]
    assert all(run["score"] > 97 and run["train_seconds"] > 0 and run["run_id"] for run in runs)
    table = esl("run", "sample", "--set", "seeds=0").out
    assert "Synthetic" in table
    assert all(f"{run['score']:.2f}" in table for run in runs)


def test_the_published_figure_stands_beside_a_test_score_only(esl, mirror, tmp_path):
    mirror("conll2000")
    (tmp_path / "small.yaml").write_text(
        "{task: chunk, corpus: conll2000, train_sentences: 50, report: false}"
    )
    assert "94.12" in esl("run", tmp_path / "small.yaml").out
    assert "94.12" not in esl("run", tmp_path / "small.yaml", "--dev-only").out


def test_a_run_logs_all_that_is_needed_to_read_and_repeat_it(write_spec, store, tracked):
    spec = write_spec(seeds=[3], variant="v", learner={"refit": True})
    (record,) = run_spec(spec).records
    (run,) = tracked(spec)
    assert (run.info.run_id, run.info.status) == (record.run_id, "FINISHED")
    assert {
        "system": "efg",
        "variant": "v",
        "seed": "3",
        "learner.epochs": "3",
    }.items() <= run.data.params.items()
    assert (run.data.tags["data_hash"], run.data.tags["code_hash"]) == (
        record.data_hash,
        record.identity.behaviour,
    )
    assert (run.data.metrics["dev_score"], run.data.metrics["test_score"]) == (
        record.dev.score,
        record.test.score,
    )
    main = [epoch for epoch in record.history if epoch.stage == "main"]
    for name in ("mistakes", "dev_score", "seconds", "active_features"):
        curve = store.client.get_metric_history(record.run_id, f"by_epoch/{name}")
        assert [(p.step, p.value) for p in curve] == [(epoch.number, getattr(epoch, name)) for epoch in main]
    assert "by_epoch/refit/mistakes" in run.data.metrics

    assert RunRecord.from_json(store.artifact(record.run_id, "record.json")).to_json() == record.to_json()
    predicted = parse_corpus(
        gzip.decompress(store.artifact(record.run_id, "predictions/test.txt.gz")).decode()
    )
    assert evaluate("chunk", read_corpus("test.txt"), predicted).score == record.test.score
    assert str(record.templates["tokens"][-1]) in store.artifact(record.run_id, "templates.txt").decode()
    Path("again.yaml").write_bytes(store.artifact(record.run_id, "spec.yaml"))
    assert run_spec("again.yaml").records[0].test.score == record.test.score


def test_the_development_score_is_from_before_the_refit(write_spec):
    (plain,), (refitted,) = (
        run_spec(write_spec(learner={"refit": refit})).records for refit in (False, True)
    )
    assert refitted.dev.score == plain.dev.score == max(epoch.dev_score for epoch in plain.history)
    assert (plain.n_train, refitted.n_train) == (150, 210)
    assert refitted.test.score != plain.test.score


def test_dev_only_never_opens_the_test_set(esl, write_spec):
    Path("test.txt").unlink()
    spec = write_spec()
    (run,) = esl("run", spec, "--dev-only", "--json").json
    assert (run["scored_on"], run["score"]) == ("dev", run["dev_score"])
    assert "test.txt: No such file" in esl("run", spec).err


def test_a_finished_run_is_repeated_only_if_something_changed(esl, write_spec, monkeypatch):
    Path("t.txt").write_text("word[0] pos[0]\n")
    spec = write_spec(systems={"manual": {"features": {"templates": "t.txt"}}})

    def run_id(*options):
        return esl("run", spec, "--json", *options).json[0]["run_id"]

    seen = [run_id()]
    assert run_id() == run_id("--set", "note=new") == seen[0]
    seen += [run_id("--force"), run_id("--set", "seeds=1"), run_id("--set", "learner.margin=1")]
    Path("t.txt").write_text("word[0] pos[1]\n")
    seen.append(run_id())
    Path("train.txt").write_text(Path("train.txt").read_text() + "it PRP B-NP\n")
    seen.append(run_id())
    monkeypatch.setitem(REVISIONS, "chunk", -1)
    seen.append(run_id())
    assert len(set(seen)) == 7


def test_a_warm_cache_gives_the_result_of_a_cold_one(write_spec):
    spec = load_spec(write_spec(seeds=[0, 1], folds=2))
    planned = plan_jobs(spec)
    for job, record in zip(planned, run_spec(spec).records, strict=True):
        model = Model("chunk", **record.settings).fit(job.data.train, job.data.dev)
        assert model.score(job.data.test) == record.test.score


def test_what_a_fit_finds_in_the_cache_is_charged_at_the_time_it_took():
    shared, first, second = FitCache(), Stopwatch(), Stopwatch()
    ChargedCache(shared, "scope", first).get("trees", lambda: first.add(1000))
    cache = ChargedCache(shared, "scope", second)
    for _ in range(2):
        cache.get("trees", pytest.fail)
    assert 1000 <= second.seconds < 2000


def test_cross_validation_leaves_the_test_set_closed(esl, write_spec):
    Path("test.txt").unlink()
    spec = write_spec(folds=3)
    assert [run["fold"] for run in esl("run", spec, "--json").json] == [0, 1, 2]
    assert sum(len(job.data.test) for job in plan_jobs(load_spec(spec))) == 210
    assert "3-fold cross-validation" in esl("run", spec).out


def test_training_samples_are_nested():
    corpus = synthetic_chunks(200)
    small, large = (subsample(corpus, size).sentences("word") for size in (20, 80))
    assert (len(small), len(large)) == (20, 80)
    assert all(sentence in large for sentence in small)


def test_sweeps_vary_what_they_say_and_are_drawn(esl, write_spec, shared_home):
    Path("test.txt").unlink()
    systems = {
        "basic": {"grid": {"train_sentences": [20, None]}, "score_train": True},
        "efg": {"grid": {"features.max_templates": [0, 4]}},
        "kernel": {"ablate": ["word"]},
    }
    spec = write_spec(systems=systems)
    small, large, none, four, whole, ablated = run_spec(spec).records
    assert (small.n_train, large.n_train) == (20, 150)
    assert small.dev.score < large.dev.score < large.train.score
    assert len(four.templates["tokens"]) - len(none.templates["tokens"]) == 4
    assert ["word" in str(run.templates) for run in (whole, ablated)] == [True, False]
    assert esl("run", spec).status == 0
    assert (shared_home / "studies" / spec.stem / "sweep.png").read_bytes().startswith(b"\x89PNG")


def test_one_failing_system_spares_the_others(esl, write_spec, tracked):
    systems = {"huge": {"features": {"kind": "kernel", "degree": 16}, "seeds": [0, 1]}, "kernel": {}}
    spec = write_spec(systems=systems, basic_features={"word": "-9..9"})
    done = esl("run", spec, "--json")
    assert (done.status, [run["system"] for run in json.loads(done.out)]) == (1, ["kernel"])
    assert done.err.count("systems.huge.features.degree") == 1
    assert "Traceback" not in done.err
    assert sorted(run.info.status for run in tracked(spec)) == ["FAILED", "FAILED", "FINISHED"]


def test_any_label_can_be_logged(write_spec, tracked):
    labels = ["PRP$", "a+b", "a/b", ".", "..", "[x]", "né", "a:b", "<b>"]
    text = "".join(f"w{number} X B-{label}\n\n" for number, label in enumerate(labels))
    for part in ("train", "dev", "test"):
        Path(f"{part}.txt").write_text(text, encoding="utf-8")
    spec = write_spec(systems={"[a/b] $x$": {"features": "basic"}})
    run_spec(spec).raise_failures()
    logged = tracked(spec)[0].data.metrics
    assert len({escape(label) for label in labels}) == len(labels)
    assert all(any(key.endswith(f"/{escape(label)}/f1") for key in logged) for label in labels)


def test_a_deleted_experiment_does_not_block_its_name(write_spec, store, tracked):
    spec = write_spec()
    run_spec(spec)
    store.client.delete_experiment(tracked(spec)[0].info.experiment_id)
    (record,) = run_spec(spec).records
    assert [run.info.run_id for run in tracked(spec)] == [record.run_id]


def test_a_logged_model_loads_with_pyfunc(write_spec, store, monkeypatch):
    import mlflow

    (record,) = run_spec(write_spec()).records
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    loaded = mlflow.pyfunc.load_model(f"runs:/{record.run_id}/model")
    test = read_corpus("test.txt")
    predicted = parse_corpus(loaded.predict(Path("test.txt").read_text()))
    assert evaluate("chunk", test, predicted).score == record.test.score

    sentences = [
        list(zip(*pair, strict=True)) for pair in zip(test.sentences("1"), test.sentences("2"), strict=True)
    ]
    assert loaded.predict(sentences) == predicted.sentences("3")
    rows = [(tag, word, number) for number, sentence in enumerate(sentences) for word, tag in sentence]
    table = loaded.predict(pd.DataFrame(rows, columns=["pos", "word", "sentence"]))
    assert table["chunk"].tolist() == predicted["3"].strings()
