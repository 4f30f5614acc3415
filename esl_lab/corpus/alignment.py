"""Checking that predictions are for the tokens of the gold corpus."""

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.formats.conll2012 import Conll2012
from esl_lab.corpus.table import Column, Corpus, as_numbers, normalised
from esl_lab.errors import EslError


class DifferentTokens(EslError):
    """The two corpora spell a word differently."""


def is_numbered(corpus: Corpus) -> bool:
    """Whether the first column counts each sentence's tokens, from 1 or from 0."""
    first = next(iter(corpus.columns.values()))
    if not (corpus.n_tokens and first.values[first.codes[0]] in ("0", "1")):
        return False
    numbers = as_numbers(first)
    places = np.arange(corpus.n_tokens) - corpus.offsets[owners_of(corpus.offsets)]
    return np.array_equal(numbers, places + numbers[0])


def words_of(corpus: Corpus) -> Column:
    columns = list(corpus.columns.values())
    return corpus.columns.get("word") or columns[len(columns) > 2 and is_numbered(corpus)]


def check_same_tokens(gold: Corpus, predicted: Corpus) -> None:
    shared = np.arange(min(gold.n_tokens, predicted.n_tokens))
    words = [words_of(corpus).take(shared) for corpus in (gold, predicted)]
    words = [c.with_values(normalised(c.values)) for c in words]
    starts = [np.isin(shared, corpus.offsets) for corpus in (gold, predicted)]
    # The coreference scorer's own five-column files name the same token differently in key and response.
    same_word = words[0].equals(words[1]) | (isinstance(gold.format, Conll2012) and len(gold.columns) == 5)
    differences = np.flatnonzero(~same_word | (starts[0] != starts[1]))
    if len(differences):
        token = differences[0]
        if same_word[token]:
            starting, other = (gold, predicted) if starts[0][token] else (predicted, gold)
            raise EslError(f"a sentence starts at {starting.locate(token)}, but not at {other.locate(token)}")
        gold_word, predicted_word = (column.values[column.codes[token]] for column in words)
        raise DifferentTokens(
            f"the tokens differ: {gold.locate(token)} has {gold_word!r}, "
            f"and {predicted.locate(token)} has {predicted_word!r}"
        )
    if gold.n_tokens != predicted.n_tokens:
        longer, shorter = (gold, predicted) if gold.n_tokens > predicted.n_tokens else (predicted, gold)
        raise EslError(f"{shorter.name} ends early: it has nothing for {longer.locate(len(shared))}")
