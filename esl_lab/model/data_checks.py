"""Faults of whole corpora that would make a score meaningless: lost sentence breaks, and shared sentences."""

from collections import Counter
from itertools import pairwise

import numpy as np

from esl_lab.advice import option
from esl_lab.corpus.contents import flags_of, words_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

_STOPS = frozenset(".!?。！？؟।")
# Running text has this many full stops before it is taken for several sentences.
_LEAST_STOPS = 8
# Short sentences, and a handful of any, recur by chance.
_LEAST_LENGTH, _LEAST_SHARED = 4, 10
_LONG_BLOCK, _ENDLESS_BLOCK = 100, 2000


def check_sentence_breaks(corpus: Corpus, words: Column) -> None:
    """Refuse running text that has no sentence breaks, or has one after every token."""
    lengths = np.diff(corpus.offsets)
    n_documents = 1 if corpus.documents is None else len(corpus.documents) - 1
    is_unbroken = len(corpus) == n_documents and lengths.mean() > _LONG_BLOCK
    is_scattered = lengths.max() == 1 and len(corpus) > _ENDLESS_BLOCK / 4
    n_stops = np.count_nonzero(flags_of(words, _STOPS.__contains__)) if is_unbroken or is_scattered else 0
    overruling = f"If it is meant so, use {option('allow', 'unsplit')}."
    if is_scattered and n_stops > corpus.n_tokens / 100 and len(words.values) > 100:
        raise EslError(
            f"{corpus.name} has a sentence break after every token. The tokens of one sentence must have no "
            f"blank line between them. {overruling}"
        )
    is_endless = 2 * lengths[lengths > _ENDLESS_BLOCK].sum() > corpus.n_tokens
    if is_endless or (is_unbroken and n_stops >= _LEAST_STOPS * len(corpus)):
        raise EslError(
            f"{corpus.locate(corpus.offsets[lengths.argmax()])}: a sentence of {lengths.max():,} tokens, so "
            "the file seems to have no sentence breaks. A blank line must end each sentence, and a table "
            f"needs a column such as sentence_id. {overruling}"
        )


def sentence_keys(corpus: Corpus, words: Column | None = None) -> list[tuple[str, ...]]:
    """Each sentence's words."""
    strings = (words or words_of(corpus)).strings()
    return [tuple(strings[start:end]) for start, end in pairwise(corpus.offsets.tolist())]


def overlap_of(held_out: Corpus, train: Corpus, word: str) -> str | None:
    """A sentence that says so if the held-out corpus is largely training data. Both have a `word` column.

    Where the training sentences repeat each other, new ones are expected to repeat them as often.
    """
    seen = Counter(key for key in sentence_keys(train, train[word]) if len(key) >= _LEAST_LENGTH)
    keys = [key for key in sentence_keys(held_out, held_out[word]) if len(key) >= _LEAST_LENGTH]
    n_shared = sum(key in seen for key in keys)
    if n_shared < _LEAST_SHARED:
        return None
    chance = 1 - sum(count == 1 for count in seen.values()) / seen.total()
    if n_shared / len(keys) <= (1 + chance) / 2 or chance > 0.5:
        return None
    return f"{n_shared / len(keys):.0%} of the sentences of {held_out.name} are also in {train.name}"
