"""Recognising the runs and studies that version 0.1.0 stored, which were known by a hash of its source."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from esl_lab.lab.identity.behaviour import behaviour_of
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import settled_columns
from esl_lab.lab.identity.settings import models_in, without_later_settings
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.records import RunRecord


@cache
def _release() -> dict[str, Any]:
    """That version's `code_hash`, and the fingerprints that its library gives."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def released_key(job: Job, code_hash: str | None = None) -> str:
    """The key under which version 0.1.0 would have stored this job's run, or an edited copy of it would."""
    labels = job.labels
    names = (labels.task, labels.system, labels.variant, labels.fold)
    settings = without_later_settings(labels.settings)
    inputs = (settings, labels.data_hash, code_hash or _release()["code_hash"], job.lexicon_texts)
    return digest_of(*names, *inputs, job.score_train, job.keep_model, job.prune_below)


def as_current(record: RunRecord, job: Job) -> RunRecord | None:
    """A run found by `released_key`, with the job's identity, if training it again would give the same."""
    labels, identity = job.labels, job.labels.identity
    # That key held neither what plugins return nor the columns' names.
    if identity is None or identity.plugins:
        return None
    columns = settled_columns(labels.task, labels.settings, job.data.train)
    if any(record.settings.get(key) != value for key, value in columns.items()):
        return None
    if identity.behaviour != behaviour_of(labels.task, labels.settings, _release()):
        return None
    return replace(record, identity=identity, code_hash=identity.behaviour, software={"esl-lab": "0.1.0"})


def is_same_but_for_seed(released: RunRecord, later: RunRecord) -> bool:
    """Whether a run of version 0.1.0 is known to have had the settings, data and behaviour of a later one."""

    def known(record: RunRecord) -> tuple:
        settings = without_later_settings(record.settings) | {"seed": None}
        return record.task, record.system, record.variant, record.fold, record.data_hash, settings

    identity = later.identity
    if identity is None or released.code_hash != _release()["code_hash"] or known(released) != known(later):
        return False
    # That version recorded neither what plugins returned nor what lexicons held.
    has_lexicons = any(settings.get("lexicons") for _, settings in models_in(later.task, later.settings))
    if identity.plugins or has_lexicons:
        return False
    return identity.behaviour == behaviour_of(later.task, later.settings, _release())
