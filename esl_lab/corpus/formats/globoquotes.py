"""The files of GloboQuotes, a Portuguese quotation corpus."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.fields import AT_BLANKS, Lines
from esl_lab.corpus.formats.feeds import piece_numbers, require, runs, token_lines
from esl_lab.corpus.formats.named import NamedColumns, as_named
from esl_lab.corpus.formats.token_lines import assemble
from esl_lab.corpus.mentions import Mentions, document_bounds, flagged, write_mentions
from esl_lab.corpus.quotations import NOBODY, Quotations, write_quotations
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError

_GLOBO_COLUMNS = (
    "word",
    "pos",
    "np",
    "ne",
    "ck",
    "clause",
    "gpq",
    "coref",
    "gquotestart",
    "gquoteend",
    "gquote",
)


class GloboQuotes(NamedColumns):
    """Its corpora are written as named columns, which can hold any quotation that is predicted."""

    opening = r"\[features\s*=.*gpq"

    def read(self, text: str, name: str) -> Corpus:
        """Written from a description of the files, so everything that it assumes is checked."""
        lines = Lines(text)
        filled = np.flatnonzero(~lines.is_blank)
        declared = tuple(re.findall(r"\w+", lines[filled[0]])[1:])
        if declared != _GLOBO_COLUMNS:
            raise EslError(f"{name}, line {filled[0] + 1}: the header must list {', '.join(_GLOBO_COLUMNS)}")
        pieces = piece_numbers(lines)
        if len(filled) < 2 or filled[1] not in pieces:
            raise EslError(f"{name}: a line such as #0 must follow the header")
        marks, numbers = np.array(list(pieces)), np.array(list(pieces.values()))
        is_token, starts_feed = ~lines.is_blank, np.zeros(len(lines), bool)
        is_token[
            [filled[0], *marks, *filled[np.minimum(np.searchsorted(filled, marks) + 1, len(filled) - 1)]]
        ] = False
        # A title, with an even number, and the body after it are one feed.
        starts_feed[marks[np.diff(numbers // 2, prepend=-1) != 0]] = True
        tokens = token_lines(lines, is_token, AT_BLANKS, len(_GLOBO_COLUMNS), name)
        columns = dict(
            zip(_GLOBO_COLUMNS, lines.columns(tokens, AT_BLANKS, len(_GLOBO_COLUMNS)), strict=True)
        )
        corpus = assemble(lines, tokens, columns, starts_feed, ~is_token, name)
        for key, pattern in (("coref", r"O|ref\d+"), ("gquote", "O|q"), ("gpq", r"O|r[1-9]\d{0,3}[+-]")):
            require(corpus, key, pattern)

        bounds, entities, pointers = document_bounds(corpus), columns["coref"], columns["gpq"]
        feeds = owners_of(bounds)
        starts, ends = runs(entities.codes, flagged(entities, "O".__ne__), corpus.offsets)
        mentions = Mentions(starts, ends, feeds[starts] * len(entities.values) + entities.codes[starts])
        is_quoted = flagged(columns["gquote"], "q".__eq__)
        steps = np.array(
            [0 if value == "O" else int(value[-1] + value[1:-1]) for value in pointers.values], int
        )
        stray = np.flatnonzero((steps[pointers.codes] != 0) & ~is_quoted)
        if len(stray):
            raise EslError(f"{corpus.locate(stray[0])}: gpq names an author outside any quotation")
        starts, ends = runs(pointers.codes, is_quoted, bounds)
        steps = steps[pointers.codes[starts]]
        before, after = (
            np.searchsorted(mentions.ends, starts, "right"),
            np.searchsorted(mentions.starts, ends),
        )
        chosen = np.where(steps < 0, before + steps, after + steps - 1).clip(-1, len(mentions))
        is_lost = (steps != 0) & (np.append(feeds[mentions.starts], -1)[chosen] != feeds[starts])
        if is_lost.any():
            raise EslError(f"{corpus.locate(starts[is_lost.argmax()])}: gpq points past the feed's mentions")
        speakers = np.where(steps == 0, NOBODY, np.append(mentions.entities, NOBODY)[chosen])
        quotations = Quotations(
            Mentions(starts, ends, speakers), mentions.take(np.unique(chosen[steps != 0]))
        )
        kept = {key: columns[key] for key in ("word", "pos", "ne")}
        answers = {
            "coref": write_mentions(mentions, corpus),
            "quote": write_quotations(quotations, len(feeds)),
        }
        return as_named(replace(corpus, columns=kept | answers))

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """The corpus is small, and is read whole."""
        return None
