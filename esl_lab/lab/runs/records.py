"""What is known about one finished run, without its model or any corpus text."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from esl_lab.errors import EslError
from esl_lab.features.templates import Template
from esl_lab.lab.identity.pretrained import pretrained_names
from esl_lab.lab.identity.run import Identity
from esl_lab.learners.monitor import Epoch
from esl_lab.metrics.evaluation import Evaluation

RECORD_VERSION = 2
PARTS = ("train", "dev", "test")
UD_FIGURES = {
    "pos_accuracy": "tagger's accuracy",
    "xpos_accuracy": "XPOS tagger's accuracy",
    "uas_with_punctuation": "UD UAS",
    "ud_las": "UD LAS",
}
"""The details by which a tagger and parser are compared with other tools, each with its heading."""


@dataclass(frozen=True, eq=False)
class RunRecord:
    spec: str
    task: str
    corpus: str
    system: str
    variant: str = ""
    seed: int = 0
    fold: int | None = None
    data_status: str = "not in the papers"
    trials: int = 0
    """How many trials chose its settings."""
    note: str = ""
    point: dict[str, Any] = field(default_factory=dict)
    """Its values of the keys that a grid, an ablation or a study varies."""
    identity: Identity | None = None
    """A run of format version 1 has none."""
    data_hash: str = ""
    """A hash of the very sentences that it learned from and was scored on."""
    partition: str = ""
    """For a fold that a spec cut: a hash of the whole corpus and of the cut, which its other folds share."""
    code_hash: str = ""
    """The library's behaviour, or in format version 1 a hash of its source."""
    software: dict[str, str] = field(default_factory=dict)
    """The version and commit of ESL Lab that trained it, and the versions of numpy, numba and others."""
    run_id: str = ""

    settings: dict[str, Any] = field(default_factory=dict)
    """The model's, with every default spelt out. Another tool has only `predictions` and `pretrained`."""
    gold_inputs: list[str] = field(default_factory=list)
    n_train: int = 0
    """Sentences that the final model learned from."""
    train_seconds: float = 0.0
    """With development scoring and any refit, but not compiling, encoding or waiting for a processor."""
    history: list[Epoch] = field(default_factory=list)
    best_epochs: dict[str, int] = field(default_factory=dict)
    templates: dict[str, list[Template]] = field(default_factory=dict)
    train: Evaluation | None = None
    dev: Evaluation | None = None
    """Of the model before any refit, which has not seen that data. So is `train`."""
    test: Evaluation | None = None
    pruned: bool = False
    """A trial that was stopped early. It has a history, but no evaluation."""

    @property
    def kind(self) -> str:
        """Of its feature generator."""
        return self.settings.get("features", {}).get("kind", "")

    @property
    def pretrained(self) -> str:
        """The encoders and vectors that it used, its linked models' included, or nothing."""
        return self.settings["pretrained"] if self.predictions else pretrained_names(self.settings)

    @property
    def predictions(self) -> str:
        """The name of the file that was scored, if this is another tool's output and no run of ours."""
        return self.settings.get("predictions", "")

    @property
    def evaluations(self) -> dict[str, Evaluation]:
        return {part: found for part in PARTS if (found := getattr(self, part)) is not None}

    @property
    def score(self) -> float | None:
        """On test data if it was opened, else on development data."""
        evaluation = self.test or self.dev
        return None if evaluation is None else evaluation.score

    def summary(self) -> dict[str, Any]:
        """As `esl run --json` prints it."""
        names = ("task", "corpus", "system", "variant", "seed", "fold", "score", "train_seconds", "n_train")
        labels = ("data_status", "gold_inputs", "pretrained", "run_id")
        summary = {name: getattr(self, name) for name in (*names, *labels)}
        for part, evaluation in self.evaluations.items():
            summary |= {"metric": evaluation.metric, "scored_on": part, f"{part}_score": evaluation.score}
            summary |= {name: evaluation.details[name] for name in UD_FIGURES if name in evaluation.details}
        return summary

    def to_json(self) -> str:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        return json.dumps(
            {"version": RECORD_VERSION, **values},
            default=lambda value: value.tolist() if hasattr(value, "tolist") else asdict(value),
        )

    @classmethod
    def from_json(cls, text: str | bytes) -> "RunRecord":
        values = json.loads(text)
        if (version := values.pop("version")) not in (1, RECORD_VERSION):
            raise EslError(
                f"a run has format {version}, and this release reads up to {RECORD_VERSION}. Upgrade esl-lab."
            )
        if values.get("identity"):
            values["identity"] = Identity(**values["identity"])
        values["history"] = [Epoch(**epoch) for epoch in values["history"]]
        values["templates"] = {
            family: [Template(tuple(t["features"]), t["gain"], t["scale"]) for t in templates]
            for family, templates in values["templates"].items()
        }
        for part in PARTS:
            if found := values[part]:
                values[part] = Evaluation(found["metric"], np.array(found["counts"]), found["details"])
        return cls(**values)
