"""Making a trained model small, by dropping the features that have the least weight."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from esl_lab.features.generator import Generator
from esl_lab.validation import Section

# A feature that stays loses those of its labels' weights that are under this share of the cut.
_NEGLIGIBLE_SHARE = 1 / 8


class PruningSettings(Section):
    keep: float = Field(default=0.3, gt=0, le=1)
    """The share of each family's features to keep. They are ranked by the norm of their weights."""
    min_features: int = Field(default=50_000, ge=1)
    """A family keeps at least this many, so a small model loses nothing."""


def pruned(generator: Generator, settings: PruningSettings | None) -> Generator:
    """The trained generator with only its heaviest features, whose weights are rounded to 16 bits."""
    if settings is None or generator.scorer.dual_kernel is not None:
        return generator
    if generator.scorer.n_active <= settings.min_features:
        return generator
    arrays = generator.scorer.to_arrays()
    owners, weights = arrays["owners"], arrays["weights"]
    squared_norms = np.bincount(owners, weights * weights)
    n_dropped = len(squared_norms) - max(round(settings.keep * len(squared_norms)), settings.min_features)
    if n_dropped <= 0:
        return generator
    squared_cut = np.partition(squared_norms, n_dropped)[n_dropped]
    is_kept = (squared_norms >= squared_cut)[owners]
    is_kept &= np.abs(weights) >= _NEGLIGIBLE_SHARE * np.sqrt(squared_cut)
    kept = np.flatnonzero(is_kept)
    is_first = np.diff(owners[kept], prepend=-1) > 0
    weights = weights[kept]
    if np.abs(weights).max(initial=0) <= np.finfo(np.float16).max:
        weights = weights.astype(np.float16).astype(np.float32)
    smaller = {
        "features": arrays["features"][owners[kept[is_first]]],
        "owners": np.cumsum(is_first, dtype=np.int32) - 1,
        "labels": arrays["labels"][kept],
        "weights": weights,
    }
    return replace(generator, scorer=generator.scorer.with_arrays(smaller))
