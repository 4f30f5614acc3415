"""Keeping a spec's result file up to date, system by system."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from esl_lab.errors import EslError
from esl_lab.home import esl_home, project_root
from esl_lab.lab.identity.pretrained import with_short_names
from esl_lab.lab.results.file import RESULTS_FOLDER, read_result, write_result
from esl_lab.lab.results.freshness import Expectation, out_of_date_lines
from esl_lab.lab.results.recipes import portable, recipe_of
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.layers import builtin_specs
from esl_lab.lab.specs.outside import OutsideSystem
from esl_lab.lab.specs.systems import System, label_of

# Where a corpus lies changes no result.
_CORPUS_PATH = "corpus.path"


def result_path(spec: Spec) -> Path:
    return project_root() / RESULTS_FOLDER / f"{spec.stem}.json"


def _spec_file(spec: Spec) -> str | None:
    path, root = spec.path.resolve(), project_root().resolve()
    if path in (builtin.resolve() for builtin in builtin_specs().values()):
        return f"experiments/{path.name}"
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def why_not_recorded(spec: Spec) -> str | None:
    """Only a spec as it is written has a result, so that no trial of a setting replaces a reported figure."""
    if set(spec.overrides) - {_CORPUS_PATH}:
        return "--set changes the spec"
    if not spec.report:
        return "the spec says report: false"
    if _spec_file(spec) is None:
        return f"the spec lies outside {project_root()}"
    path = result_path(spec)
    if path.exists() and (owner := read_result(path).spec_file) != _spec_file(spec):
        return f"{path} belongs to {owner}; rename the spec, or delete that file"
    return None


def record_result(spec: Spec, records: Sequence[RunRecord]) -> Result:
    """Write the systems whose runs are all among `records`.

    Any other keeps its earlier runs, which are marked if they are out of date.
    """
    if reason := why_not_recorded(spec):
        raise EslError(f"no result is written, because {reason}")
    # The spec is read again, for the systems that `--system` left out and for edits made during training.
    overrides = [f"{key}={json.dumps(value)}" for key, value in spec.overrides.items()]
    whole = load_spec(spec.path, overrides, corpus=spec.listed_as)
    expectation, path = Expectation(whole), result_path(spec)
    esl_home().mkdir(parents=True, exist_ok=True)
    with FileLock(esl_home() / "results.lock"):
        earlier = {system.key: system for system in read_result(path).systems} if path.exists() else {}
        systems = [
            _best_known(row, records, earlier.get((row.name, row.variant)), expectation)
            if isinstance(row, System)
            else _outside_row(row, records, earlier.get((row.name, row.variant)), expectation)
            for row in whole.rows
        ]
        result = Result(
            name=path.stem,
            spec_file=str(_spec_file(spec)),
            description=whole.description,
            task=whole.task,
            corpus=whole.corpus_name,
            corpus_title=whole.entry.title if whole.entry else whole.corpus_name,
            is_catalogued=whole.entry is not None,
            systems=systems,
            corpus_lay_elsewhere=_CORPUS_PATH in spec.overrides,
        )
        write_result(path, result)
    return result


def _best_known(
    system: System, records: Sequence[RunRecord], earlier: SystemResult | None, expectation: Expectation
) -> SystemResult:
    """The system's new runs if they are complete, or else its earlier ones. Up-to-date runs come first."""
    key, options = (system.name, system.variant), system.options
    runs = [
        replace(run, settings=portable(with_short_names(run.settings)))
        for run in records
        if (run.system, run.variant) == key
    ]
    candidates = []
    if runs and expectation.has_every_run(key, runs):
        is_version_1 = any(run.identity is None for run in runs)
        candidates.append(SystemResult.of(runs, recipe_of(expectation.spec, system) if is_version_1 else ""))
    if earlier and earlier.runs:
        candidates.append(earlier)
    best = _freshest(candidates, expectation) or SystemResult(*key)
    trials, tuned = expectation.trials(key), expectation.tuned_keys(key)
    return replace(best, note=options.note, trials=trials, tuned=tuned, dev_only=options.dev_only)


def _outside_row(
    system: OutsideSystem,
    records: Sequence[RunRecord],
    earlier: SystemResult | None,
    expectation: Expectation,
) -> SystemResult:
    """A cited figure as the spec has it now, or the scores of another tool's predictions, new or earlier."""
    key, options = (system.name, system.variant), system.options
    if options.cited:
        return SystemResult(*key, note=options.note, cited=options.cited)
    candidates = []
    if runs := [run for run in records if (run.system, run.variant) == key]:
        candidates.append(SystemResult.of(runs))
    if earlier and earlier.runs:
        candidates.append(earlier)
    return replace(_freshest(candidates, expectation) or SystemResult(*key), note=options.note)


def _freshest(candidates: Sequence[SystemResult], expectation: Expectation) -> SystemResult | None:
    """The first that is up to date, or else the first, marked with what has changed."""
    checked = [replace(found, out_of_date=expectation.changes_to(found)) for found in candidates]
    return min(checked, key=lambda found: bool(found.out_of_date), default=None)


def record_and_say(spec: Spec, records: Sequence[RunRecord]) -> str:
    """Record the result if the spec has one, and say what became of it."""
    if reason := why_not_recorded(spec):
        return f"No result file is written, because {reason}."
    result = record_result(spec, records)
    lines = [f"Wrote {result_path(spec)}."]
    if absent := [label_of(*system.key) for system in result.systems if not (system.runs or system.cited)]:
        lines.append(f"Not run yet as the spec now stands: {'; '.join(absent)}.")
    return "\n".join([*lines, *out_of_date_lines(result)])


def record_missing_corpus(spec: Spec) -> None:
    """Keep any measured figures. Where there is no result, write one in which nothing has run."""
    if why_not_recorded(spec):
        return
    path = result_path(spec)
    # Cited figures need no corpus, so they follow the spec even now.
    has_citations = any(system.options.cited for system in spec.outside)
    if not path.exists() or has_citations or read_result(path).cited:
        record_result(spec, [])
