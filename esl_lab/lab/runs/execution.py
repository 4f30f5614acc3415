"""Doing one job: training its model, and scoring it."""

import gzip
import tempfile
import threading
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numba.core import event

from esl_lab.corpus.formats import render_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslWarning
from esl_lab.files import read_text
from esl_lab.lab.identity.behaviour import source_hash
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.software import software_versions
from esl_lab.lab.runs.jobs import MODEL_ARTIFACT, Job
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.timing import ChargedCache, Stopwatch
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.learners.training import FitCache
from esl_lab.model import FitContext
from esl_lab.pretrained.progress import reporting_encoding


@dataclass(frozen=True)
class Outcome:
    record: RunRecord
    artifacts: dict[str, bytes] = field(default_factory=dict)


def epoch_key(epoch: Epoch) -> str:
    return f"{epoch.stage}:{epoch.number}"


class _Pruned(Exception):
    pass


class _Watcher(Monitor):
    """Passes everything on, off the clock, and stops a trial that has fallen behind."""

    def __init__(self, monitor: Monitor, stopwatch: Stopwatch, prune_below: Mapping[str, float]) -> None:
        self.monitor, self.stopwatch, self.prune_below = monitor, stopwatch, prune_below
        self.history: list[Epoch] = []
        self._epoch_began = 0.0
        self._is_encoding = False

    def tokens_encoded(self, done: int, total: int) -> None:
        # Encoding is off the clock, as only the first run to need a sentence does it.
        if done < total and not self._is_encoding:
            self.stopwatch.on_start()
        elif done == total and self._is_encoding:
            self.stopwatch.on_end()
        self._is_encoding = done < total
        self.monitor.tokens_encoded(done, total)

    def stage_started(self, stage: str, epochs: int, n_examples: int) -> None:
        self._epoch_began = self.stopwatch.seconds
        self.monitor.stage_started(stage, epochs, n_examples)

    def examples_done(self, count: int) -> None:
        self.monitor.examples_done(count)

    def epoch_finished(self, epoch: Epoch) -> None:
        # The epoch's own time includes any compiling.
        now = self.stopwatch.seconds
        epoch, self._epoch_began = replace(epoch, seconds=min(epoch.seconds, now - self._epoch_began)), now
        self.history.append(epoch)
        with self.stopwatch.paused():
            self.monitor.epoch_finished(epoch)
        key = epoch_key(epoch)
        if key in self.prune_below and best_so_far(self.history).get(key, 100.0) < self.prune_below[key]:
            raise _Pruned


def best_so_far(history: list[Epoch]) -> dict[str, float]:
    """For each scored epoch, by `epoch_key`, the best development score of its stage up to then."""
    best: dict[str, float] = {}
    curve = {}
    for epoch in history:
        if epoch.dev_score is not None:
            best[epoch.stage] = curve[epoch_key(epoch)] = max(epoch.dev_score, best.get(epoch.stage, 0.0))
    return curve


def _cache_scope(job: Job) -> Hashable:
    """What the library's own cache keys cannot see: plugins, lexicons' contents and reloaded code."""
    identity = job.labels.identity
    if identity is None or not identity.is_complete:
        return job.key
    return digest_of(identity.inputs, identity.plugins, job.lexicon_texts, source_hash())


def execute(job: Job, monitor: Monitor | None = None) -> Outcome:
    labels = replace(job.labels, software=software_versions()) if job.labels.identity else job.labels
    model = job.new_model()
    stopwatch = Stopwatch()
    watcher = _Watcher(monitor or Monitor(), stopwatch, job.prune_below or {})
    evaluations: dict[str, Any] = {}
    artifacts: dict[str, bytes] = {}

    def score(part: str, corpus: Corpus | None) -> None:
        if corpus is None:
            return
        with stopwatch.paused(), reporting_encoding(watcher.tokens_encoded):
            predicted = model.fixed_to(corpus, annotated=True).predict(corpus)
            evaluations[part] = model.evaluate(corpus, predicted)
            if job.score_links and model.links:
                evaluations[part].details.update(model.link_accuracies(corpus, predicted))
            if part != "train" and job.prune_below is None:
                artifacts[f"predictions/{part}.txt.gz"] = gzip.compress(
                    render_corpus(predicted).encode(), 1, mtime=0
                )

    fit_cache = ChargedCache(vars(_per_thread).setdefault("cache", FitCache()), _cache_scope(job), stopwatch)
    context = FitContext(watcher, fit_cache, lambda path: job.lexicon_texts.get(path) or read_text(path))
    try:
        with (
            event.install_listener("numba:compiler_lock", stopwatch),
            job.naming_its_files(),
            reporting_encoding(watcher.tokens_encoded),
            # Whoever made the job has said these once already.
            warnings.catch_warnings(action="ignore", category=EslWarning),
        ):
            intake = model.learn(job.data.train, job.data.dev, context)
            score("dev", job.data.dev)
            score("train", job.data.train if job.score_train else None)
            model.refit(intake, context)
    except _Pruned:
        return Outcome(replace(labels, history=watcher.history, train_seconds=stopwatch.seconds, pruned=True))
    seconds = stopwatch.seconds
    score("test", job.data.test)
    artifacts["templates.txt"] = model.template_file().encode()
    if job.keep_model:
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder, "model"))
            artifacts[MODEL_ARTIFACT] = Path(folder, "model").read_bytes()
    record = replace(
        labels,
        settings=model.settings.model_dump(mode="json"),
        n_train=len(job.data.train)
        + (len(job.data.dev) if job.data.dev is not None and model.settings.learner.refit else 0),
        train_seconds=seconds,
        history=watcher.history,
        best_epochs=model.best_epochs,
        templates=model.templates,
        **evaluations,
    )
    return Outcome(job.labelled(record), artifacts)


_per_thread = threading.local()
