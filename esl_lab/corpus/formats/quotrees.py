"""The file of QuoTrees, a Portuguese quotation corpus."""

from dataclasses import replace

import numpy as np

from esl_lab.arrays import owners_of, positions_in
from esl_lab.corpus.fields import AT_EACH_TAB, Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.feeds import piece_numbers, require, runs, token_lines
from esl_lab.corpus.formats.token_lines import assemble, render_columns
from esl_lab.corpus.mentions import Mentions, document_bounds, flagged
from esl_lab.corpus.quotations import NOBODY, Quotations, read_quotations, write_quotations
from esl_lab.corpus.table import Column, Corpus, as_numbers

_QUOTREES_COLUMNS = ("word", "pos", "dep", "author", "quote", "pattern")


class QuoTrees(Format):
    description = "QuoTrees"
    opening = r"word\s+pos\s+dep\s+author\s+quote\s+pattern"

    def read(self, text: str, name: str) -> Corpus:
        """Each feed is a document. The file has no sentence breaks, so they are guessed."""
        # One line of the published file has a tab inside its POS tag.
        lines = Lines(text.replace("<sam->)\t", "<sam->) "))
        starts_feed = np.zeros(len(lines), bool)
        starts_feed[list(piece_numbers(lines))] = True
        header = int(np.argmax(~lines.is_blank))
        lines.ends[header] = lines.starts[header]
        is_token = ~lines.is_blank & ~starts_feed & ~lines.starting_with("##")
        tokens = token_lines(lines, is_token, AT_EACH_TAB, len(_QUOTREES_COLUMNS), name)
        columns = dict(zip(_QUOTREES_COLUMNS, lines.columns(tokens, AT_EACH_TAB, 6), strict=True))
        breaks = starts_feed.copy()
        breaks[tokens[flagged(columns["word"], {".", "!", "?"}.__contains__)] + 1] = True
        # Many feeds have lost their full stops. There, a capital that no name explains starts a sentence.
        is_capital = flagged(columns["word"], lambda word: word.istitle() and "_" not in word)
        is_capital &= flagged(columns["pos"], lambda tag: tag not in ("PROP", "N", "ADJ"))
        breaks[tokens[is_capital & np.roll(flagged(columns["pos"], bool), 1)]] = True
        corpus = assemble(lines, tokens, columns, starts_feed, breaks, name)
        require(corpus, "author", r"-|\d{1,6}")
        require(corpus, "quote", r"-|-1|\d{1,6}")

        bounds = document_bounds(corpus)
        found = []
        for column in (columns["quote"], columns["author"]):
            starts, ends = runs(column.codes, flagged(column, "-".__ne__), bounds)
            found.append(
                Mentions(starts, ends, (owners_of(bounds)[starts] << 20) + as_numbers(column)[starts])
            )
        quotes, authors = found
        speakers = np.where(np.isin(quotes.entities, authors.entities), quotes.entities, NOBODY)
        answers = write_quotations(Quotations(replace(quotes, entities=speakers), authors), corpus.n_tokens)
        kept = {key: columns[key] for key in ("word", "pos", "dep", "pattern")}
        return replace(corpus, columns=kept | {"quote": answers}, format=self)

    def write(self, corpus: Corpus) -> str:
        quotations = read_quotations(corpus, "quote")
        bounds = document_bounds(corpus)
        # Speakers are numbered from 0 in each feed.
        speakers, firsts = np.unique(quotations.authors.entities, return_index=True)
        feeds = owners_of(bounds)[quotations.authors.starts[firsts]]
        numbers = np.append(np.arange(len(feeds)) - np.searchsorted(feeds, feeds), NOBODY)
        values = ["-", *map(str, range(-1, len(speakers)))]
        columns = dict(corpus.columns)
        for key, spans in (("author", quotations.authors), ("quote", quotations.quotes)):
            codes = np.zeros(corpus.n_tokens, np.int32)
            covered = positions_in(spans.starts, spans.ends)
            own = np.where(
                spans.entities == NOBODY, NOBODY, numbers[np.searchsorted(speakers, spans.entities)]
            )
            codes[covered] = np.repeat(own + 2, spans.ends - spans.starts)
            columns[key] = Column(codes, values)
        table = replace(corpus, columns={key: columns[key] for key in _QUOTREES_COLUMNS})
        return "\t".join(_QUOTREES_COLUMNS) + "\n" + render_columns(table).replace("\n\n", "\n")

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """The corpus is small, and is read whole."""
        return None
