"""A vector of numbers for each token, as a dense block reads it."""

from typing import NamedTuple

from esl_lab.arrays import Floats, Ints

OUTSIDE_ROW = 0
"""The row of a table that stands for no token: the root of a tree, or a place outside the sentence."""


class TokenVectors(NamedTuple):
    """Token t's vector is `table[rows[t]]`, so that a selection of sentences need not copy the table."""

    rows: Ints
    table: Floats
    """float32, with a width that is a whole number of the processor's vectors."""

    def take(self, tokens: Ints | slice) -> "TokenVectors":
        return TokenVectors(self.rows[tokens], self.table)
