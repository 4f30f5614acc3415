"""Beyond the best tag sequence: the next best ones, and how far each token's tag leads."""

import heapq
from itertools import count

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.decoders.viterbi import Transitions, backtrack, viterbi


@kernel
def best_tags(scores: Floats, offsets: Ints, transitions: Transitions, tags: Ints) -> None:
    """`viterbi` for each of several sentences, whose tables it leaves in `scores`."""
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        viterbi(scores[start:end], transitions, tags[start:end])


def tags_with_leads(
    scores: Floats, offsets: Ints, transitions: Transitions, backward: Transitions
) -> tuple[Ints, Floats]:
    """The best tags, and for each token by how much they beat the best sequence that tags it otherwise.

    `scores` covers several sentences, and `backward` has the pairs of `transitions` reversed.
    """
    before, after = scores.copy(), scores[::-1].copy()
    tags = np.empty(len(scores), np.int32)
    best_tags(before, offsets, transitions, tags)
    best_tags(after, offsets[-1] - offsets[::-1], backward, np.empty_like(tags))
    second, best = np.partition(before + (after[::-1] - scores), -2, axis=1)[:, -2:].T
    return tags, best - second


def best_sequences(scores: Floats, transitions: Transitions, n: int) -> list[tuple[float, Ints]]:
    """Up to `n` legal sequences for one sentence, best first, each with how far it is behind the best.

    Read from the end, any other sequence leaves a better one at some token, and from there takes the best
    way back. So each sequence that is found offers its own departures, earlier than its last one.
    """
    forward, tags = scores.copy(), np.empty(len(scores), np.int32)
    viterbi(forward, transitions, tags)
    incoming, found, order = transitions.incoming, [(0.0, tags)], count()
    departures: list[tuple[float, int, int, int, Ints]] = []
    free = len(tags)
    while len(found) < n:
        behind, tags = found[-1]
        reach = forward[:free] + incoming[np.append(tags[1:], -1)[:free]]
        losses = reach.max(axis=1, keepdims=True, initial=-np.inf) - reach
        losses[np.arange(free), tags[:free]] = np.inf
        for cell in np.argsort(losses, axis=None, kind="stable")[: n - len(found)].tolist():
            token, tag = divmod(cell, losses.shape[1])
            if losses[token, tag] < np.inf:
                heapq.heappush(
                    departures, (behind + float(losses[token, tag]), next(order), token, tag, tags)
                )
        if not departures:
            break
        behind, _, free, tag, tags = heapq.heappop(departures)
        tags = tags.copy()
        tags[free] = tag
        backtrack(forward, transitions, free, tag, tags)
        found.append((behind, tags))
    return found
