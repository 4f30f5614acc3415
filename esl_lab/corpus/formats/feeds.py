"""What the two Portuguese quotation formats share: news feeds under lines such as `#12`."""

import re

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.fields import Lines
from esl_lab.corpus.mentions import flagged
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError

_PIECE = re.compile(r"#(\d{1,9})")


def runs(values: Ints, inside: Flags, bounds: Ints) -> tuple[Ints, Ints]:
    """The starts and ends of the longest stretches of one value that are inside and cross no bound."""
    joined = np.zeros(len(values) + 1, bool)
    joined[1:-1] = inside[:-1] & inside[1:] & (np.diff(values) == 0)
    joined[bounds] = False
    return np.flatnonzero(inside & ~joined[:-1]), np.flatnonzero(inside & ~joined[1:]) + 1


def piece_numbers(lines: Lines) -> dict[int, int]:
    """The number on each line such as `#12`."""
    found = (
        (line, _PIECE.fullmatch(lines[line])) for line in np.flatnonzero(lines.starting_with("#")).tolist()
    )
    return {line: int(match[1]) for line, match in found if match}


def require(corpus: Corpus, name: str, pattern: str) -> None:
    is_bad = ~flagged(corpus[name], re.compile(pattern).fullmatch)
    if is_bad.any():
        token = int(is_bad.argmax())
        value = corpus[name].values[corpus[name].codes[token]]
        raise EslError(f"{corpus.locate(token)}: {value!r} in the {name} column is not of the form {pattern}")


def token_lines(lines: Lines, is_token: Flags, cut: int, width: int, name: str) -> Ints:
    tokens = np.flatnonzero(is_token)
    widths = lines.widths(tokens, cut)
    if (widths != width).any():
        odd = int(np.argmax(widths != width))
        raise EslError(f"{name}, line {tokens[odd] + 1}: {widths[odd]} columns where {width} are expected")
    return tokens
