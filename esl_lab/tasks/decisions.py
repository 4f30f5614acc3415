"""What a prediction was made of, in terms that any generator can account for."""

from collections.abc import Sequence
from typing import NamedTuple

from esl_lab.features.rows import Rows


class Part(NamedTuple):
    """One row of a family, under one label. A yes/no part has label 0."""

    family: str
    rows: Rows
    row: int
    label: int = 0
    place: str = ""
    """Where it is, in words, if that is not the token of its decision."""


class Choice(NamedTuple):
    name: str
    """In words: a tag, a head, an antecedent."""
    parts: Sequence[Part]
    """Those that the other choice lacks. "Leave it out" has none, and scores 0."""
    bonus: float = 0.0
    """What its structure scores besides its parts' weights: the bonus for its spans."""


class Decision(NamedTuple):
    """What the model chose at one token, and the best that it could have done otherwise."""

    token: int
    """Counted from 0 in the corpus: the tagged word, the dependent, or the first word of a span."""
    chosen: Choice
    rival: Choice
    first_token: int = 0
    """The token of the corpus from which the parts' rows count the positions of vectors."""
