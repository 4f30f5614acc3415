"""Offsets that a tool counted in another way than Python counts characters."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from esl_lab.corpus.text.character_spans import TextSpan, trimmed
from esl_lab.corpus.text.tokeniser import Tokens


@dataclass(frozen=True)
class Counting:
    """A way to count in which the strings that match `pattern` are longer by `excess`."""

    description: str
    pattern: re.Pattern[str]
    excess: int

    def in_characters(self, text: str, spans: Sequence[TextSpan]) -> list[TextSpan]:
        """Spans that were counted in this way, with Python's offsets."""
        places = [found.start() + self.excess * n for n, found in enumerate(self.pattern.finditer(text))]

        def moved(offset: int) -> int:
            return offset - self.excess * bisect_left(places, offset)

        return [TextSpan(moved(start), moved(end), label) for start, end, label in spans]


_COUNTINGS = (
    Counting("in UTF-16 units, where an emoji is two", re.compile("[\U00010000-\U0010ffff]"), 1),
    Counting("with each Windows line end as one character", re.compile("\r\n"), -1),
)


def recognise_counting(
    texts: Sequence[str], spans: Sequence[Sequence[TextSpan]], tokens: Tokens
) -> Counting | None:
    """Another way to count, if a file's spans fit its tokens better so than as characters."""
    for counting in _COUNTINGS:
        as_characters = as_counted = 0
        for number, (text, own) in enumerate(zip(texts, spans, strict=True)):
            if not own or not counting.pattern.search(text):
                continue
            first, last = tokens.text_offsets[number : number + 2]
            edges = set(tokens.starts[first:last].tolist()), set(tokens.ends[first:last].tolist())
            as_characters += sum(_misfit(span, text, *edges) for span in own)
            as_counted += sum(_misfit(span, text, *edges) for span in counting.in_characters(text, own))
        if as_counted < as_characters:
            return counting
    return None


def _misfit(span: TextSpan, text: str, starts: set[int], ends: set[int]) -> int:
    """A penalty, which is most for leaving the text, less for a cut token, and least for an edge space."""
    if span.end > len(text):
        return 3
    inner = trimmed(span, text)
    if inner.start not in starts or inner.end not in ends:
        return 2
    return int(inner != span)
