"""A document with its entities, latent tree and quotations, as HTML for notebooks."""

from collections import defaultdict
from dataclasses import dataclass
from html import escape
from unicodedata import east_asian_width

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.contents import words_of
from esl_lab.corpus.conversion import CorpusLike, as_corpus
from esl_lab.corpus.mentions import MISC, Mentions, in_order_of_appearance, read_mentions
from esl_lab.corpus.quotations import Quotations, read_quotations
from esl_lab.display import html_block, html_paragraph
from esl_lab.errors import EslError
from esl_lab.lab.figures.canvas import COLOURS, GREY
from esl_lab.model import Model
from esl_lab.tasks.coref.task import CorefTask

_SHADED = '<span style="background:#e69f0030">{}</span>'
_LONGEST_LABEL = 24
_LETTER, _GAP, _HEIGHT = 7, 14, 62


@dataclass(frozen=True)
class Page:
    html: str

    def _repr_html_(self) -> str:
        return self.html


def _colour(entity: int) -> str:
    return COLOURS[entity % (len(COLOURS) - 1)]


def _phrase(words: list[str], spans: Mentions, number: int) -> str:
    phrase = " ".join(words[spans.starts[number] : spans.ends[number]])
    return phrase if len(phrase) <= _LONGEST_LABEL else phrase[: _LONGEST_LABEL - 1] + "…"


def _text(words: list[str], mentions: Mentions | None, quotations: Quotations | None) -> list[str]:
    """Brackets and shading go on single tokens, as spans that cross could not be nested elements."""
    before: dict[int, str] = defaultdict(str)
    after: dict[int, str] = defaultdict(str)
    is_quoted = np.zeros(len(words) + 1, bool)
    if mentions is not None:
        for start, end, entity in zip(mentions.starts, mentions.ends, mentions.entities, strict=True):
            style = f'style="color:{_colour(entity)};font-weight:bold"'
            before[start] += f"<span {style}>[</span>"
            after[end - 1] = f"<span {style}>]<sub>{entity + 1}</sub></span>" + after[end - 1]
    if quotations is not None:
        quotes = quotations.quotes
        for start, end, author in zip(quotes.starts, quotes.ends, quotations.first_authors(), strict=True):
            is_quoted[start:end] = True
            name = "no author" if author < 0 else _phrase(words, quotations.authors, author)
            after[end - 1] += f'<sup style="color:{GREY};font-style:italic"> {escape(name)}</sup>'
    tokens = (f"{before[token]}{escape(word)}{after[token]} " for token, word in enumerate(words))
    return [
        _SHADED.format(token) if shaded else token for token, shaded in zip(tokens, is_quoted, strict=False)
    ]


def _subtree(words: list[str], nodes: Mentions, parents: Ints, members: list[int], entity: int) -> str:
    """One entity's mentions in a row, each with an arc back to its parent."""
    labels = ["root", *(_phrase(words, nodes, member) for member in members)]
    widths = np.array(
        [sum(1 + (east_asian_width(c) == "W") for c in label) * _LETTER + _GAP for label in labels]
    )
    middles = dict(zip([-1, *members], (np.cumsum(widths) - widths / 2).tolist(), strict=True))
    line, shapes = _HEIGHT - 20, []
    for (member, x), label in zip(middles.items(), labels, strict=True):
        colour = GREY if member < 0 else _colour(entity)
        shapes.append(
            f'<text x="{x}" y="{line + 14}" text-anchor="middle" fill="{colour}">{escape(label)}</text>'
        )
        if member >= 0:
            other = middles[int(parents[member])] + 3
            top = line - min(10 + (x - other) / 6, 1.25 * line)
            curve = f"M{x} {line}C{x} {top} {other} {top} {other} {line}"
            shapes.append(f'<path d="{curve}" fill="none" stroke="{colour}"/>')
            shapes.append(f'<circle cx="{x}" cy="{line}" r="2.5" fill="{colour}"/>')
    size = f'width="{widths.sum()}" height="{_HEIGHT}" font-size="12" style="max-width:none"'
    return f'<div style="overflow-x:auto"><svg {size}>{"".join(shapes)}</svg></div>'


def draw_document(corpus: CorpusLike, document: int = 0, *models: Model, max_tokens: int = 600) -> Page:
    """The start of a document, as annotated, or as a `coref` model and a `quote` model predict it.

    Mentions are bracketed and numbered by entity. Quotations are shaded, and followed by their author.

    Parameters
    ----------
    corpus
        A corpus of documents.
    document
        The document's number, counted from 0.
    *models
        A `coref` model, a `quote` model or both, whose predictions are shown.
    max_tokens
        How much of the document to show.

    Examples
    --------
    >>> page = analysis.draw_document(load_corpus("litbank").dev)  # doctest: +SKIP
    """
    corpus = as_corpus(corpus)
    bounds = [0, len(corpus)] if corpus.documents is None else corpus.documents.tolist()
    if not 0 <= document < len(bounds) - 1:
        raise EslError(f"there is no such document: {corpus.name} has {len(bounds) - 1:,}")
    corpus = corpus.select(range(bounds[document], bounds[document + 1]))
    names = {"coref": MISC if corpus.is_treebank else "coref", "quote": "quote"}
    annotated, tree = dict.fromkeys(names, corpus), None
    for model in models:
        if model.task_name not in names:
            raise EslError(f"a {model.task_name} model has nothing to draw here")
        predicted = annotated[model.task_name] = model.predict(corpus)
        if names[model.task_name] not in predicted.columns:
            names[model.task_name] = str(model.settings.target)
        if isinstance(model.task, CorefTask):
            tree = model.task.tree(model.inputs_of(model.named(corpus)))
    words, mentions, quotations = words_of(corpus).strings(), None, None
    if names["coref"] in annotated["coref"].columns:
        found = read_mentions(annotated["coref"], names["coref"])
        mentions = Mentions(found.starts, found.ends, in_order_of_appearance(found.entities))
    if names["quote"] in annotated["quote"].columns:
        quotations = read_quotations(annotated["quote"], names["quote"])

    tokens = "".join(_text(words, mentions, quotations)[:max_tokens])
    cut = f", the first {max_tokens:,} of {len(words):,} tokens" * (len(words) > max_tokens)
    predictions = "".join(f"; {model.task_name} predicted" for model in models)
    html = html_paragraph(f"{corpus.name}, document {document}{cut}{predictions}")
    body = f'<p dir="auto" style="line-height:1.9;max-width:60em">{tokens}</p>'
    if tree is not None and mentions is not None:
        nodes, parents = tree
        entities = mentions.entities_at(nodes.starts, nodes.ends)
        subtrees = defaultdict(list)
        for node in np.flatnonzero(nodes.starts < max_tokens).tolist():
            subtrees[nodes.entities[node]].append(node)
        body += html_paragraph(
            "The latent tree: a row for each subtree of the root that has two mentions or more"
        )
        body += "".join(
            _subtree(words, nodes, parents, members, entities[members[0]])
            for members in subtrees.values()
            if len(members) > 1
        )
    return Page(html + html_block(body))
