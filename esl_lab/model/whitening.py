"""Turning raw vectors into their principal components, scaled so that the mean variance is 1."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints, checked
from esl_lab.compiled.lanes import padded
from esl_lab.corpus.vectors import OUTSIDE_ROW

_SAMPLE_TOKENS = 50_000
_ROWS_AT_ONCE = 8192
# Added to each component's variance, where the mean is 1, so that mere noise is not blown up.
_LEAST_VARIANCE = 0.05
# Each vector starts with a constant, and a flag for having no token. With those, a product of two vectors
# also has a term for each end alone, and one for attaching to the root.
_CONSTANT, _IS_OUTSIDE, _FIRST_COMPONENT = range(3)

RawRows = Callable[[Ints], Floats]
"""It gives some rows of a table of raw vectors, as float32, with NaN for each number that is missing."""


@dataclass(frozen=True, eq=False)
class Whitening:
    mean: Floats
    projection: Floats
    """[raw number, component], with the component of the greatest variance first."""

    @classmethod
    def learn(cls, raw: RawRows, token_rows: Ints, strength: float) -> "Whitening":
        """From the training tokens, given as their rows in a table. `strength` is `dense.whitening`."""
        sample = raw(token_rows[:: len(token_rows) // _SAMPLE_TOKENS + 1])
        is_known = ~np.isnan(sample)
        mean = (np.nansum(sample, axis=0, dtype=np.float64) / is_known.sum(axis=0).clip(1)).astype(np.float32)
        centred = np.where(is_known, sample - mean, 0)
        deviations = centred.std(axis=0, dtype=np.float64).astype(np.float32)
        deviations[deviations == 0] = np.inf
        centred /= deviations
        variances, axes = np.linalg.eigh((centred.T @ centred / len(centred)).astype(np.float64))
        variances, axes = variances[::-1].clip(0), axes[:, ::-1]
        scales = (variances + _LEAST_VARIANCE) ** (-strength / 2)
        scales /= np.sqrt(np.mean(variances * scales**2)) or 1
        return cls(mean, np.ascontiguousarray(axes * scales / deviations[:, None], np.float32))

    def table(self, raw: RawRows, n_rows: int) -> Floats:
        """The `OUTSIDE_ROW`, and then each raw row's vector. A missing number counts as the mean."""
        end = _FIRST_COMPONENT + self.projection.shape[1]
        table = np.zeros((1 + n_rows, padded(end)), np.float32)
        table[:, _CONSTANT] = table[OUTSIDE_ROW, _IS_OUTSIDE] = 1
        for first in range(0, n_rows, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, n_rows)
            centred = raw(np.arange(first, last)) - self.mean
            centred[np.isnan(centred)] = 0
            table[1 + first : 1 + last, _FIRST_COMPONENT:end] = centred @ self.projection
        return table

    def to_state(self) -> dict[str, Any]:
        return {"mean": self.mean, "projection": self.projection}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Whitening":
        mean = checked(state["mean"], np.float32, (None,))
        return cls(mean, checked(state["projection"], np.float32, (len(mean), len(mean))))
