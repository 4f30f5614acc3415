"""Recognising spans by filtering and ranking: words are filtered as starts and ends, and spans ranked."""

from typing import NamedTuple, Protocol

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.spans import END, START, TYPE, best_nesting, best_sequence, pair_boundaries
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer

_FIRST_THRESHOLD, _THRESHOLD_GROWTH = 0.25, 1.25


class Describer(Protocol):
    """A task's side of filtering and ranking: a `Struct` that gives the rows of one sentence at a time."""

    def word_rows(self, sentence: int) -> tuple[Rows, Rows]:
        """Turn to a sentence, and describe each of its words as a start and as an end."""

    def reserve_rows(self, n_candidates: int) -> None:
        """Forget the last search's spans."""

    def span_row(self, candidate: int, start: int, end: int, built: Ints) -> Rows:
        """Describe one span, given those that the search has built inside it or to its left."""

    def span_rows(self) -> Rows:
        """Every candidate, as it was described."""


class Space(NamedTuple):
    """The structures that are searched."""

    n_types: int
    nests: bool
    stacks: bool
    """Whether one extent may have several types."""
    max_length: int
    candidates_per_word: int


class Annotation(NamedTuple):
    """Ascending rows of (start, end, type), counted within sentences, and each sentence's first row."""

    spans: Ints
    offsets: Ints


class Filtered(NamedTuple):
    """What the filters let through. Flags are [word, type]."""

    opens: Flags
    closes: Flags
    candidates: Ints


@kernel
def gold_of(annotation: Annotation, sentence: int) -> Ints:
    return annotation.spans[annotation.offsets[sentence] : annotation.offsets[sentence + 1]]


@kernel
def boundary_signs(gold: Ints, n_words: int, n_types: int) -> tuple[Floats, Floats]:
    """[word, type]: 1 where a gold span starts and -1 elsewhere, and the same for ends."""
    starts, ends = np.full((n_words, n_types), np.float32(-1)), np.full((n_words, n_types), np.float32(-1))
    for span in range(len(gold)):
        starts[gold[span, START], gold[span, TYPE]] = ends[gold[span, END] - 1, gold[span, TYPE]] = 1
    return starts, ends


@kernel
def span_signs(filtered: Filtered, gold: Ints) -> Floats:
    """[candidate, type]: 1 for a gold span, -1 for a wrong one, and 0 for a type that was filtered out."""
    opens, closes, candidates = filtered
    signs = np.zeros((len(candidates), opens.shape[1]), np.float32)
    span = 0
    for candidate in range(len(candidates)):
        start, end = candidates[candidate, START], candidates[candidate, END]
        for kind in range(opens.shape[1]):
            if opens[start, kind] and closes[end - 1, kind]:
                signs[candidate, kind] = -1
        while span < len(gold) and (gold[span, START], gold[span, END]) <= (start, end):
            if gold[span, START] == start and gold[span, END] == end:
                signs[candidate, gold[span, TYPE]] *= -1
            span += 1
    return signs


@kernel
def apply_filters(start_scores: Floats, end_scores: Floats, space: Space) -> Filtered:
    """Pass the words that score above zero, or above more if that would leave too many candidates."""
    shape = (len(start_scores), space.n_types)
    opens, closes = np.empty(shape, np.bool_), np.empty(shape, np.bool_)
    candidates = np.empty((len(opens) * min(space.candidates_per_word, len(opens)), 2), np.int64)
    threshold = 0.0
    while True:
        for word in range(len(opens)):
            for kind in range(space.n_types):
                opens[word, kind] = start_scores[word, kind] > threshold
                closes[word, kind] = end_scores[word, kind] > threshold
        count = pair_boundaries(opens, closes, space.max_length, candidates)
        if count >= 0:
            return Filtered(opens, closes, candidates[:count])
        threshold = max(_FIRST_THRESHOLD, threshold * _THRESHOLD_GROWTH)


class Recognizer(Struct):
    describer: Describer
    starts: Scorer
    ends: Scorer
    spans: Scorer
    space: Space
    # The search in hand.
    candidates: Ints
    signs: Floats
    scores: Floats
    """[candidate, type], as the span scorer gave them."""
    gold_bonus: float
    wrong_bonus: float

    @classmethod
    def of(
        cls, describer: Describer, starts: Scorer, ends: Scorer, spans: Scorer, space: Space
    ) -> "Recognizer":
        nothing = np.zeros((0, 0), np.float32)
        return cls(
            describer, starts, ends, spans, space, np.zeros((0, 2), np.int64), nothing, nothing, 0.0, 0.0
        )

    @kernel
    def search(self, filtered: Filtered, signs: Floats, gold_bonus: float, wrong_bonus: float) -> Ints:
        """The best spans of the describer's current sentence, with a bonus for each by its sign."""
        space, candidates = self.space, filtered.candidates
        self.candidates, self.signs, self.scores = candidates, signs, np.empty(signs.shape, np.float32)
        self.gold_bonus, self.wrong_bonus = gold_bonus, wrong_bonus
        self.describer.reserve_rows(len(candidates))
        if space.nests:
            return best_nesting(len(filtered.opens), candidates, self, space.n_types, space.stacks)
        return best_sequence(len(filtered.opens), candidates, self)

    @kernel
    def score_span(self, candidate: int, built: Ints) -> Floats:
        candidates, signs, kept = self.candidates, self.signs, self.scores
        row = self.describer.span_row(
            candidate, candidates[candidate, START], candidates[candidate, END], built
        )
        scores = self.spans.score(row)[0][: signs.shape[1]]
        for kind in range(len(scores)):
            kept[candidate, kind] = scores[kind]
            sign = signs[candidate, kind]
            scores[kind] += self.gold_bonus if sign > 0 else self.wrong_bonus if sign < 0 else -np.inf
        return scores
