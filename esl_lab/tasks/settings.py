"""The settings that every task has. A task adds its own in a subclass."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from esl_lab.errors import SettingsError
from esl_lab.features.generators.base import FeatureSettings
from esl_lab.features.generators.efg import Efg
from esl_lab.learners import learner_class
from esl_lab.learners.base import EXPLICIT_FEATURES, MARGINALS
from esl_lab.learners.settings import LearnerSettings
from esl_lab.pretrained.settings import EncoderSettings, VectorSettings
from esl_lab.tasks.dense import DenseSettings
from esl_lab.tasks.gazetteers.reading import LexiconSettings
from esl_lab.validation import Section

_WORK_OF_A_DENSE_BLOCK = 150


def _as_name(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _as_names(value: Any) -> Any:
    value = _as_name(value)
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _not_one(folds: int) -> int:
    if folds == 1:
        raise ValueError("give 0, or at least 2 folds")
    return folds


Name = Annotated[str, BeforeValidator(_as_name)]
Names = Annotated[list[Name], BeforeValidator(_as_names)]
Allowed = Annotated[list[Literal["misfit", "overlap", "unsplit"]], BeforeValidator(_as_names)]


def refuse_unmet_needs(kind: str, lacking: Mapping[str, str]) -> None:
    for need in learner_class(kind).needs:
        if need in lacking:
            raise SettingsError("learner.kind", f"{kind} needs {need}: {lacking[need]}")


class Settings(Section):
    """The settings that every task has. Each task adds its own in a subclass.

    Examples
    --------
    >>> Model("chunk", learner={"epochs": 5}).settings.learner.epochs
    5
    """

    seed: int = Field(default=0, ge=0)
    """The seed of all random choices in training. A spec gives `seeds` in its place."""
    columns: Names | None = None
    """Names for a plain file's columns, or for those after the tenth in CoNLL-X and CoNLL-U."""
    inputs: Names | None = None
    """The columns that the model reads, by name or by number from 1."""
    target: Name | None = None
    """The column that the model predicts, by name, by number or as `misc:KEY`."""
    predicted: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Input columns that other models predict, in order, each with that model's `task` and settings."""
    jackknife: Annotated[int, Field(ge=0, le=100), AfterValidator(_not_one)] = 5
    """In how many folds those columns are predicted for training. 0 trains on the gold ones."""
    lexicons: dict[str, LexiconSettings] = Field(default_factory=dict)
    """Further input columns, each the token's entry in a list, a table or a file of Brown clusters."""
    encoder: EncoderSettings | None = None
    """A frozen transformer, by its Hugging Face name or its folder, whose vectors join the score."""
    vectors: VectorSettings | None = None
    """A file of word vectors, which join the score."""
    dense: DenseSettings | None = None
    """How those vectors are weighed. A model without any has no dense block."""
    numeric: Names = Field(default_factory=list)
    """Input columns that hold numbers, which are binned."""
    without: Names = Field(default_factory=list)
    """Basic features to leave out: `pos[1]`, `pos` for its whole window, or a pattern with `*`."""
    allow: Allowed = Field(default_factory=list)
    """Data to accept that would be refused: `misfit` columns, an `overlap` with training, `unsplit` text."""
    features: FeatureSettings = Efg()
    """The feature generator: its `kind` alone, or a mapping with its settings."""
    learner: LearnerSettings = LearnerSettings()
    """How the weights are learned."""

    def lacks(self) -> dict[str, str]:
        """What a learner might need and this model cannot give it, each with the reason or the remedy."""
        lacking = {MARGINALS: "only pos, Viterbi chunk and first-order parse models have them"}
        if not self.features.has_explicit_features:
            lacking[EXPLICIT_FEATURES] = "set features.solver to explicit, which is the same kernel"
        return lacking

    @model_validator(mode="after")
    def _suits_its_learner(self) -> Self:
        refuse_unmet_needs(self.learner.kind, self.lacks())
        return self

    @model_validator(mode="after")
    def _has_vectors_for_its_block(self) -> Self:
        has_source = self.encoder is not None or self.vectors is not None
        if self.dense is None and has_source:
            raise SettingsError("dense", "an encoder or vectors need a dense block; leave this setting out")
        if self.dense is not None and not has_source and not self.dense_columns:
            raise SettingsError("dense", "it needs an encoder, vectors, or the values of numeric columns")
        return self

    @property
    def dense_columns(self) -> list[str]:
        """The numeric columns whose values the dense block reads."""
        return [] if self.dense is None or self.dense.numeric == "bins" else self.numeric

    @property
    def bins_numbers(self) -> bool:
        return self.dense is None or self.dense.numeric != "values"

    @property
    def has_vectors(self) -> bool:
        return self.dense is not None

    @property
    def vector_window(self) -> list[int]:
        """The offsets of the tokens whose vectors a token's row has."""
        return [] if self.dense is None else self.dense.window

    @property
    def work_per_token(self) -> float:
        """About how many templates' worth of work a token costs in each epoch."""
        return self.features.expected_templates + (_WORK_OF_A_DENSE_BLOCK if self.has_vectors else 0)

    @property
    def target_column(self) -> str:
        """The `target`, for code that runs once a corpus has settled it."""
        if self.target is None:
            raise SettingsError("target", "it is not known until the model has seen a corpus")
        return self.target

    @property
    def input_columns(self) -> list[str]:
        """The `inputs`, for code that runs once a corpus has settled them."""
        if self.inputs is None:
            raise SettingsError("inputs", "they are not known until the model has seen a corpus")
        return self.inputs

    @property
    def given_inputs(self) -> list[str]:
        """The inputs that a file must have."""
        return [
            name for name in self.inputs or () if name not in self.predicted and name not in self.lexicons
        ]
