"""One run as a self-contained job, which any process can do without the driver's disk or stores."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import read_text
from esl_lab.lab.runs.records import RunRecord
from esl_lab.model import Model, resolve_settings
from esl_lab.plugins import plugin_files
from esl_lab.validation import merge

MODEL_ARTIFACT = "model/model.esl"


@cache
def code_hash() -> str:
    """Of the package's files that can change a score: the library and this module; and of any plugins."""
    package = Path(__file__).parents[2]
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
