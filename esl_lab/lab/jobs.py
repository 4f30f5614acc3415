"""One run as a self-contained job, which any process can do without the driver's disk or stores."""

import gzip
import hashlib
import json
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from numba.core import event

from esl_lab.corpus.formats import render_corpus
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import read_text
from esl_lab.lab.records import RunRecord
from esl_lab.lab.timing import ChargedCache, Stopwatch
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.learners.training import FitCache
from esl_lab.model import Model, resolve_settings
from esl_lab.plugins import plugin_files
from esl_lab.validation import merge

MODEL_ARTIFACT = "model/model.esl"

_per_thread = threading.local()


@cache
def code_hash() -> str:
    """Of the package's files that can change a score: the library and this module; and of any plugins."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.*")):
        name = path.relative_to(package)
        is_library = not {"cli", "lab", "experiments", "notebooks", "__pycache__"} & set(name.parts)
        if (is_library or path == Path(__file__)) and not path.name.startswith(".") and path.is_file():
            digest.update(name.as_posix().encode() + path.read_bytes())
    for path in plugin_files():
        digest.update(read_text(path).encode())
    return digest.hexdigest()[:16]


def digest_of(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Job:
    labels: RunRecord
    """The record as far as it is known before training."""
    train: Corpus
    dev: Corpus | None
    test: Corpus | None = None
    gold_columns: tuple[str, ...] | None = None
    """Unless `None`, the record's gold inputs are the model's inputs that are among these."""
    score_train: bool = False
    keep_model: bool = True
    prune_below: Mapping[str, float] | None = None
    """For a trial: the development score that it must have reached at each `epoch_key`."""
    template_file: str | None = None
    system_key: str | None = None
    data_keys: Mapping[str, Any] = field(default_factory=dict)
    """What a spec would say to get the same data."""
    lexicon_texts: Mapping[str, str] = field(default_factory=dict)
    start: Model | None = None
    """A model to continue from."""

    @classmethod
    def of(
        cls, labels: RunRecord, train: Corpus, dev: Corpus | None, test: Corpus | None = None, **options: Any
    ) -> "Job":
        """A job whose settings are `labels.settings` with the seed, the defaults and any template file."""
        given = merge(labels.settings, {"seed": labels.seed})
        settings = resolve_settings(labels.task, given).model_dump(mode="json")
        template_file = settings["features"].get("templates")
        if options.get("start") is None:
            with suppress(EslError):
                options["lexicon_texts"] = {
                    e["file"]: read_text(e["file"]) for e in settings["lexicons"].values()
                }
        if isinstance(template_file, str) and options.get("start") is None:
            options["template_file"] = template_file
            # A file that cannot be read fails this job when it runs, and no other.
            with suppress(EslError):
                settings["features"]["templates"] = read_text(template_file).split("\n")
        if isinstance(settings.get("language_file"), str) and options.get("start") is None:
            with suppress(EslError):
                settings["language_file"] = read_text(settings["language_file"]).split("\n")
        data_hash = digest_of(*(None if part is None else part.fingerprint for part in (train, dev, test)))
        labels = replace(labels, settings=settings, data_hash=data_hash, code_hash=code_hash())
        return cls(labels, train, dev, test, **options)

    @cached_property
    def key(self) -> str:
        """The same for two jobs only if they would give the same results under the same name."""
        labels = self.labels
        names = (labels.task, labels.system, labels.variant, labels.fold)
        inputs = (labels.settings, labels.data_hash, labels.code_hash, self.lexicon_texts)
        return digest_of(*names, *inputs, self.score_train, self.keep_model, self.prune_below)

    @property
    def title(self) -> str:
        labels = self.labels
        fold = "" if labels.fold is None else f"fold {labels.fold}"
        seed = f"seed {labels.seed}" if self.prune_below is None else ""
        return ", ".join(filter(None, [labels.system, labels.variant, fold, seed]))

    def as_spec(self) -> dict[str, Any]:
        """A spec of this run alone, with every default spelt out."""
        labels = self.labels
        system = {"variant": labels.variant} | {k: v for k, v in labels.settings.items() if k != "seed"}
        head = {"task": labels.task, **self.data_keys, "seeds": [labels.seed], "report": False}
        return head | {"systems": {labels.system: system}}

    def labelled(self, record: RunRecord) -> RunRecord:
        """An earlier run of this job, with the labels that do not change its results as they are now."""
        names = ("spec", "corpus", "data_status", "trials", "note", "point")
        gold = self.labels.gold_inputs
        if self.gold_columns is not None:
            inputs, predicted = record.settings.get("inputs") or (), record.settings.get("predicted") or ()
            gold = [name for name in inputs if name in self.gold_columns and name not in predicted]
        return replace(record, gold_inputs=gold, **{name: getattr(self.labels, name) for name in names})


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


def execute(job: Job, monitor: Monitor | None = None) -> Outcome:
    settings = job.labels.settings
    model = job.start.continued(**settings) if job.start else Model(job.labels.task, **settings)
    stopwatch = Stopwatch()
    watcher = _Watcher(monitor or Monitor(), stopwatch, job.prune_below or {})
    evaluations: dict[str, Any] = {}
    artifacts: dict[str, bytes] = {}

    def score(part: str, corpus: Corpus | None) -> None:
        if corpus is None:
            return
        with stopwatch.paused():
            predicted = model.predict(corpus)
            evaluations[part] = model.evaluate(corpus, predicted)
            if part != "train" and job.prune_below is None:
                artifacts[f"predictions/{part}.txt.gz"] = gzip.compress(
                    render_corpus(predicted).encode(), 1, mtime=0
                )

    def score_before_refit() -> None:
        score("dev", job.dev)
        score("train", job.train if job.score_train else None)

    fit_cache = ChargedCache(vars(_per_thread).setdefault("cache", FitCache()), stopwatch)
    try:
        with event.install_listener("numba:compiler_lock", stopwatch):
            model.fit(
                job.train,
                job.dev,
                watcher,
                fit_cache,
                score_before_refit,
                lambda path: job.lexicon_texts.get(path) or read_text(path),
            )
    except _Pruned:
        return Outcome(
            replace(job.labels, history=watcher.history, train_seconds=stopwatch.seconds, pruned=True)
        )
    except EslError as error:
        if job.template_file and str(error).startswith("features.templates"):
            raise EslError(str(error).replace("features.templates", job.template_file, 1)) from None
        raise
    seconds = stopwatch.seconds
    score("test", job.test)
    if job.keep_model:
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder, "model"))
            artifacts[MODEL_ARTIFACT] = Path(folder, "model").read_bytes()
    record = replace(
        job.labels,
        settings=model.settings.model_dump(mode="json"),
        n_train=len(job.train)
        + (len(job.dev) if job.dev is not None and model.settings.learner.refit else 0),
        train_seconds=seconds,
        history=watcher.history,
        best_epochs=model.best_epochs,
        templates=model.templates,
        **evaluations,
    )
    return Outcome(job.labelled(record), artifacts)
