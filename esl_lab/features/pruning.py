"""Making a trained model small, by dropping the features that have the least weight."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from esl_lab.arrays import Floats
from esl_lab.features.generator import Generator
from esl_lab.features.primal import Entries
from esl_lab.validation import Section

# A feature that stays loses those of its labels' weights that are under this share of the cut.
_NEGLIGIBLE_SHARE = 1 / 8


class PruningSettings(Section):
    keep: float = Field(default=0.3, gt=0, le=1)
    """The share of each family's features to keep. They are ranked by the norm of their weights."""
    min_features: int = Field(default=50_000, ge=1)
    """A family keeps at least this many, so a small model loses nothing."""


def pruned(generator: Generator, settings: PruningSettings | None, n_earlier: int = 0) -> Generator:
    """The trained generator with only its heaviest features, whose weights are rounded to 16 bits.

    If training continued from `n_earlier` features, only the growth is cut, or each round would erode them.
    """
    if settings is None or not generator.scorer.can_be_pruned:
        return generator
    scorer = generator.scorer.explicit()
    if scorer.n_active <= settings.min_features:
        return generator
    origins, owners, labels, weights = scorer.entries()
    squared_norms = np.bincount(owners, weights * weights)
    n_features = np.count_nonzero(squared_norms)
    n_kept = max(n_earlier + round(settings.keep * (n_features - n_earlier)), settings.min_features)
    if n_kept >= n_features:
        return generator
    squared_cut = np.partition(squared_norms, -n_kept)[-n_kept]
    is_kept = (squared_norms >= squared_cut)[owners]
    is_kept &= np.abs(weights) >= _NEGLIGIBLE_SHARE * np.sqrt(squared_cut)
    kept = Entries(origins, owners[is_kept], labels[is_kept], _rounded(weights[is_kept]))
    return replace(generator, scorer=scorer.with_arrays(kept.to_arrays()))


def _rounded(weights: Floats) -> Floats:
    if np.abs(weights).max() > np.finfo(np.float16).max:
        return weights
    return weights.astype(np.float16).astype(np.float32)
