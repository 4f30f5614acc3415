"""Systems that a spec lists and does not train: another tool's predictions, and figures cited from papers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from esl_lab.errors import SettingsError
from esl_lab.lab.specs.keys import assign
from esl_lab.lab.specs.sections import Paths
from esl_lab.lab.specs.systems import label_of
from esl_lab.tasks.settings import Name, Names
from esl_lab.validation import Section, validate

_Percentage = Annotated[float, Field(ge=0, le=100)]
_ONLY_FOR_PREDICTIONS = ("encoding", "gold_inputs", "pretrained")


class Citation(Section):
    """A test score as its authors printed it. It is quoted, and never tested for significance."""

    score: _Percentage
    """The test score, from 0 to 100."""
    precision: _Percentage | None = None
    """The precision that was printed with it."""
    recall: _Percentage | None = None
    """The recall that was printed with it."""
    source: str = ""
    """Where it was printed, such as `Kudo and Matsumoto (2001)`."""


def _as_citation(value: Any) -> Any:
    return value if isinstance(value, Mapping | Citation) else {"score": value}


class OutsideKeys(Section):
    """What a system may say if it has `predictions` or is `cited`."""

    system: Name | None = None
    """Its name in tables. By default, its key."""
    variant: Name = ""
    """A label that tells apart systems with one name."""
    note: str = ""
    """A remark that is printed under the comparison."""
    cited: Annotated[Citation, BeforeValidator(_as_citation)] | None = None
    """A test score from a paper, alone or with details. It is quoted, and never tested."""
    predictions: Paths = Field(default_factory=list)
    """The tool's output on the test set: one file, or one for each fold's whole test set, from fold 0."""
    encoding: str | None = None
    """The encoding of those files, if it is not the corpus's."""
    gold_inputs: Names = Field(default_factory=list)
    """The gold annotation that the tool read, to be named in its row."""
    pretrained: str = ""
    """The encoder or word vectors that the tool used, in the user's words."""

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if self.cited and self.predictions:
            raise SettingsError("cited", "a system is cited or has predictions. Make two systems of it.")
        if not self.cited and not self.predictions:
            key = "predictions" if "predictions" in self.model_fields_set else "cited"
            raise SettingsError(key, "give a file under predictions, or a score under cited")
        for key in _ONLY_FOR_PREDICTIONS:
            if self.cited and key in self.model_fields_set:
                raise SettingsError(key, "this is for predictions. Describe a cited system in its note.")
        return self


@dataclass(frozen=True)
class OutsideSystem:
    key: str
    """Its key under `systems`."""
    options: OutsideKeys

    @property
    def name(self) -> str:
        return self.options.system or self.key

    @property
    def variant(self) -> str:
        return self.options.variant

    @property
    def label(self) -> str:
        return label_of(self.name, self.variant)


def is_outside(own: Mapping[str, Any]) -> bool:
    """Whether a system's own keys say that it is not ours to train."""
    return "predictions" in own or "cited" in own


def make_outside_system(
    key: str, own: Mapping[str, Any], given: Mapping[str, Any], folds: list[int | None]
) -> OutsideSystem:
    """Shared settings describe training, so only the `--set` options that name this system reach it."""
    prefix = f"systems.{key}."
    for dotted_key, value in given.items():
        if dotted_key.startswith(prefix):
            own = assign(own, dotted_key.removeprefix(prefix), value)
    options = validate(OutsideKeys, own)
    n_files = len(options.predictions)
    if n_files > 1 and None in folds:
        raise SettingsError("predictions", "give one file, for the whole test set")
    last_fold = max(fold or 0 for fold in folds)
    if 0 < n_files <= last_fold:
        raise SettingsError(
            "predictions", f"give a list with a file for each fold from 0 to {last_fold}, in that order"
        )
    return OutsideSystem(key, options)
