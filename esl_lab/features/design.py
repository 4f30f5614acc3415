"""From settings to an untrained generator: which basic features, which templates, and whether they fit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod

import numpy as np
import psutil

from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.efg import Forest, induce_templates
from esl_lab.features.generator import Generator
from esl_lab.features.polynomial import expand_kernel
from esl_lab.features.primal import PrimalScorer
from esl_lab.features.rows import Family, TrainingRows
from esl_lab.features.settings import EfgSettings, FeatureSettings, KernelSettings, ManualSettings
from esl_lab.features.templates import Template, WrittenTemplate

# A table slot, a first cell with its averaging twin, an origin, and their share of the averaged copy.
_BYTES_PER_FEATURE = 160
# A feature gets a cell only if its row is ever updated.
_SHARE_UPDATED = 0.25


def is_left_out(name: str, without: Sequence[str]) -> bool:
    """Whether a pattern names the basic feature, with or without its offset; `*` stands for anything."""
    patterns = (re.escape(pattern).replace(r"\*", ".*") + r"(\[-?\d+\])?" for pattern in without)
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def choose_templates(
    family: Family,
    training: TrainingRows,
    settings: FeatureSettings,
    without: Sequence[str] = (),
    written: Sequence[WrittenTemplate] = (),
) -> tuple[list[Template], Forest | None]:
    """The templates, before damping. `written` are the manual ones for this family."""
    usable = [number for number, name in enumerate(family.names) if not is_left_out(name, without)]
    if not usable:
        raise SettingsError("without", f"no basic feature is left for {family.name}")
    singles = [Template((family.names[number],)) for number in usable]
    if isinstance(settings, EfgSettings):
        return induce_templates(family, usable, training, settings)
    if isinstance(settings, KernelSettings) and settings.solver == "explicit":
        return expand_kernel([family.features[number] for number in usable], settings), None
    if isinstance(settings, ManualSettings) and written:
        manual = [resolve_template(template, family) for template in written]
        manual = [t for t in manual if not any(is_left_out(name, without) for name in t.features)]
        distinct: dict[tuple[str, ...], Template] = {}
        for template in manual + singles if settings.singles or not manual else manual:
            distinct.setdefault(template.features, template)
        return list(distinct.values()), None
    return singles, None


def resolve_template(written: WrittenTemplate, family: Family) -> Template:
    """The template with its basic features in the family's order. Only a set can be named twice."""
    names = family.names
    for name in written.features:
        if name not in names:
            raise EslError(f"{written.place}: unknown basic feature {name!r}. {suggestion(name, names)}")
    sets = [name for name in written.features if family.features[names.index(name)].is_set]
    plain = set(written.features) - set(sets)
    return Template(tuple(sorted([*plain, *sets], key=names.index)), scale=written.scale)


def build_generator(
    family: Family,
    training: TrainingRows,
    settings: FeatureSettings,
    templates: Sequence[Template],
    forest: Forest | None,
) -> Generator:
    if isinstance(settings, KernelSettings) and settings.solver == "dual":
        dual_kernel = (settings.scale, settings.constant, settings.degree)
        return Generator.untrained(family, templates, dual_kernel=dual_kernel)
    templates = [template for template in templates if family.can_decide(template.features)]
    refuse_if_too_large(family, templates, training.n_gold)
    if isinstance(settings, KernelSettings):
        return Generator.untrained(family, templates)
    damped = [replace(t, scale=t.scale * settings.damping ** max(len(t.features) - 1, 0)) for t in templates]
    generator = Generator.untrained(family, damped, forest, settings.min_count)
    if settings.min_count and isinstance(generator.scorer, PrimalScorer):
        spared = np.array([settings.spare_singles and len(t.features) < 2 for t in templates], bool)
        for rows, classes in training.blocks():
            generator.scorer.count(rows, np.flatnonzero(classes | (len(family.labels) > 1)), spared)
    return generator


def memory_limit() -> int:
    return psutil.virtual_memory().total


def refuse_if_too_large(family: Family, templates: Sequence[Template], n_gold: int) -> None:
    n_values = {f.name: inf if callable(f.values) else len(f.values) for f in family.features}
    combinations = [prod(n_values[name] for name in template.features) for template in templates]
    sizes = np.minimum(np.array(combinations, float), n_gold * _SHARE_UPDATED) * _BYTES_PER_FEATURE
    if sizes.sum() > memory_limit():
        costliest = max(range(len(templates)), key=lambda number: (sizes[number], combinations[number]))
        raise EslError(
            f"the {len(templates):,} templates for {family.name} would need about {sizes.sum() / 1e9:.1f} "
            f"GB, and this machine has {memory_limit() / 1e9:.1f} GB. The costliest is "
            f"'{templates[costliest]}' ({sizes[costliest] / 1e6:.0f} MB). Use fewer or shorter templates."
        )
