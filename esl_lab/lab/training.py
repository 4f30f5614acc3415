"""Training one model on a file, without a spec."""

import hashlib
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from esl_lab.advice import option
from esl_lab.corpus.formats import read_corpus
from esl_lab.errors import EslError, EslWarning
from esl_lab.files import atomic_write
from esl_lab.lab.identity.run import Identifier, RunData
from esl_lab.lab.runner import LiveRun, describe
from esl_lab.lab.runs.checks import check_job, check_lexicons
from esl_lab.lab.runs.execution import execute
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT, Job
from esl_lab.lab.runs.progress import Display
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.tracking.tracker import Tracker
from esl_lab.model import Model, resolve_settings
from esl_lab.model.file import check_model_path
from esl_lab.model.presets import preset_advice, with_preset

EXPERIMENT = "train"


def train_file(
    task: str,
    file: Path,
    output: Path,
    settings: Mapping[str, Any],
    dev: Path | None = None,
    encoding: str = "utf-8",
    track: bool = True,
    start: Path | None = None,
    language: str | None = None,
) -> RunRecord:
    earlier = Model.load(start) if start else None
    if earlier:
        if earlier.task_name != task:
            raise EslError(f"{start} is a {earlier.task_name} model, not a {task} one")
        language = language or earlier.language
        settings = earlier.continued(**settings).settings.model_dump(mode="json")
    resolved = resolve_settings(task, settings)
    # Checked before training, so that a slip costs no time.
    check_model_path(output)
    data = RunData(
        read_corpus(file, encoding, language), read_corpus(dev, encoding, language) if dev else None
    )
    asked, settings = settings, with_preset(task, settings, data.train)
    # The model that it continues is no setting, and yet sets it apart from a run with the same ones.
    variant = f"from {start.name} {hashlib.sha256(start.read_bytes()).hexdigest()[:6]}" if start else ""
    labels = RunRecord(
        EXPERIMENT, task, file.name, resolved.features.kind, variant, resolved.seed, settings=dict(settings)
    )
    files = {part: str(path.resolve()) for part, path in {"train": file, "dev": dev}.items() if path}
    job = Job.of(
        labels,
        data,
        start=earlier,
        data_keys={"corpus": files | {"encoding": encoding} | ({"language": language} if language else {})},
    )
    intake = check_job(job)
    coverages = check_lexicons(job, intake)
    for message in intake.warnings() + preset_advice(task, settings, intake.choice):
        warnings.warn(message, EslWarning, stacklevel=2)
    if task == "parse" and "pos" in intake.choice.settings.given_inputs and not start:
        needed = ", ".join(intake.choice.settings.given_inputs[1:])
        advice = f"For a parser that needs only words, use {option('predicted.pos.task', 'pos')}."
        warnings.warn(f"new text will need {needed} too. {advice}", EslWarning, stacklevel=2)
    if track:
        job = job.identified(Identifier())
    with Display() as display, Tracker(EXPERIMENT) if track else nullcontext() as tracker:
        for line in (intake.choice.summary(), *coverages):
            display.say(line)
        if settings != asked:
            display.say(f"The answers look like {settings['preset']}, so that preset gives the defaults.")
        run_id = tracker.start(job) if tracker else ""
        display.run_started(job.title)
        outcome = execute(job, LiveRun(display, tracker, run_id) if tracker else display)
        with atomic_write(output) as model_file:
            model_file.write(outcome.artifacts[MODEL_ARTIFACT])
        record = tracker.finish(run_id, outcome) if tracker else outcome.record
        display.run_ended(f"Wrote {output}: {describe(record)}" + (f", run {run_id}" if tracker else ""))
    return record
