"""The settings of each feature generator."""

from typing import Annotated, Any, Literal

from pydantic import Field

from esl_lab.validation import Section


class TemplateSettings(Section):
    damping: float = Field(default=1.0, gt=0, le=10)
    """Updates to a template of n features are scaled by damping ** (n - 1)."""
    min_count: int = Field(default=0, ge=0)
    """Features that fire on fewer training rows get no weight. Of yes/no parts, only gold ones count."""
    spare_singles: bool = False
    """Apply `min_count` to conjunctions only, so that a word seen once is still learned."""


class BasicSettings(TemplateSettings):
    """Each basic feature alone."""

    kind: Literal["basic"] = "basic"


class ManualSettings(TemplateSettings):
    kind: Literal["manual"] = "manual"
    templates: str | list[str] | None = None
    """A template file, or its lines. By default, the task's built-in set."""
    singles: bool = True
    """Add each basic feature alone."""


class EfgSettings(TemplateSettings):
    kind: Literal["efg"] = "efg"
    trees: int = Field(default=4, ge=1, le=64)
    """Each tree is grown without the root features of the earlier ones."""
    max_length: int = Field(default=3, ge=1, le=12)
    """The most features in a template, and so the depth of the trees."""
    max_templates: int | None = Field(default=None, ge=0)
    """Keep this many conjunctions, those with the most gain."""
    select: bool = False
    """Choose among the trees' templates and their splits by held-out gain."""
    ordered: bool = False
    """With `select`, predict each row from earlier examples only, not from all other rows."""
    singles: bool = True
    """Add each basic feature alone."""
    rootless: bool = True
    """Add each template without its tree's root feature."""
    simplify: bool = True
    """Take from a template each feature that another settles, as a word settles its suffix."""
    frequent_values: int = Field(default=200, ge=1, le=254)
    """In the trees, a feature's rarer values share one branch."""
    criterion: Literal["gain_ratio", "gain"] = "gain_ratio"
    confidence: float | None = Field(default=0.25, gt=0, le=0.5)
    """Of C4.5's pessimistic pruning: lower prunes more, and null not at all."""
    min_rows: int = Field(default=2, ge=1)
    """A split needs two branches with this many rows."""
    max_rows: int = Field(default=300_000, ge=1)
    """The trees see a fixed sample of about this many training rows."""


class KernelSettings(Section):
    """The kernel (scale * a.b + constant) ** degree, where a.b counts the values that two rows share."""

    kind: Literal["kernel"] = "kernel"
    degree: int = Field(default=2, ge=1, le=16)
    scale: float = Field(default=1.0, gt=0)
    constant: float = Field(default=1.0, ge=0)
    solver: Literal["explicit", "dual"] = "explicit"


FeatureSettings = Annotated[
    BasicSettings | ManualSettings | EfgSettings | KernelSettings, Field(discriminator="kind")
]


def as_manual(features: FeatureSettings) -> dict[str, Any]:
    """The manual settings under which a generator's own templates learn as they did in it."""
    shared = features.model_dump(include=set(TemplateSettings.model_fields))
    return {"kind": "manual", "singles": False, **TemplateSettings().model_dump(), **shared}
