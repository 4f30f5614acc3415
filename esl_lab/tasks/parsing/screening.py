"""Ruling out arcs by their tags and length alone, which spares the pruner over half of its work.

An article is hardly ever a head, and never takes one that lies ten words away. The *screen* is a table of
such facts, counted in the training trees. Its cells are [head's tag, modifier's tag, side and distance].
"""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints, offsets_of
from esl_lab.compiled.kernels import inlined, kernel, signed
from esl_lab.tasks.parsing.problem import Candidates
from esl_lab.tasks.parsing.rows import N_DISTANCES, N_TAGS, Sentences, distance_bin

_ROOT_TAG = N_TAGS
SCREEN_SHAPE = (N_TAGS + 1, N_TAGS, 2 * N_DISTANCES)
_N_TAG_CODES, _N_PLACES = SCREEN_SHAPE[1:]


@inlined
def _cell(tags: Ints, head: int, modifier: int) -> int:
    """An arc's place in the flattened table. `tags` starts at the sentence's first word, which is word 1."""
    head_tag = signed(tags[head - 1]) if head else _ROOT_TAG
    place = (modifier > head) * N_DISTANCES + distance_bin(head, modifier)
    return (head_tag * _N_TAG_CODES + tags[modifier - 1]) * _N_PLACES + place


@kernel
def _count_arcs(tags: Ints, offsets: Ints, heads: Ints, n_possible: Ints, n_gold: Ints) -> None:
    for sentence in range(len(offsets) - 1):
        start, n_words = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        own_tags = tags[start:]
        for modifier in range(1, n_words + 1):
            n_gold[_cell(own_tags, signed(heads[start + modifier - 1]), modifier)] += 1
            for head in range(n_words + 1):
                n_possible[_cell(own_tags, head, modifier)] += head != modifier


def learn_screen(sentences: Sentences, heads: Ints, least_probability: float) -> Flags:
    """Whether the arcs of each cell are right at least that often."""
    possible, gold = np.zeros((2, *SCREEN_SHAPE), np.int64)
    _count_arcs(sentences.tags, sentences.offsets, heads, possible.ravel(), gold.ravel())

    def rate(over: tuple[int, ...]) -> Floats:
        return (gold.sum(over, keepdims=True) + 0.5) / (possible.sum(over, keepdims=True) + 1)

    # A cell with few arcs leans on a guess: that the head's tag counts independently of the rest.
    guess = np.minimum(rate((0,)) * rate((1, 2)) / rate((0, 1, 2)), 1)
    return (gold + 1) / (possible + 1 / guess) >= least_probability


@kernel
def _list_heads(tags: Ints, offsets: Ints, screen: Flags, required: Ints, counts: Ints, heads: Ints) -> None:
    """Count each word's heads, and list them too unless `heads` is empty."""
    n_listed = 0
    for sentence in range(len(offsets) - 1):
        start, n_words = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        own_tags = tags[start:]
        for modifier in range(1, n_words + 1):
            first, own = n_listed, required[start + modifier - 1] if len(required) else -1
            for head in range(n_words + 1):
                # The left neighbour always stays, so that every word has a head.
                is_needed = head == own or head == modifier - 1
                if is_needed or (screen[_cell(own_tags, head, modifier)] and head != modifier):
                    if len(heads):
                        heads[n_listed] = head
                    n_listed += 1
            counts[start + modifier - 1] = n_listed - first


def screened(sentences: Sentences, screen: Flags, required: Ints) -> Candidates:
    """The heads that pass the screen. `required` is empty, or has one more head for each token."""
    counts, no_heads = np.zeros(len(sentences.tags), np.int64), np.zeros(0, np.int32)
    corpus = (sentences.tags, sentences.offsets, screen.ravel(), required)
    _list_heads(*corpus, counts, no_heads)
    heads = np.empty(counts.sum(), np.int32)
    _list_heads(*corpus, counts, heads)
    return Candidates(offsets_of(counts), heads, np.zeros((0, 2), np.int32))
