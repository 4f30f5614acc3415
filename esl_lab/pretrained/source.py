"""What a model needs of anything that gives tokens their vectors."""

from collections.abc import Callable
from typing import Any, Protocol

from esl_lab.arrays import Floats, Ints
from esl_lab.corpus.table import Column

Progress = Callable[[int, int], None]
"""It is told how many tokens are encoded so far, and how many there are to encode."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """The encoder's name, or that of the vectors' file."""

    @property
    def is_contextual(self) -> bool:
        """Whether a word's vector depends on its sentence."""

    @property
    def width(self) -> int:
        """The length of each vector."""

    def vectors_of(
        self, words: Column, offsets: Ints, progress: Progress | None = None
    ) -> tuple[Ints, Floats]:
        """Each token's row (int32) in a table of vectors, or -1 if it has none, and that table (float16)."""

    def to_state(self) -> dict[str, Any]:
        """JSON values and arrays, from which `sources_from_state` makes this source again."""
