"""The copy of a text that spaCy is given, and the way back from its offsets to the text's own."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Ints, offsets_of

LONGEST_RUN = 500
"""Of characters without a space. spaCy takes quadratic time to peel punctuation from a longer one."""

INVISIBLE = "\0\u200b\ufeff"
"""These part words as a space does, though Python does not count them as whitespace."""

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{LONGEST_RUN + 1},}}")
_MAY_COMPOSE = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")


@dataclass(frozen=True)
class CleanText:
    """A text as it is tokenised, so that the same words give the same tokens however they were typed."""

    text: str
    origins: Ints | None = None
    """For each offset and for the end, the same place in the original. It is `None` if none has moved."""


def cleaned(original: str) -> CleanText:
    """The text with composed accents, with no invisible marks, and with spaces put into overlong runs."""
    text, origins = original, None
    if not text.isprintable():
        # JSON may hold half of an emoji, which spaCy cannot encode.
        text = _HALF_EMOJI.sub("\ufffd", _INVISIBLE.sub(" ", text))
    if not unicodedata.is_normalized("NFC", text):
        text, origins = _composed(text)
    if len(text) > LONGEST_RUN and (runs := list(_LONG_RUN.finditer(text))):
        cuts = [cut for run in runs for cut in range(run.start() + LONGEST_RUN, run.end(), LONGEST_RUN)]
        origins = np.arange(len(text) + 1) if origins is None else origins
        origins = np.insert(origins, cuts, origins[cuts])
        text = " ".join(text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    return CleanText(text, origins)


def _composed(text: str) -> tuple[str, Ints]:
    """The text in Unicode's composed form, and the origins of its offsets."""
    pieces, widths, done = [], [], 0
    for stretch in _MAY_COMPOSE.finditer(text):
        if unicodedata.is_normalized("NFC", stretch[0]):
            continue
        pieces.append(text[done : stretch.start()])
        widths += [1] * (stretch.start() - done)
        for letter in _letters(stretch[0]):
            pieces.append(unicodedata.normalize("NFC", letter))
            # The first character stands for all that were merged. A rare letter grows instead.
            n_merged = len(letter) - len(pieces[-1])
            widths += [1 + max(n_merged, 0)] + [1] * (min(len(letter), len(pieces[-1])) - 1) + [0] * -n_merged
        done = stretch.end()
    return "".join(pieces) + text[done:], offsets_of(widths + [1] * (len(text) - done))


def _letters(text: str) -> Iterator[str]:
    """Each character with the marks that follow it, and each Korean syllable with all its parts."""
    start = 0
    for position, character in enumerate(text[1:], start=1):
        is_mark = unicodedata.category(character).startswith("M") or "\u1160" <= character <= "\u11ff"
        if not is_mark or text[start].isspace():
            yield text[start:position]
            start = position
    yield text[start:]
