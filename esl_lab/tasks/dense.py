"""What the tasks share to give their parts a dense block: its settings, and the columns that it reads."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from esl_lab.arrays import Ints
from esl_lab.features.rows import FIRST_POSITION, BasicFeature
from esl_lab.tasks.windows import Offsets
from esl_lab.validation import Section


class DenseSettings(Section):
    weight: float = Field(default=30.0, gt=0, le=100_000)
    """The block learns as fast as this many templates would together."""
    dropout: float = Field(default=0.1, ge=0, le=0.9)
    """In training, the chance that a token's vector loses each of its numbers."""
    window: Offsets = Field(default=[-1, 0, 1], max_length=9)
    """For tokens and the ends of spans: the offsets of the neighbours whose vectors are read."""
    components: int = Field(default=384, ge=1, le=2048)
    """For arcs: how many of each end's principal components enter the product."""
    whitening: float = Field(default=0.0, ge=0, le=1)
    """With 0 the principal components keep their variances, and with 1 they all get the same."""
    numeric: Literal["bins", "values", "both"] = "bins"
    """Whether the templates read the `numeric` columns' bins, or the block their values, or both."""


def vector_feature(name: str) -> BasicFeature:
    return BasicFeature(name, is_vector=True)


def window_vectors(offsets: Sequence[int]) -> list[BasicFeature]:
    return [vector_feature(f"vector[{offset}]") for offset in offsets]


def with_positions(codes: Ints) -> Ints:
    """The tokens' codes with a last column, in which each token has its position."""
    return np.column_stack((codes, FIRST_POSITION + np.arange(len(codes), dtype=np.int32)))


def with_vector_window(layout: Ints, n_attributes: int, offsets: Sequence[int]) -> Ints:
    """A window's layout with the `window_vectors` at its end, for codes that are `with_positions`."""
    own = np.array([(n_attributes, offset) for offset in offsets], np.int32).reshape(-1, 2)
    return np.vstack((layout, own))
