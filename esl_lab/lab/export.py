"""Turning one of a spec's systems into a model file."""

from dataclasses import replace
from pathlib import Path

from esl_lab.errors import EslError
from esl_lab.files import PathLike, atomic_write
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runner import Failure, open_runner
from esl_lab.lab.runs.checks import advising_for_specs, check_jobs
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT, Job
from esl_lab.lab.runs.plans import plan_jobs
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs import Spec, load_spec
from esl_lab.lab.specs.systems import System
from esl_lab.model.file import check_model_path


def export_model(
    spec: Spec | PathLike,
    output: PathLike,
    system: str | None = None,
    force: bool = False,
    quiet: bool = False,
) -> RunRecord:
    """Write the model of a system's first seed, and return the record of its run.

    A finished run's model is copied. Otherwise one is trained and tracked, with any refit, and is not scored
    on test data.

    Parameters
    ----------
    spec
        A loaded spec, a YAML file, or the name of a built-in spec.
    output
        The model file to write.
    system
        The system's key or name. It is needed if the spec has several.
    force
        Train even if a finished run has the model.
    quiet
        Print no progress.

    Examples
    --------
    >>> record = export_model(spec, "efg.esl", system="efg", quiet=True)
    """
    spec = spec if isinstance(spec, Spec) else load_spec(spec)
    chosen = _the_system(spec, system)
    # Checked before training, so that a slip costs no time.
    check_model_path(Path(output))
    spec = _for_one_model(spec, chosen)
    with advising_for_specs():
        (job,) = plan_jobs(spec)
        reading = check_jobs(spec, [job])
    with open_runner(spec, quiet=quiet) as runner:
        for line in [*spec.notices, _origin_of(spec, job), *reading]:
            runner.display.say(line)
        record = None if force else runner.tracker.earlier_run(job)
        if record is None:
            untested = replace(job, data=replace(job.data, test=None)).identified(Identifier())
            ((_, result),) = runner.results([untested], force)
            if isinstance(result, Failure):
                raise EslError(f"{result.title} failed: {result.message}")
            record = result
        try:
            model = runner.tracker.store.artifact(record.run_id, MODEL_ARTIFACT)
        except EslError as error:
            raise EslError(f"{error}. To train it again, use --force.") from None
    with atomic_write(output) as file:
        file.write(model)
    return record


def _the_system(spec: Spec, name: str | None) -> System:
    """A key comes before a name, which several variants may share."""
    by_key = [system for system in spec.declared if system.key == name]
    candidates = by_key or spec.only([name] if name else []).declared
    if not candidates:
        raise EslError(f"{spec.path} does not train {name or 'any system'}, so there is no model")
    if len(candidates) > 1:
        keys = ", ".join(system.key for system in candidates)
        raise EslError(f"a model file holds one system. Choose one of these with --system: {keys}")
    if candidates[0].is_swept:
        raise EslError(
            f"{candidates[0].key} has a grid or an ablation, and so many models. Fix each key of the grid "
            "with --set, and drop an ablation with --set ablate=[]."
        )
    return candidates[0]


def _for_one_model(spec: Spec, system: System) -> Spec:
    """The spec with one run, which keeps its model.

    Cross-validation only measures, so the model learns from the whole corpus. A corpus that comes in folds
    gives the first that the spec asks for. No test set is cut down, as none will be scored.
    """
    single = system.with_values({"seeds": system.options.seeds[:1], "keep_model": True})
    folds: list[int | None] = [None] if spec.n_folds else spec.folds[:1]
    return replace(spec, declared=[single], outside=[], n_folds=None, folds=folds, is_tuned=False)


def _origin_of(spec: Spec, job: Job) -> str:
    """Says whether the settings are tuned ones, since a forgotten `tuned: true` would not show otherwise."""
    (system,) = spec.declared
    if system.options.trials:
        return f"{job.title}: its settings were chosen in {system.options.trials} trials."
    line = f"{job.title}: its settings are not tuned."
    tuned_file = (Path() if spec.is_builtin else spec.path.parent) / f"{spec.stem}.tuned.yaml"
    if tuned_file.exists() and not any(layer.is_attached for layer in spec.layers):
        line += f" For the tuned ones, give {tuned_file} as the spec."
    return line
