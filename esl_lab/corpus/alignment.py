"""Checking that predictions are for the tokens of the gold corpus."""

import numpy as np

from esl_lab.corpus.contents import words_of
from esl_lab.corpus.formats.conll2012 import Conll2012
from esl_lab.corpus.table import Column, Corpus, normalised
from esl_lab.errors import EslError


class DifferentTokens(EslError):
    """The two corpora spell a word differently."""


def check_same_tokens(gold: Corpus, predicted: Corpus, word: str = "word") -> None:
    """Refuse corpora whose words or sentences differ. `word` names their words, if they have names."""
    shared = np.arange(min(gold.n_tokens, predicted.n_tokens))
    words = [(corpus.columns.get(word) or words_of(corpus)).take(shared) for corpus in (gold, predicted)]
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


def check_same_lengths(gold: Corpus, tags: Corpus) -> None:
    """For predictions without words: refuse any whose sentences are not as long as the gold ones."""
    check_same_tokens(_without_words(gold), _without_words(tags))


def _without_words(corpus: Corpus) -> Corpus:
    return corpus.with_columns({"word": Column(np.zeros(corpus.n_tokens, np.int32), [""])})


def only_answers_for(gold: Corpus, predicted: Corpus) -> bool:
    """Whether the predictions are bare lists of answers for the gold sentences, as `Model.tag` gives them."""
    is_bare = list(predicted.columns) == ["1"] and predicted.lines is None
    if not is_bare or not np.array_equal(gold.offsets, predicted.offsets):
        return False
    return not words_of(gold).equals(predicted["1"]).all()
