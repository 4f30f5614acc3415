"""The keys of a spec that are not model settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from esl_lab.tasks.settings import Name, Names
from esl_lab.validation import Section


def _as_list(value: Any) -> Any:
    if isinstance(value, str) and value.replace(",", "").replace(" ", "").isdecimal():
        return value.split(",")
    return value if isinstance(value, list) else [value]


Numbers = Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(_as_list), Field(min_length=1)]
Paths = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class CorpusChoice(Section):
    """A catalogued corpus, or the user's own files."""

    name: Name | None = None
    path: str | None = None
    """The folder that holds a catalogued corpus."""
    train: Paths = Field(default_factory=list)
    dev: Paths = Field(default_factory=list)
    test: Paths = Field(default_factory=list)
    encoding: str = "utf-8"
    language: str | None = None
    """The code of the tokeniser for files of text with character spans."""

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not self.train and (self.dev or self.test or not self.name):
            raise ValueError(
                "give the name of a catalogued corpus, or your own files under train, dev and test"
            )
        return self


class Range(Section):
    low: float
    high: float
    log: bool = False
    step: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low > self.high:
            raise ValueError("low must not be above high")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("a log range needs low above 0, and takes no step")
        return self


class Tuning(Section):
    trials: int = Field(default=20, ge=0, le=100_000)
    """0 leaves the system as it is written."""
    space: dict[str, Any] = Field(default_factory=dict)
    """Each dotted setting's `Range`, or its list of choices."""
    seed: int = Field(default=0, ge=0)
    """Of the sampler."""
    batch: int = Field(default=4, ge=1, le=1000)
    """Trials that are drawn together. It, and not the number of workers, decides what is tried."""
    prune: bool = True
    warmup_epochs: int = Field(default=2, ge=0)
    """No trial is pruned in these first epochs."""


class StudyRecord(Section):
    """What `esl tune` notes beside a system's best settings, so that later changes are noticed."""

    key: str = ""
    """The study's key, if it is known."""
    corpus: str
    """A hash of the training and development data that the trials saw."""
    dev_sentences: int = 0
    """How many sentences the trials were scored on, if it is known."""
    kind: str = ""
    """The method and feature generator that the spec gave the system, if they are known."""
    chose: dict[str, Any]
    """The values that `esl tune` wrote, by dotted key."""
    files: list[str] = Field(default_factory=list)
    """Hashes of what the files among those values said."""
    replacing: dict[str, Any] = Field(default_factory=dict)
    """What the spec itself said for those keys at the time."""


class SystemKeys(Section):
    """What a system, or the top level for all systems, may say besides model settings."""

    system: Name | None = None
    variant: Name = ""
    note: str = ""
    seeds: Numbers = Field(default_factory=lambda: [0])
    trials: int = Field(default=0, ge=0)
    """How many trials chose these settings. `esl tune` writes it."""
    study: StudyRecord | None = None
    gold_inputs: Names | None = None
    """By default, the model's inputs that the catalogue knows to be gold annotation."""
    train_sentences: int | None = Field(default=None, ge=1)
    score_train: bool = False
    keep_model: bool = True
    dev_only: bool = False
    grid: dict[str, Annotated[list[Any], Field(min_length=1)] | None] = Field(default_factory=dict)
    ablate: Names = Field(default_factory=list)
    tune: Tuning = Tuning()


class SpecKeys(Section):
    """What only the top level may say."""

    version: Literal[1] = 1
    name: Name
    description: str = ""
    report: bool = True
    """Keep its figures in a result file, and so in the reports."""
    task: str
    corpus: CorpusChoice
    folds: int | None = Field(default=None, ge=2, le=100)
    """Cross-validate on the training and development data."""
    only_folds: Numbers | None = None
    systems: dict[str, dict[str, Any]] = Field(min_length=1)
