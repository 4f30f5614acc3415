"""What every feature generator provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny

from esl_lab.errors import EslError, suggestion
from esl_lab.features.ablation import usable_features
from esl_lab.features.forest import Forest
from esl_lab.features.generator import Generator
from esl_lab.features.generators import generator_class, generator_kinds
from esl_lab.features.memory import refuse_if_too_large
from esl_lab.features.rows import Family, TrainingRows
from esl_lab.features.templates import Template, WrittenTemplate
from esl_lab.validation import Section, merge, validate

# A generator that a task has no defaults for borrows those of the first of these that it has.
_LENDERS = ("manual", "efg", "kernel", "basic")
USUAL_BASIC_FEATURES = 20


@dataclass(frozen=True)
class DesignRequest:
    """What a generator may choose one family's templates from."""

    family: Family
    usable: list[str]
    """The names of the family's basic features, in order, less those that `without` leaves out."""
    rows: TrainingRows
    written: Sequence[WrittenTemplate]
    """The family's hand-written templates, if the generator reads them."""

    @property
    def singles(self) -> list[Template]:
        """A template for each usable basic feature alone."""
        return [Template((name,)) for name in self.usable]


class Design(NamedTuple):
    """One family's templates before damping, and any decision trees that they were read from."""

    templates: list[Template]
    forest: Forest | None = None


class FeatureGenerator(Section):
    """A way to combine basic features. Its fields are the settings under `features`.

    A subclass gives the field `kind` its name as a default, and is registered with `plugins.generator`.
    """

    if TYPE_CHECKING:
        # Subclasses declare the field, and so decide its place among their stored settings.
        kind: str

    default_margin: ClassVar[float] = 30
    """The learner's margin on a task that gives none."""
    learns_from_rows: ClassVar[bool] = False
    """Whether `design` reads the training rows. That is slow, so fits on the same data share the design."""
    reads_written_templates: ClassVar[bool] = False
    """Whether `design` is given the user's own templates, or else the task's built-in ones."""

    @classmethod
    def defaults(cls, task_defaults: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """A model's default settings with this generator, given the task's for each generator it knows."""
        kind = cls.model_fields["kind"].default
        if kind in task_defaults:
            of_task = task_defaults[kind]
        else:
            borrowed = next((task_defaults[lender] for lender in _LENDERS if lender in task_defaults), {})
            of_task = {key: value for key, value in borrowed.items() if key != "features"}
        return merge({"learner": {"margin": cls.default_margin}}, of_task)

    @abstractmethod
    def design(self, request: DesignRequest) -> Design:
        """Choose one family's templates."""

    @abstractmethod
    def build(self, family: Family, rows: TrainingRows, design: Design) -> Generator:
        """The design with an untrained scorer."""

    def design_for(
        self,
        family: Family,
        rows: TrainingRows,
        without: Sequence[str] = (),
        written: Sequence[WrittenTemplate] = (),
    ) -> Design:
        """`design`, checked to use only those basic features that `without` leaves."""
        usable = usable_features(family, without)
        design = self.design(DesignRequest(family, usable, rows, written))
        used = {name for template in design.templates for name in template.features}
        if unknown := sorted(used.difference(usable)):
            raise EslError(
                f"the {self.kind} generator made a template with {unknown[0]!r}, which is not a usable basic "
                f"feature of {family.name}. {suggestion(unknown[0], usable)}"
            )
        return design

    def design_key(self) -> str:
        """The settings that `design` depends on, as text."""
        return self.model_dump_json()

    def limited_to(self, n_templates: int) -> Self:
        """A generator that learns from rows may be asked for fewer conjunctions, for a costly family."""
        return self

    def as_manual(self) -> dict[str, Any]:
        """The manual generator's settings under which this one's templates learn as they do here."""
        usual = {name: TemplateGenerator.model_fields[name].default for name in _AFTER_DESIGN}
        return {"kind": "manual", "singles": False, **usual}

    @property
    def expected_templates(self) -> int:
        """A guess, made before the basic features are known, by which the runner orders its jobs."""
        return 2 * USUAL_BASIC_FEATURES

    @property
    def user_templates(self) -> str | list[str] | None:
        """The user's own template file, or its lines."""
        return None

    @property
    def has_explicit_features(self) -> bool:
        """Whether each feature has a weight. The dual solver weighs stored rows instead."""
        return True

    @property
    def drops_rare_features(self) -> bool:
        return False

    @property
    def judges_by_held_out_gain(self) -> bool:
        """Whether templates are chosen by how well they predict each row, so that easy rows sway it."""
        return False


_AFTER_DESIGN = ("damping", "min_count", "spare_singles")


class TemplateGenerator(FeatureGenerator):
    """A generator that only has to choose templates, in `design`."""

    damping: float = Field(default=1.0, gt=0, le=10)
    """Updates to a template of n features are scaled by damping ** (n - 1)."""
    min_count: int = Field(default=0, ge=0)
    """Features that fire on fewer training rows get no weight. Of yes/no parts, only gold ones count."""
    spare_singles: bool = False
    """Apply `min_count` to conjunctions only, so that a word seen once is still learned."""

    def build(self, family: Family, rows: TrainingRows, design: Design) -> Generator:
        templates = [
            replace(template, scale=template.scale * self.damping ** max(len(template.features) - 1, 0))
            for template in design.templates
            if family.can_decide(template.features)
        ]
        refuse_if_too_large(family, templates, rows.n_gold)
        generator = Generator.untrained(family, templates, design.forest, self.min_count)
        if self.min_count:
            spared = np.array([self.spare_singles and len(t.features) < 2 for t in templates], bool)
            for block, classes in rows.blocks():
                counted = np.arange(len(classes)) if len(family.labels) > 1 else np.flatnonzero(classes)
                generator.scorer.explicit().count(block, counted, spared)
            generator.scorer.explicit().counts.drop_below(self.min_count)
        return generator

    def design_key(self) -> str:
        return self.model_dump_json(exclude=set(_AFTER_DESIGN))

    def as_manual(self) -> dict[str, Any]:
        return super().as_manual() | self.model_dump(include=set(_AFTER_DESIGN))

    @property
    def drops_rare_features(self) -> bool:
        return self.min_count > 0


def _as_generator(values: Any) -> FeatureGenerator:
    if isinstance(values, FeatureGenerator):
        return values
    if not isinstance(values, Mapping) or "kind" not in values:
        raise ValueError(f"give a kind of generator, and not {values!r}. {suggestion('', generator_kinds())}")
    return validate(generator_class(str(values["kind"])), values)


FeatureSettings = Annotated[SerializeAsAny[FeatureGenerator], BeforeValidator(_as_generator)]
"""The type of a setting such as `features`, whose `kind` decides what other keys it takes."""
