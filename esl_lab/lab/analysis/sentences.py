"""A sentence with its structure drawn: gold above the words, and predicted below."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from esl_lab.arrays import Floats
from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.conversion import CorpusLike, as_corpus
from esl_lab.corpus.keys import read_key, split_key
from esl_lab.corpus.schemes import checked_tags, read_spans
from esl_lab.corpus.table import Corpus, as_numbers
from esl_lab.errors import EslError
from esl_lab.lab.figures.canvas import BLUE, GREY, RED, Picture, blank_canvas, styled
from esl_lab.model.naming import find_column

MAX_TOKENS = 150
_LETTER, _LEVEL, _LEFT = 0.075, 0.24, 0.85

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


def _lay_out(
    words: Sequence[str], least_widths: Sequence[int], levels: Sequence[Sequence[int]]
) -> tuple[Picture, Axes, Floats, float]:
    """The canvas with its words written, the edges of their cells, and the height of their line."""
    widths = _LETTER * np.maximum([len(word) for word in words], least_widths) + 0.16
    edges = _LEFT + np.concatenate(([0], np.cumsum(widths)))
    heights = [_LEVEL * max(side, default=0) + 0.35 for side in levels]
    above, below = heights[0], heights[1] if len(heights) > 1 else 0.2
    picture, axes = blank_canvas(edges[-1] + 0.1, above + below)
    for word, middle in zip(words, edges[:-1] + widths / 2, strict=True):
        axes.text(middle, below, word, ha="center", va="center")
    if len(levels) > 1:
        axes.text(0.05, below + 0.3, "gold", color=GREY, style="italic", va="center")
        axes.text(0.05, below - 0.3, "predicted", color=GREY, style="italic", va="center")
    return picture, axes, edges, below


def _label(axes: Axes, x: float, y: float, text: str, colour: str) -> None:
    box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}
    axes.text(x, y, text, size=7, color=colour, ha="center", va="center", bbox=box)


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
    picture, axes, edges, line = _lay_out(words, [5] * len(words), levels)
    middles = (edges[:-1] + edges[1:]) / 2
    for arcs, others, heights, sign in zip(trees, reversed(trees), levels, (1, -1), strict=False):
        for (head, token, label), other, level in zip(arcs, others, heights, strict=True):
            colour = RED if head != other[0] else BLUE
            foot, top = line + sign * 0.1, line + sign * (0.08 + _LEVEL * level)
            end = middles[token]
            start = end if head < 0 else middles[head] + np.sign(token - head) * 0.07
            axes.plot([start, start, end, end], [foot, top, top, foot], color=colour, linewidth=0.9)
            axes.plot(end, foot + sign * 0.02, marker="v" if sign > 0 else "^", color=colour, markersize=4)
            if label:
                _label(axes, (start + end) / 2, top, label, RED if label != other[2] else colour)
    return picture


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
    picture, axes, edges, line = _lay_out(words, least_widths, levels)
    for spans, others, heights, sign in zip(analyses, reversed(analyses), levels, (1, -1), strict=False):
        for span, level in zip(spans, heights, strict=True):
            colour = BLUE if span in others else RED
            left, right, top = edges[span[0]] + 0.04, edges[span[1]] - 0.04, line + sign * _LEVEL * level
            foot = top - sign * 0.1
            axes.plot([left, left, right, right], [foot, top, top, foot], color=colour, linewidth=0.9)
            _label(axes, (left + right) / 2, top, span[2], colour)
    return picture
