"""One run as a self-contained job, which any process can do without the driver's disk or stores."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from esl_lab.errors import EslError
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier, RunData
from esl_lab.lab.identity.settings import self_contained
from esl_lab.lab.runs.records import RunRecord
from esl_lab.model import Model, resolve_settings
from esl_lab.model.settings import complete_settings
from esl_lab.validation import merge

MODEL_ARTIFACT = "model/model.esl"


@dataclass(frozen=True, eq=False)
class Job:
    labels: RunRecord
    """The record as far as it is known before training."""
    data: RunData
    gold_columns: tuple[str, ...] | None = None
    """Unless `None`, the record's gold inputs are the model's inputs that are among these."""
    score_train: bool = False
    keep_model: bool = True
    score_links: bool = False
    """Whether its evaluations also give the accuracy of each tagger that predicts an input."""
    study: str = ""
    """For a trial: its study's key."""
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
    def of(cls, labels: RunRecord, data: RunData, start: Model | None = None, **options: Any) -> "Job":
        """A job whose settings are `labels.settings` with the seed, the defaults and their files."""
        given = merge(labels.settings, {"seed": labels.seed})
        settings = resolve_settings(labels.task, given).model_dump(mode="json")
        # A continued model reads no file, as its start holds the templates and lexicons.
        if start is None:
            if isinstance(template_file := settings["features"].get("templates"), str):
                options["template_file"] = template_file
            settings, options["lexicon_texts"] = self_contained(labels.task, given)
        return cls(replace(labels, settings=settings), data, start=start, **options)

    def identified(self, identifier: Identifier) -> "Job":
        """The job with the identity that tracking and reuse need."""
        labels, data = self.labels, self.data
        identity = identifier.identify(labels.task, labels.settings, self.lexicon_texts, data)
        data_hash = digest_of(
            *(None if p is None else p.fingerprint for p in (data.train, data.dev, data.test))
        )
        return replace(
            self, labels=replace(labels, identity=identity, data_hash=data_hash, code_hash=identity.behaviour)
        )

    @property
    def estimated_work(self) -> float:
        """A rough measure of its training time, which is good only for ordering the jobs of one task."""
        settings = complete_settings(self.labels.task, self.labels.settings)
        n_fits = 2 if settings.learner.refit else 1
        return self.data.train.n_tokens * settings.learner.epochs * n_fits * settings.work_per_token

    def new_model(self) -> Model:
        """The job's model, before training."""
        settings = self.labels.settings
        return self.start.continued(**settings) if self.start else Model(self.labels.task, **settings)

    @contextmanager
    def naming_its_files(self) -> Iterator[None]:
        """The job holds its template file as lines, so an error in one must be given the file's name."""
        try:
            yield
        except EslError as error:
            if self.template_file and str(error).startswith("features.templates,"):
                raise EslError(str(error).replace("features.templates", self.template_file, 1)) from None
            raise

    @cached_property
    def key(self) -> str:
        """The same for two jobs only if they would give the same results under the same name."""
        labels = self.labels
        if labels.identity is None or not labels.identity.is_complete:
            return uuid.uuid4().hex
        names = (labels.system, labels.variant, labels.seed, labels.fold, self.study)
        return digest_of(asdict(labels.identity), names, self.score_train, self.keep_model, self.prune_below)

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
        if labels.trials:
            system["trials"] = labels.trials
        head = {"task": labels.task, **self.data_keys, "seeds": [labels.seed], "report": False}
        return head | {"systems": {labels.system: system}}

    def labelled(self, record: RunRecord) -> RunRecord:
        """An earlier run of this job, with the labels that do not change its results as they are now."""
        names = ("spec", "corpus", "data_status", "trials", "note", "point", "partition")
        gold = self.labels.gold_inputs
        if self.gold_columns is not None:
            inputs, predicted = record.settings.get("inputs") or (), record.settings.get("predicted") or ()
            gold = [name for name in inputs if name in self.gold_columns and name not in predicted]
        return replace(record, gold_inputs=gold, **{name: getattr(self.labels, name) for name in names})
