"""How much of a corpus a gazetteer reaches, so that a list that never matches is noticed."""

from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import positions_in
from esl_lab.corpus.spelling import OUTSIDE
from esl_lab.corpus.table import Corpus
from esl_lab.metrics.evaluation import percent
from esl_lab.tasks.gazetteers.matching import Gazetteer


@dataclass(frozen=True)
class Coverage:
    n_entries: int
    n_found: int
    """How many of the entries occur in the corpus."""
    tokens: float
    """The percentage of all tokens that match."""
    span_tokens: float | None
    """The same among the tokens whose tag is not `O`, if the corpus has such tags."""

    def __str__(self) -> str:
        text = f"{self.n_found:,} of {self.n_entries:,} entries occur, and cover {self.tokens:.1f}% of tokens"
        if self.span_tokens is None:
            return text
        return f"{text} and {self.span_tokens:.1f}% of those in spans"


def coverage_of(gazetteer: Gazetteer, corpus: Corpus, word: str, target: str) -> Coverage:
    starts, ends, entries = gazetteer.matches(corpus[word], corpus.offsets)
    covered, span_tokens = positions_in(starts, ends), None
    if target in corpus.columns and OUTSIDE in corpus[target].values:
        is_in_span = corpus[target].codes_in({OUTSIDE: 0}) < 0
        span_tokens = float(percent(np.count_nonzero(is_in_span[covered]), np.count_nonzero(is_in_span)))
    tokens = float(percent(len(covered), corpus.n_tokens))
    return Coverage(len(gazetteer.entries), len(entries.values), tokens, span_tokens)
