"""Quotations and their authors, spelt in one column: `(quote:ann` … `quote:ann)` and `(author:ann)`."""

import re
from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.mentions import (
    Mentions,
    document_bounds,
    empty_column,
    flagged,
    in_order_of_appearance,
    read_labelled,
    spell_brackets,
    with_cells,
)
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

NOBODY = -1
_LABEL = re.compile(r"quote(:.+)?|author:.+")


@dataclass(frozen=True, eq=False)
class Quotations:
    """The `entities` of both are speakers. A quote whose speaker is never mentioned has `NOBODY`."""

    quotes: Mentions
    authors: Mentions

    def first_authors(self) -> Ints:
        """For each quote, the number of its speaker's first mention, or -1."""
        speakers, firsts = np.unique(self.authors.entities, return_index=True)
        places = np.searchsorted(speakers, self.quotes.entities)
        return np.where(self.quotes.entities == NOBODY, -1, np.append(firsts, -1)[places])

    def extended(self, mentions: Mentions) -> "Quotations":
        """With every mention that is coreferent with an author as an author too."""
        known = mentions.entities_at(self.authors.starts, self.authors.ends)
        first_free = mentions.entities.max(initial=-1) + 1
        # The last entry keeps `NOBODY` as it is.
        renamed = np.append(first_free + np.arange(self.authors.entities.max(initial=-1) + 1), NOBODY)
        renamed[self.authors.entities[known >= 0][::-1]] = known[known >= 0][::-1]
        others = mentions.take(np.isin(mentions.entities, renamed))
        authors = Mentions.of(
            np.concatenate((self.authors.starts, others.starts)),
            np.concatenate((self.authors.ends, others.ends)),
            np.concatenate((renamed[self.authors.entities], others.entities)),
        )
        return Quotations(
            Mentions(self.quotes.starts, self.quotes.ends, renamed[self.quotes.entities]), authors
        )


def read_quotations(corpus: Corpus, name: str) -> Quotations:
    spans = read_labelled(corpus, name)
    labels = spans.types
    is_bad = ~flagged(labels, _LABEL.fullmatch)
    if is_bad.any():
        bad = int(is_bad.argmax())
        raise EslError(
            f"{corpus.locate(spans.starts[bad])}: the label {labels.values[labels.codes[bad]]!r} is not "
            "quote, quote:NAME or author:NAME"
        )
    is_quote = flagged(labels, lambda label: label.startswith("quote"))
    names = labels.with_values([label.partition(":")[2] for label in labels.values])
    documents = np.searchsorted(document_bounds(corpus), spans.starts, "right")
    speakers = in_order_of_appearance(documents * len(names.values) + names.codes)
    is_unknown = ~np.isin(speakers, speakers[~is_quote])
    is_misspelt = is_unknown & flagged(names, bool)
    if is_misspelt.any():
        bad = int(is_misspelt.argmax())
        speaker = names.values[names.codes[bad]]
        raise EslError(
            f"{corpus.locate(spans.starts[bad])}: no mention in this document is marked author:{speaker}. "
            "A quotation with no author is labelled just quote."
        )
    # Two names for one mention are one speaker.
    authors = Mentions.of(spans.starts[~is_quote], spans.ends[~is_quote], speakers[~is_quote])
    merged = np.arange(len(speakers))
    np.minimum.at(merged, speakers[~is_quote], authors.entities_at(spans.starts, spans.ends)[~is_quote])
    speakers = np.where(is_unknown, NOBODY, merged[speakers])
    return Quotations(
        *(Mentions.of(spans.starts[kind], spans.ends[kind], speakers[kind]) for kind in (is_quote, ~is_quote))
    )


def write_quotations(quotations: Quotations, n_tokens: int) -> Column:
    quotes, authors = quotations.quotes, quotations.authors
    starts, ends = (
        np.concatenate((quotes.starts, authors.starts)),
        np.concatenate((quotes.ends, authors.ends)),
    )
    numbers = (
        np.searchsorted(np.unique(authors.entities), np.concatenate((quotes.entities, authors.entities))) + 1
    )
    labels = [
        f"author:{number}"
        if index >= len(quotes)
        else "quote"
        if quotes.entities[index] == NOBODY
        else f"quote:{number}"
        for index, number in enumerate(numbers.tolist())
    ]
    order = np.lexsort((-ends, starts))
    cells = spell_brackets(starts[order], ends[order], [labels[index] for index in order])
    return with_cells(empty_column(n_tokens), cells)
