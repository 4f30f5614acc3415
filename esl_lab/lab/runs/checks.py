"""Checking a spec's settings against its data before the first run, so that a fault is reported once."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from esl_lab.advice import advising, in_python, option
from esl_lab.corpus.table import Column
from esl_lab.errors import EslError, SettingsError
from esl_lab.files import read_text
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.loading import locating
from esl_lab.model import Model
from esl_lab.model.chain import visible_to
from esl_lab.model.data_checks import overlap_of
from esl_lab.model.intake import Intake
from esl_lab.model.presets import preset_advice
from esl_lab.model.vectoriser import word_column
from esl_lab.pretrained import open_sources
from esl_lab.tasks.gazetteers.coverage import coverage_of
from esl_lab.tasks.gazetteers.reading import read_gazetteer


def advising_for_specs() -> AbstractContextManager[None]:
    """Meanwhile, a Python caller is advised to change the spec, as its functions take no settings."""
    return advising(()) if in_python() else nullcontext()


def check_jobs(spec: Spec, jobs: Sequence[Job]) -> list[str]:
    """Raise the first fault that the jobs would meet. Returns lines that say what their models read."""
    readers: dict[str, list[str]] = {}
    notes: list[str] = []
    checked: dict[str, str] = {}
    for job in jobs:
        key = _what_is_checked(job)
        if key not in checked:
            with locating(spec.layers, job.system_key):
                intake = check_job(job)
                notes += check_lexicons(job, intake)
            given = next(system.settings for system in spec.declared if system.key == job.system_key)
            advice = preset_advice(spec.task, given, intake.choice)
            found = intake.choice.warnings() + advice + _overlaps(spec, job, intake)
            notes += [f"note: {note}" for note in found]
            checked[key] = intake.choice.summary()
        readers.setdefault(checked[key], []).append(str(job.system_key))
    if len(readers) > 1:
        lines = [f"{', '.join(dict.fromkeys(systems))}: {summary}" for summary, systems in readers.items()]
    else:
        lines = list(readers)
    return [*lines, *dict.fromkeys(notes)]


def check_job(job: Job) -> Intake:
    """The job's corpora as its model takes them, unless the model would refuse them or its settings."""
    model = job.new_model()
    with job.naming_its_files():
        intake = model.take_in(*job.data.parts)
    if job.start is None:
        for column, link in zip(model.settings.predicted, model.links, strict=True):
            _check_link(link, column, intake)
        if isinstance(path := model.settings.features.user_templates, str):
            with _blaming("features.templates"):
                read_text(path)
        _check_pretrained(intake)
    return intake


def check_lexicons(job: Job, intake: Intake) -> list[str]:
    """Refuse a faulty lexicon. Returns a line for each, with its coverage of the training data."""
    if job.start is not None:
        return []
    settings, lines = intake.choice.settings, []
    for name, lexicon in settings.lexicons.items():
        with _blaming(f"lexicons.{name}.file"):
            text = job.lexicon_texts.get(lexicon.file) or read_text(lexicon.file)
            gazetteer = read_gazetteer(text, lexicon, name)
        if (word := settings.input_columns[0]) in intake.train.columns:
            coverage = coverage_of(gazetteer, intake.train, word, settings.target_column)
            lines.append(f"lexicon {name}, in the training data: {coverage}.")
    return lines


def _check_pretrained(intake: Intake) -> None:
    """Opening the sources runs no encoder, and what is read of a file of vectors is kept for training."""
    settings = intake.choice.settings
    if settings.encoder is None and settings.vectors is None:
        return
    word = word_column(settings)
    # Words that a linked model or a lexicon gives are not there yet.
    words = intake.train.columns.get(word, Column.from_strings([]))
    with _blaming("encoder"):
        open_sources(settings.encoder, None, words)
    with _blaming("vectors"):
        open_sources(None, settings.vectors, words)


def _check_link(link: Model, column: str, intake: Intake) -> None:
    settings = intake.choice.settings
    answers = (str(settings.target), *intake.reader.defaults.also_predicted)
    try:
        _check_pretrained(link.take_in(visible_to(column, intake.train, settings, answers)))
    except SettingsError as error:
        raise SettingsError(f"predicted.{column}.{error.key}", error.problem) from None


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except EslError as error:
        raise SettingsError(key, str(error)) from None


def _what_is_checked(job: Job) -> str:
    """The same for seeds, folds, and the points of a grid over the learner or the generator."""
    settings = dict(job.labels.settings)
    features = settings.pop("features")
    learner = settings.pop("learner")
    del settings["seed"]
    faulty_together = (features.get("min_count"), learner.get("vote"), learner["refit"])
    return json.dumps([settings, features.get("templates"), faulty_together, job.data.test is None])


def _overlaps(spec: Spec, job: Job, intake: Intake) -> list[str]:
    """Refuse to report a score on training data. Returns notes of overlaps that spoil no reported score."""
    settings = intake.choice.settings
    if spec.entry is not None or "overlap" in settings.allow:
        return []
    word, (dev, *tests) = settings.given_inputs[0], intake.held_out
    trained_on = {Path(path).resolve() for path in spec.corpus.train}
    scored = spec.corpus.test if tests else spec.corpus.dev
    faults = []
    if not spec.n_folds:
        faults = [f"{path} is also a training file" for path in scored if Path(path).resolve() in trained_on]
    faults.append(overlap_of(intake.held_out[-1], intake.train, word) or "")
    notes = [overlap_of(dev, intake.train, word)] if tests else []
    for test in tests:
        # A refit learns from the development data. Without one, that data only chooses the epoch.
        (faults if settings.learner.refit else notes).append(overlap_of(test, dev, word) or "")
    if fault := next(filter(None, faults), None):
        raise EslError(
            f"{fault}, so its score would say nothing of new text. Hold other sentences out, or use "
            f"{option('allow', 'overlap')}."
        )
    return [f"{note}, so that score is too high." for note in notes if note]
