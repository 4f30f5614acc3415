"""A sentence with its structure drawn: gold above the words, and predicted below."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.conversion import CorpusLike, as_corpus
from esl_lab.corpus.keys import read_key, split_key
from esl_lab.corpus.schemes import checked_tags, read_spans
from esl_lab.corpus.table import Corpus, as_numbers
from esl_lab.errors import EslError
from esl_lab.lab.figures.canvas import BLUE, GREY, RED, Picture, blank_canvas, styled, width_in_letters
from esl_lab.model.naming import find_column

MAX_TOKENS = 150
_LETTER, _LEVEL, _LEFT = 0.075, 0.24, 0.85
_LINE_INCHES = 9.5

Link = tuple[int, int, str]
"""An arc's head, or -1 for the root, and dependent; or a span's start and end. Then its label."""


def _one_sentence(gold: CorpusLike, predicted: "CorpusLike | None", sentence: int) -> list[Corpus]:
    sides = [as_corpus(side) for side in (gold, predicted) if side is not None]
    if not all(0 <= sentence < len(side) for side in sides):
        raise EslError(f"there is no such sentence: the corpus has {min(map(len, sides)):,}")
    sides = [side.select([sentence]) for side in sides]
    if words_of(sides[0]).strings() != words_of(sides[-1]).strings():
        raise EslError("the gold and predicted sentences have different words")
    if sides[0].n_tokens > MAX_TOKENS:
        raise EslError(
            f"the sentence has {sides[0].n_tokens:,} tokens, and at most {MAX_TOKENS} can be drawn"
        )
    return sides


def levels_of(ranges: Sequence[tuple[int, int]], n_tokens: int) -> list[int]:
    """For each half-open range, a height from 1 that is above every shorter range that it overlaps."""
    skyline, levels = np.zeros(n_tokens, int), [0] * len(ranges)
    for index in sorted(range(len(ranges)), key=lambda index: ranges[index][1] - ranges[index][0]):
        start, end = ranges[index]
        skyline[start:end] = levels[index] = int(skyline[start:end].max(initial=0)) + 1
    return levels


class _Page:
    """A sentence on as many lines as it needs.

    A place is given in inches as if there were one long line: along it, and above or below its words.
    """

    def __init__(
        self, words: Sequence[str], least_widths: Sequence[int], levels: Sequence[Sequence[int]]
    ) -> None:
        widths = _LETTER * np.maximum([width_in_letters(word) for word in words], least_widths) + 0.16
        self.edges = np.concatenate(([0], np.cumsum(widths)))
        """Of the words' cells."""
        breaks = [0.0]
        for left, right in pairwise(self.edges.tolist()):
            if right - breaks[-1] > _LINE_INCHES and left > breaks[-1]:
                breaks.append(left)
        self._lines = list(pairwise([*breaks, self.edges[-1]]))
        heights = [_LEVEL * max(side, default=0) + 0.35 for side in levels]
        self._below = heights[1] if len(heights) > 1 else 0.2
        self._line_height = heights[0] + self._below
        width = _LEFT + max(end - start for start, end in self._lines) + 0.35
        self.picture, self._axes = blank_canvas(width, self._line_height * len(self._lines))
        for word, middle in zip(words, self.edges[:-1] + widths / 2, strict=True):
            self._axes.text(*self._point(middle, 0), word, ha="center", va="center")
        if len(levels) > 1:
            for name, height in (("gold", 0.3), ("predicted", -0.3)):
                self._axes.text(
                    0.05, self._point(0, height)[1], name, color=GREY, style="italic", va="center"
                )

    def _on_line(self, line: int, x: float, y: float) -> tuple[float, float]:
        lines_below = len(self._lines) - 1 - line
        return _LEFT + x - self._lines[line][0], lines_below * self._line_height + self._below + y

    def _point(self, x: float, y: float) -> tuple[float, float]:
        return self._on_line(sum(x >= start for start, _ in self._lines[1:]), x, y)

    def bracket(self, left: float, right: float, foot: float, top: float, colour: str) -> None:
        """Where it runs past the end of a line it is left open, and goes on in the next."""
        for line, (start, end) in enumerate(self._lines):
            if left < end and right >= start:
                corners = [(left, foot), (left, top)] if left >= start else [(start, top)]
                corners += [(right, top), (right, foot)] if right < end else [(end, top)]
                points = [self._on_line(line, x, y) for x, y in corners]
                self._axes.plot(*zip(*points, strict=True), color=colour, linewidth=0.9)

    def arrowhead(self, x: float, y: float, colour: str) -> None:
        """It points at the words."""
        self._axes.plot(*self._point(x, y), marker="v" if y > 0 else "^", color=colour, markersize=4)

    def label(self, x: float, y: float, text: str, colour: str) -> None:
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
        self._axes.text(*self._point(x, y), text, size=7, color=colour, ha="center", va="center", bbox=box)


def _arcs(sentence: Corpus) -> list[Link]:
    heads = as_numbers(sentence["head"])
    if heads.min() < 0 or heads.max() > len(heads):
        raise EslError(f"{sentence.locate(0)}: the sentence's heads are missing or out of range")
    labels = sentence["deprel"].strings() if "deprel" in sentence.columns else ["_"] * len(heads)
    return [(int(head) - 1, token, labels[token].strip("_")) for token, head in enumerate(heads)]


@styled
def draw_dependencies(gold: CorpusLike, predicted: "CorpusLike | None" = None, sentence: int = 0) -> Picture:
    """A dependency tree, and perhaps a predicted one under it. Wrong arcs and labels are red.

    Parameters
    ----------
    gold
        The corpus with the right answers.
    predicted
        Predictions for the same tokens, to draw under the gold ones.
    sentence
        The sentence's number, counted from 0.

    Examples
    --------
    >>> from esl_lab.lab.analysis.examples import synthetic_trees
    >>> figure = analysis.draw_dependencies(synthetic_trees(1))
    """
    sides = _one_sentence(gold, predicted, sentence)
    words, trees = words_of(sides[0]).strings(), [_arcs(side) for side in sides]
    levels = []
    for arcs in trees:
        ranges = [
            (0, len(words)) if head < 0 else (min(head, token), max(head, token)) for head, token, _ in arcs
        ]
        levels.append(levels_of(ranges, len(words)))
    page = _Page(words, [5] * len(words), levels)
    middles = (page.edges[:-1] + page.edges[1:]) / 2
    for arcs, others, heights, sign in zip(trees, reversed(trees), levels, (1, -1), strict=False):
        for (head, token, label), other, level in zip(arcs, others, heights, strict=True):
            colour = RED if head != other[0] else BLUE
            foot, top = sign * 0.1, sign * (0.08 + _LEVEL * level)
            end = middles[token]
            start = end if head < 0 else middles[head] + np.sign(token - head) * 0.07
            page.bracket(min(start, end), max(start, end), foot, top, colour)
            page.arrowhead(end, foot + sign * 0.02, colour)
            if label:
                page.label((start + end) / 2, top, label, RED if label != other[2] else colour)
    return page.picture


def _spans(sentence: Corpus, column: str | None) -> list[Link]:
    """Innermost first, so that of two spans with one extent the outer is drawn further out."""
    names = list(sentence.columns)
    name = find_column(sentence, names, str(column), "column") if column else names[-1]
    if key := split_key(name):
        sentence = sentence.with_columns({name: read_key(sentence[key[0]], key[1], "O")})
    if any(tag.startswith(("(", "*")) for tag in sentence[name].values):
        spans = read_brackets(sentence, name)
    else:
        spans = read_spans(checked_tags(sentence, name), sentence.offsets)
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.types.strings(), strict=True))[::-1]


@styled
def draw_spans(
    gold: CorpusLike, predicted: "CorpusLike | None" = None, sentence: int = 0, column: str | None = None
) -> Picture:
    """Clauses or chunks, and perhaps predicted ones under them. Missed and wrong spans are red.

    Parameters
    ----------
    gold
        The corpus with the right answers.
    predicted
        Predictions for the same tokens, to draw under the gold ones.
    sentence
        The sentence's number, counted from 0.
    column
        The column with brackets or span tags. By default, the last.

    Examples
    --------
    >>> figure = analysis.draw_spans(dev, model.predict(dev), sentence=3)
    """
    sides = _one_sentence(gold, predicted, sentence)
    words, analyses = words_of(sides[0]).strings(), [_spans(side, column) for side in sides]
    levels = [levels_of([span[:2] for span in spans], len(words)) for spans in analyses]
    least_widths = [1] * len(words)
    for start, end, label in (span for spans in analyses for span in spans):
        least_widths[start] = max(least_widths[start], len(label) + 1 if end == start + 1 else 0)
    page = _Page(words, least_widths, levels)
    for spans, others, heights, sign in zip(analyses, reversed(analyses), levels, (1, -1), strict=False):
        for span, level in zip(spans, heights, strict=True):
            colour = BLUE if span in others else RED
            left, right, top = page.edges[span[0]] + 0.04, page.edges[span[1]] - 0.04, sign * _LEVEL * level
            page.bracket(left, right, top - sign * 0.1, top, colour)
            page.label((left + right) / 2, top, span[2], colour)
    return page.picture
