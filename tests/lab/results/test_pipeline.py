import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from esl_lab.lab.published import specs_of_the_papers
from esl_lab.lab.results.pipeline_inputs import inputs_of
from esl_lab.lab.specs import load_spec
from esl_lab.lab.specs.layers import builtin_specs

ROOT = Path(__file__).parents[3]
PIPELINES = {
    "dvc.yaml": "papers",
    "pipelines/extended/dvc.yaml": "extended",
    "pipelines/tuning/dvc.yaml": "tuning",
    "pipelines/pretrained/dvc.yaml": "pretrained",
}
TINY = "experiments/tiny.yaml"


def listed(pipeline):
    return YAML(typ="safe").load(ROOT / pipeline)["vars"][0][PIPELINES[pipeline]]["specs"]


def test_the_default_pipeline_is_the_papers_tables():
    assert sorted(listed("dvc.yaml")) == sorted(specs_of_the_papers())


def test_inputs_change_with_what_can_change_a_result_and_nothing_else(project, edit):
    def changed_by(path, old, new):
        before = inputs_of(load_spec("experiments/child.yaml"))
        edit(path, old, new)
        return [
            key
            for key, value in inputs_of(load_spec("experiments/child.yaml")).items()
            if value != before[key]
        ]

    Path("experiments/own.txt").write_text("word[0]\n")
    Path("experiments/child.yaml").write_text(
        "extends: tiny.yaml\nsystems: {manual: {features: {templates: own.txt}}}"
    )
    assert changed_by(TINY, "task:", "# A comment.\ntune: {trials: 3}\ntask:") == []
    assert changed_by("train.txt", "\n\n", "\n\n\n") == []
    assert changed_by("experiments/own.txt", "word", "# A comment.\nword") == []
    assert changed_by(TINY, "epochs: 2", "epochs: 3") == ["spec"]
    assert changed_by("experiments/own.txt", "0", "1") == ["spec"]
    assert changed_by("test.txt", "B-NP", "B-VP") == ["corpus"]


@pytest.fixture
def dvc(project, edit, tmp_path_factory):
    """Runs DVC on the project's real pipeline files, with tiny specs in their lists."""
    (project / ".dvc").mkdir()
    shutil.copy(ROOT / ".dvc/config", project / ".dvc")
    shutil.copy(ROOT / ".dvcignore", project)
    shutil.copytree(
        ROOT / "pipelines", project / "pipelines", ignore=shutil.ignore_patterns("inputs", "dvc.lock")
    )
    shutil.copytree(ROOT / "esl_lab", project / "esl_lab", ignore=shutil.ignore_patterns("__pycache__"))
    Path("report.yaml").write_text("include: [esl_lab/lab/published.yaml]")
    edit(TINY, "seeds: [0, 1]", "tune: {trials: 2}")
    Path("experiments/extra.yaml").write_text("extends: tiny.yaml\nscheme: iob2")
    Path("experiments/licensed.yaml").write_text(
        "task: parse\ncorpus: {name: conllx_portuguese, path: nowhere}"
    )
    for pipeline, specs in zip(
        PIPELINES, (["tiny", "licensed"], ["extra"], ["tiny"], ["extra"]), strict=True
    ):
        values = YAML(typ="safe").load(ROOT / pipeline)
        values["vars"][0][PIPELINES[pipeline]]["specs"] = specs
        YAML().dump(values, project / pipeline)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DVC_SITE_CACHE_DIR": str(tmp_path_factory.mktemp("dvc")),
    }

    def run(*arguments, program="dvc", **variables):
        done = subprocess.run(
            [program, *arguments], env=environment | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("init", "--quiet", program="git")
    return run


def stages_run(output):
    return [line.split("'")[1] for line in output.splitlines() if line.startswith("Running stage")]


@pytest.mark.slow
def test_dvc_goes_from_corpora_to_reports_and_reruns_only_what_changed(dvc, edit):
    output = dvc("repro")
    assert sorted(stages_run(output)) == ["inputs", "report", "run@licensed", "run@tiny", "summary"]
    summary = output.partition("Running stage 'summary'")[2]
    assert "Reran:\n  tiny: efg; basic" in summary
    assert "Not run, for lack of a corpus:\n  licensed (needs conllx_portuguese): efg" in summary
    assert "conllx_portuguese,efg,,not run" in Path("reports/results.csv").read_text()
    dvc("add", ".", program="git")
    dvc(
        "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Results", program="git"
    )

    edit("esl_lab/tasks/tagging/chunk.py", "class ChunkTask", "# A comment.\nclass ChunkTask")
    assert stages_run(dvc("repro", PYTHONPATH=".")) == ["inputs", "summary"]

    edit(TINY, "without: [pos]", "without: [word]")
    output = dvc("repro", ESL_JOBS="2")
    assert stages_run(output) == ["inputs", "run@tiny", "report", "summary"]
    assert "tiny: there is a change in its settings" in output
    (changes,) = json.loads(dvc("metrics", "diff", "--json")).values()
    assert list(changes) == ["tiny.basic"]
    assert changes["tiny.basic"]["diff"] > 0
    (plot,) = json.loads(dvc("plots", "show", "--json"))["data"]["reports/curves.csv"]
    assert {point["system"] for point in plot["content"]["data"]["values"]} == {"efg", "basic"}


@pytest.mark.slow
def test_the_other_pipelines_write_a_result_and_a_tuned_spec(dvc):
    dvc("repro", "pipelines/extended/dvc.yaml", "pipelines/tuning/dvc.yaml")
    assert [path.name for path in Path("results").iterdir()] == ["extra.json"]
    assert [system.options.trials for system in load_spec("experiments/tiny.tuned.yaml").systems] == [2, 2]


def test_every_built_in_spec_is_in_one_pipeline():
    reported = [name for name in builtin_specs() if not name.endswith(".tuned") and load_spec(name).report]
    run = [name for pipeline in PIPELINES if "tuning" not in pipeline for name in listed(pipeline)]
    assert sorted(run) == sorted(reported)
    assert set(listed("pipelines/tuning/dvc.yaml")) <= set(reported)
