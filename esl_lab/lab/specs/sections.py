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
    """A name from `esl data list`, or a label for your own files in tables."""
    path: str | None = None
    """The folder that holds a catalogued corpus."""
    train: Paths = Field(default_factory=list)
    """Your training file, or a list of files."""
    dev: Paths = Field(default_factory=list)
    """Your development files. Without any, the last tenth of the training data is held out."""
    test: Paths = Field(default_factory=list)
    """Your test files. Without any, scores are on development data."""
    encoding: str = "utf-8"
    """The text encoding of your files."""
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
    """The least value to try."""
    high: float
    """The greatest value to try."""
    log: bool = False
    """Draw values on a logarithmic scale."""
    step: float | None = Field(default=None, gt=0)
    """Try only values that are this far apart."""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low > self.high:
            raise ValueError("low must not be above high")
        if self.log and (self.low <= 0 or self.step):
            raise ValueError("a log range needs low above 0, and takes no step")
        return self


class Tuning(Section):
    trials: int = Field(default=20, ge=0, le=100_000)
    """Each system's trials, earlier ones included. `--trials` overrides it, but 0 leaves a system untuned."""
    space: dict[str, Any] = Field(default_factory=dict)
    """Each dotted setting's range, or its list of choices. By default, the learner's margin is searched."""
    seed: int = Field(default=0, ge=0)
    """The seed of the sampler, which draws the settings to try."""
    batch: int = Field(default=4, ge=1, le=1000)
    """How many trials are drawn together, and so how many can run at once."""
    prune: bool = True
    """Stop trials that have fallen behind."""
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
    """Its name in tables, by which a published figure is found. By default, its key."""
    variant: Name = ""
    """A label that tells apart systems with one name."""
    note: str = ""
    """A remark that is printed under the comparison."""
    seeds: Numbers = Field(default_factory=lambda: [0])
    """The random seeds. There is one run for each, on each fold."""
    trials: int = Field(default=0, ge=0)
    """How many trials chose these settings. `esl tune` writes it."""
    study: StudyRecord | None = None
    """What those trials were tried on, so that later changes are noticed. `esl tune` writes it."""
    gold_inputs: Names | None = None
    """The gold annotation that it reads. By default, its inputs that the catalogue lists as gold."""
    train_sentences: int | None = Field(default=None, ge=1)
    """Train on a sample of this many sentences, and not on all."""
    score_train: bool = False
    """Score it on its training data too, to see how much it overfits."""
    keep_model: bool = True
    """Store each run's model."""
    dev_only: bool = False
    """Never score it on test data."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)] | None] = Field(default_factory=dict)
    """Lists of values, by dotted setting. It is trained once for each combination."""
    ablate: Names = Field(default_factory=list)
    """Basic features. It is trained once whole, and once without each of these."""
    tune: Tuning = Tuning()
    """What `esl tune` searches, and for how long."""


class SpecKeys(Section):
    """What only the top level may say."""

    version: Literal[1] = 1
    """The version of the spec format."""
    name: Name
    """The name of the MLflow experiment. By default it is the file's name, and it is never inherited."""
    description: str = ""
    """Free text, which reports use as a caption."""
    report: bool = True
    """Keep its figures in a result file, and so in the reports."""
    task: str
    """What to learn: `pos`, `chunk`, `clause`, `lemma`, `parse`, `coref`, `quote`, or a plugin's task."""
    corpus: CorpusChoice
    """The name of a catalogued corpus, your own files, or a list of corpora."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """Cross-validate on the training and development data, with this many folds."""
    only_folds: Numbers | None = None
    """Which folds to run, counted from 0, of the corpus's own or of `folds`. By default, all."""
    systems: dict[str, dict[str, Any]] = Field(min_length=1)
    """Each system's key, with its settings, predictions or cited score. By default, one `efg` system."""
