"""Keeping a spec's result file up to date, system by system."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from esl_lab.errors import EslError
from esl_lab.files import read_text
from esl_lab.home import esl_home, project_root
from esl_lab.lab.results.file import RESULTS_FOLDER, read_result, write_result
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.jobs import Job, digest_of
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.layers import builtin_specs
from esl_lab.lab.specs.paths import PATH_KEYS
from esl_lab.lab.specs.systems import System, label_of
from esl_lab.lab.tracking.tracker import KEY_TAG, Tracker
from esl_lab.model import stored_settings

# Where a corpus lies changes no result.
_HARMLESS_OVERRIDES = {"corpus.path"}


def result_path(spec: Spec) -> Path:
    return project_root() / RESULTS_FOLDER / f"{spec.path.stem}.json"


def _spec_file(spec: Spec) -> str | None:
    path, root = spec.path.resolve(), project_root().resolve()
    if path in (builtin.resolve() for builtin in builtin_specs().values()):
        return f"experiments/{path.name}"
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def why_not_recorded(spec: Spec) -> str | None:
    """Only a spec as it is written has a result, so that no trial of a setting replaces a reported figure."""
    if set(spec.overrides) - _HARMLESS_OVERRIDES:
        return "--set changes the spec"
    if not spec.report:
        return "the spec says report: false"
    if _spec_file(spec) is None:
        return f"the spec lies outside {project_root()}"
    path = result_path(spec)
    if path.exists() and (owner := read_result(path).spec_file) != _spec_file(spec):
        return f"{path} belongs to {owner}; rename the spec, or delete that file"
    return None


def portable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with each file's name and a hash of its text in the place of its path."""

    def one(key: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return portable(value)
        if isinstance(value, list):
            return [portable(item) if isinstance(item, Mapping) else item for item in value]
        if key.rpartition(".")[2] in PATH_KEYS and isinstance(value, str) and Path(value).is_absolute():
            return f"{Path(value).name} ({digest_of(read_text(value))[:12]})"
        return value

    return {key: one(key, value) for key, value in sorted(values.items())}


def recipe_of(spec: Spec, system: System) -> str:
    """A hash of all that the spec says about a system and that could change its scores."""
    options = system.options.model_dump(include={"seeds", "train_sentences", "dev_only", "score_train"})
    files = [[Path(name).name for name in getattr(spec.corpus, part)] for part in ("train", "dev", "test")]
    corpus = (spec.corpus_name, files, spec.n_folds, spec.folds)
    return digest_of(spec.task, corpus, options, portable(system.settings))[:16]


def record_result(spec: Spec, records: Sequence[RunRecord]) -> Result:
    """Write the systems whose runs are all among `records`.

    Any other keeps its earlier figures, unless the spec has changed it since.
    """
    if reason := why_not_recorded(spec):
        raise EslError(f"no result is written, because {reason}")
    whole, path = load_spec(spec.path), result_path(spec)
    esl_home().mkdir(parents=True, exist_ok=True)
    with FileLock(esl_home() / "results.lock"):
        earlier = {system.key: system for system in read_result(path).systems} if path.exists() else {}
        # The file may have been edited while these systems ran.
        ran = {(system.name, system.variant): recipe_of(spec, system) for system in spec.systems}
        systems = []
        for system in whole.systems:
            key, recipe, options = (system.name, system.variant), recipe_of(whole, system), system.options
            runs = [
                replace(record, settings=portable(record.settings))
                for record in records
                if (record.system, record.variant) == key
            ]
            if len(runs) == len(options.seeds) * len(whole.folds) and ran.get(key) == recipe:
                found = SystemResult.of(runs, recipe)
            elif key in earlier and earlier[key].recipe == recipe:
                found = earlier[key]
            else:
                found = SystemResult(*key, recipe=recipe)
            systems.append(
                replace(found, note=options.note, trials=options.trials, dev_only=options.dev_only)
            )
        result = Result(
            name=path.stem,
            spec_file=str(_spec_file(spec)),
            description=whole.description,
            task=whole.task,
            corpus=whole.corpus_name,
            corpus_title=whole.entry.title if whole.entry else whole.corpus_name,
            is_catalogued=whole.entry is not None,
            systems=systems,
        )
        write_result(path, result)
    return result


def record_and_say(spec: Spec, records: Sequence[RunRecord]) -> str:
    """Record the result if the spec has one, and say what became of it."""
    if reason := why_not_recorded(spec):
        return f"No result file is written, because {reason}."
    systems = record_result(spec, records).systems
    absent = "; ".join(label_of(*system.key) for system in systems if not system.runs)
    return f"Wrote {result_path(spec)}." + f" Not run yet as the spec now stands: {absent}." * bool(absent)


def record_missing_corpus(spec: Spec) -> None:
    """Leave any result as it is. Where there is none, write one in which nothing has run."""
    if not result_path(spec).exists() and not why_not_recorded(spec):
        record_result(spec, [])


def _without_newer_defaults(labels: RunRecord, older: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, less those that an older run did not have and that are off."""

    def kept(values: Mapping[str, Any], old: Any, defaults: Any) -> dict[str, Any]:
        if not (isinstance(old, Mapping) and isinstance(defaults, Mapping)):
            return dict(values)
        return {
            key: kept(value, old.get(key), defaults.get(key)) if isinstance(value, Mapping) else value
            for key, value in values.items()
            if key in old or key not in defaults or value != defaults[key]
        }

    choices = {key: value for key, value in labels.settings.items() if key == "method"}
    return kept(
        labels.settings, older, stored_settings(labels.task, {"features": {"kind": labels.kind}, **choices})
    )


def finished_runs(spec: Spec) -> list[RunRecord]:
    """The tracked runs with the spec's settings and data, from whichever version of the code ran last."""
    tracker = Tracker(spec.name)
    runs = tracker.store.search([tracker.experiment_id], "attributes.status = 'FINISHED'")
    tags = [run.data.tags for run in runs if run.data.tags.get("esl.kind") == "run"]

    def find(job: Job) -> RunRecord | None:
        for own in tags:
            if own.get("mlflow.runName") == job.title and (record := tracker.find(own[KEY_TAG])):
                settings = _without_newer_defaults(job.labels, record.settings)
                labels = replace(job.labels, code_hash=record.code_hash, settings=settings)
                if replace(job, labels=labels).key == own[KEY_TAG]:
                    return job.labelled(record)
        return None

    return [record for job in plan_jobs(spec) if (record := find(job))]
