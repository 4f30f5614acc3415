"""Whether a model's weights will fit in this machine's memory."""

from collections.abc import Sequence
from math import inf, prod

import numpy as np
import psutil

from esl_lab.errors import EslError
from esl_lab.features.rows import Family
from esl_lab.features.templates import Template

# A table slot, a first cell with its averaging twin, an origin, and their share of the averaged copy.
_BYTES_PER_FEATURE = 160
# A feature gets a cell only if its row is ever updated.
_SHARE_UPDATED = 0.25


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
