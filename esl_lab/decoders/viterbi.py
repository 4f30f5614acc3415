"""The best tag sequence under token scores and tag-pair scores."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import (
    LANES,
    add,
    at_least,
    largest,
    load,
    lowest_bit,
    maximum,
    padded,
    splat,
    store,
    three_vectors,
)
from esl_lab.compiled.structs import Struct


@inlined
def _best_sum(left: Floats, left_start: int, right: Floats, right_start: int, width: int) -> int:
    """The first position at which two rows have their largest sum."""
    top = splat(-np.inf)
    for lane in range(0, width, LANES):
        top = maximum(top, add(load(left, left_start + lane), load(right, right_start + lane)))
    top = splat(largest(top))
    best = 0
    for lane in range(width - LANES, -1, -LANES):
        mask = at_least(add(load(left, left_start + lane), load(right, right_start + lane)), top)
        best = lane + lowest_bit(mask) if mask else best
    return best


class Transitions(Struct):
    """Scores of tag pairs. Tag number `n_tags` is the sentence's boundary; forbidden pairs score -inf."""

    allowed: Flags
    outgoing: Floats
    """[previous, next], padded."""
    incoming: Floats
    """[next, previous], padded."""
    highest: Floats
    """The largest score of a pair that starts with each tag."""
    lowest: Floats

    @classmethod
    def of(cls, allowed: Flags, scores: Floats) -> "Transitions":
        """Both arguments are indexed [previous, next], with the boundary last."""
        shape = (len(allowed), padded(len(allowed) - 1))
        outgoing, incoming = np.full(shape, -np.inf, np.float32), np.full(shape, -np.inf, np.float32)
        transitions = cls(allowed, outgoing, incoming, outgoing[0].copy(), outgoing[0].copy())
        transitions.assign(np.arange(len(allowed)), scores)
        return transitions

    @lean_kernel
    def assign(self, previous_tags: Ints, scores: Floats) -> None:
        """Give each of these tags its row of `scores`."""
        allowed, outgoing, incoming = self.allowed, self.outgoing, self.incoming
        n_tags = len(allowed) - 1
        for index, previous in enumerate(previous_tags):
            highest, lowest = np.float32(-np.inf), np.float32(np.inf)
            for tag in range(n_tags + 1):
                score = scores[index, tag] if allowed[previous, tag] else np.float32(-np.inf)
                if previous < n_tags:
                    incoming[tag, previous] = score
                if tag < n_tags:
                    outgoing[previous, tag] = score
                    highest, lowest = max(highest, score), min(lowest, score)
            if previous < n_tags:
                self.highest[previous], self.lowest[previous] = highest, lowest

    @lean_kernel
    def between(self, previous: int, tag: int) -> np.float32:
        """The score of one pair. The boundary follows itself only in an empty sentence."""
        boundary = len(self.allowed) - 1
        if tag < boundary:
            return self.outgoing[previous, tag]
        return self.incoming[tag, previous] if previous < boundary else np.float32(0)


@kernel
def viterbi(scores: Floats, transitions: Transitions, tags: Ints) -> None:
    """Write the best sequence into `tags`. `scores` has the shape (tokens, padded tags), and is left
    holding the best score of reaching each tag, less a constant for each token.

    The search is exact, but skips a previous tag whose best continuation falls short of the leader's
    worst. With a trained model few tags survive, so a step costs far less than tags squared.
    """
    n_tokens, width = scores.shape
    if n_tokens == 0:
        return
    outgoing, highest, lowest = transitions.outgoing, transitions.highest, transitions.lowest
    boundary = len(outgoing) - 1
    survivors, n_survivors = np.empty(width, np.uintp), boundary
    # Where every tag has a forbidden successor, as in chunking, no leader guarantees anything.
    can_skip = False
    for tag in range(boundary):
        survivors[tag] = tag
        can_skip |= lowest[tag] > -np.inf
    for lane in range(0, width, LANES):
        store(scores, lane, add(load(scores, lane), load(outgoing, boundary * width + lane)))
    for token in range(1, n_tokens):
        before = (token - 1) * width
        top = guaranteed = splat(-np.inf)
        for lane in range(0, width, LANES):
            top = maximum(top, load(scores, before + lane))
            guaranteed = maximum(guaranteed, add(load(scores, before + lane), load(lowest, lane)))
        if can_skip:
            floor = splat(max(largest(guaranteed), np.float32(-3e38)))
            n_survivors = 0
            for lane in range(0, width, LANES):
                mask = at_least(add(load(scores, before + lane), load(highest, lane)), floor)
                while mask:
                    survivors[unsigned(n_survivors)] = lane + lowest_bit(mask)
                    n_survivors += 1
                    mask &= mask - 1
        # Subtracting the leader's score keeps float32 precise in a sentence of any length.
        shift = splat(-largest(top))
        for lane in range(0, width, 3 * LANES):
            lanes = three_vectors(lane, width)
            best_0 = best_1 = best_2 = splat(-np.inf)
            for index in range(n_survivors):
                previous = survivors[index]
                reached, pairs = splat(scores[unsigned(token - 1), previous]), signed(previous) * width
                best_0 = maximum(best_0, add(reached, load(outgoing, pairs + lanes[0])))
                best_1 = maximum(best_1, add(reached, load(outgoing, pairs + lanes[1])))
                best_2 = maximum(best_2, add(reached, load(outgoing, pairs + lanes[2])))
            # All are read before any is written, as a vector may be repeated.
            own = token * width
            best_0 = add(add(best_0, shift), load(scores, own + lanes[0]))
            best_1 = add(add(best_1, shift), load(scores, own + lanes[1]))
            best_2 = add(add(best_2, shift), load(scores, own + lanes[2]))
            store(scores, own + lanes[0], best_0)
            store(scores, own + lanes[1], best_1)
            store(scores, own + lanes[2], best_2)
    backtrack(scores, transitions, n_tokens, boundary, tags)


@lean_kernel
def backtrack(forward: Floats, transitions: Transitions, n_tokens: int, following: int, tags: Ints) -> None:
    """Write the best first `n_tokens` tags before the `following` one, from `viterbi`'s table."""
    incoming, width = transitions.incoming, forward.shape[1]
    for token in range(n_tokens - 1, -1, -1):
        following = _best_sum(forward, token * width, incoming, following * width, width)
        tags[token] = following
