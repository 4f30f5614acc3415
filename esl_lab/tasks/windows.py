"""Basic features that are an attribute of a nearby token, such as `word.lower[-1]`."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from esl_lab.arrays import Ints
from esl_lab.compiled.kernels import lean_kernel, unsigned
from esl_lab.features.rows import BasicFeature
from esl_lab.tasks.lexicon import AFTER, BEFORE, Lexicon

MAX_OFFSET = 50
WINDOW_FEATURE = re.compile(r"(.+)\[(-?\d{1,9})\]")

Window = list[tuple[str, int]]
"""Each feature's attribute and offset."""


def _as_offsets(value: Any) -> Any:
    if isinstance(value, str) and (
        span := re.fullmatch(r"\s*([+-]?\d{1,9})\s*\.\.\s*([+-]?\d{1,9})\s*", value)
    ):
        first, last = int(span[1]), int(span[2])
        value = list(range(first, last + 1)) if last - first <= 2 * MAX_OFFSET else [first, last]
    offsets = value if isinstance(value, list | tuple) else [value]
    if not offsets or not all(type(offset) is int and abs(offset) <= MAX_OFFSET for offset in offsets):
        raise ValueError(f"give offsets up to {MAX_OFFSET} as -2..2, as 0 or as [-1, 1], not {value!r}")
    return sorted(set(offsets))


Offsets = Annotated[list[int], BeforeValidator(_as_offsets)]


def window_of(offsets: Mapping[str, Any]) -> Window:
    """A window: the attribute and the offset of each basic feature.

    Parameters
    ----------
    offsets
        Each attribute's offsets, written as in a spec.

    Examples
    --------
    >>> plugins.window_of({"word": "-1..0"})
    [('word', -1), ('word', 0)]
    """
    return [(attribute, offset) for attribute, span in offsets.items() for offset in _as_offsets(span)]


def window_features(
    window: Sequence[tuple[str, int]], lexicon: Lexicon, prefix: str = ""
) -> list[BasicFeature]:
    """The basic features of a window, for a `Family`.

    Parameters
    ----------
    window
        Each basic feature's attribute and offset, from `window_of`.
    lexicon
        The codes of the attributes' values.
    prefix
        What each name starts with.

    Examples
    --------
    >>> window = plugins.window_of({"word": "-1..0"})
    >>> lexicon = plugins.Lexicon.learn(train, ["word"], ["word"])
    >>> [feature.name for feature in plugins.window_features(window, lexicon)]
    ['word[-1]', 'word[0]']
    """
    return [
        BasicFeature(f"{prefix}{attribute}[{offset}]", lexicon.values[attribute])
        for attribute, offset in window
    ]


def window_layout(window: Sequence[tuple[str, int]], lexicon: Lexicon) -> Ints:
    """For each basic feature of a window, the column of `Lexicon.encode` to read, and the offset.

    Parameters
    ----------
    window
        Each basic feature's attribute and offset, from `window_of`.
    lexicon
        The codes of the attributes' values.

    Examples
    --------
    >>> window = plugins.window_of({"word": "-1..0"})
    >>> lexicon = plugins.Lexicon.learn(train, ["word"], ["word"])
    >>> plugins.window_layout(window, lexicon).tolist()
    [[0, -1], [0, 0]]
    """
    return np.array(
        [(lexicon.position(attribute), offset) for attribute, offset in window], np.int32
    ).reshape(-1, 2)


@lean_kernel
def fill_windows(codes: Ints, start: int, end: int, layout: Ints, values: Ints) -> None:
    """Write the window features of the sentence `start:end` into the first rows and columns of `values`."""
    for feature in range(len(layout)):
        attribute, offset = unsigned(layout[feature, 0]), layout[feature, 1]
        for token in range(end - start):
            source = start + token + offset
            values[token, feature] = (
                BEFORE if source < start else AFTER if source >= end else codes[unsigned(source), attribute]
            )
