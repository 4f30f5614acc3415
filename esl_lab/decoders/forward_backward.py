"""The probabilities of tags and of pairs of tags, under a softmax over all tag sequences."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel, lean_kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.viterbi import Transitions

# A tag that is further behind its token's best counts as this far behind, so that no sum is ever zero.
_FURTHEST_BEHIND = 50.0
_LEAST_POTENTIAL = float(np.exp(-_FURTHEST_BEHIND))


class Potentials(Struct):
    """The exponentials of the pairs' scores. The sentence's boundary is the last tag."""

    scores: Floats
    """[previous, next], as they were at the last `refresh`."""
    outgoing: Floats
    """[previous, next]."""
    incoming: Floats
    """[next, previous]."""

    @classmethod
    def for_tags(cls, n_tags: int) -> "Potentials":
        shape = (n_tags + 1, n_tags + 1)
        return cls(np.zeros(shape, np.float32), np.ones(shape), np.ones(shape))

    @lean_kernel
    def refresh(self, transitions: Transitions, temperature: float) -> None:
        """Follow the scores that have changed, which after one update are few."""
        scores, outgoing, incoming = self.scores, self.outgoing, self.incoming
        for previous in range(len(scores)):
            for tag in range(len(scores)):
                score = transitions.between(previous, tag)
                if score != scores[previous, tag]:
                    scores[previous, tag] = score
                    outgoing[previous, tag] = incoming[tag, previous] = np.exp(score / temperature)


class Posterior(NamedTuple):
    """Tables of shape (tokens, tags) for one or more sentences.

    Given tag i at token t - 1, tag j follows with the probability
    `potentials.outgoing[i, j] * onward[t, j] / backward[t - 1, i]`.
    """

    marginals: Floats
    onward: Floats
    """The weight of all ways to go on from a tag, its own score included. Each row has a scale of its own."""
    backward: Floats
    """The same without the tag's own score."""


@lean_kernel
def _mix_rows(shares: Floats, matrix: Floats, total: Floats) -> None:
    """Set `total` to the sum of each share times its row of the matrix."""
    for column in range(len(total)):
        total[column] = 0
    for row in range(len(shares)):
        share = shares[row]
        for column in range(len(total)):
            total[column] += share * matrix[row, column]


@lean_kernel
def _multiply_and_normalise(values: Floats, factors: Floats) -> None:
    total = 0.0
    for index in range(len(values)):
        values[index] *= factors[index]
        total += values[index]
    scale = 1 / total
    for index in range(len(values)):
        values[index] *= scale


@lean_kernel
def _fill_posterior(
    scores: Floats, start: int, end: int, potentials: Potentials, temperature: float, posterior: Posterior
) -> None:
    """The forward-backward algorithm on one sentence. It costs tokens times tags squared."""
    marginals, onward, backward = posterior
    outgoing, incoming = potentials.outgoing, potentials.incoming
    n_tags = boundary = len(outgoing) - 1
    # On the way forward, `onward` holds the tokens' own potentials and `marginals` the forward sums.
    for token in range(start, end):
        top = scores[token, 0]
        for tag in range(n_tags):
            top = max(top, scores[token, tag])
        for tag in range(n_tags):
            behind = (top - scores[token, tag]) / temperature
            onward[token, tag] = np.exp(-behind) if behind < _FURTHEST_BEHIND else _LEAST_POTENTIAL
        if token == start:
            for tag in range(n_tags):
                marginals[token, tag] = outgoing[boundary, tag]
        else:
            _mix_rows(marginals[token - 1], outgoing, marginals[token])
        _multiply_and_normalise(marginals[token], onward[token])
    for token in range(end - 1, start - 1, -1):
        if token == end - 1:
            for tag in range(n_tags):
                backward[token, tag] = incoming[boundary, tag]
        else:
            _mix_rows(onward[token + 1], incoming, backward[token])
        _multiply_and_normalise(onward[token], backward[token])
        _multiply_and_normalise(marginals[token], backward[token])


@kernel
def posterior_of(scores: Floats, offsets: Ints, potentials: Potentials, temperature: float) -> Posterior:
    """For the sentences at `offsets` in `scores`. The potentials must have the same temperature."""
    shape = (len(scores), len(potentials.outgoing) - 1)
    posterior = Posterior(np.empty(shape), np.empty(shape), np.empty(shape))
    for sentence in range(len(offsets) - 1):
        _fill_posterior(scores, offsets[sentence], offsets[sentence + 1], potentials, temperature, posterior)
    return posterior


@lean_kernel
def add_pair_counts(
    posterior: Posterior, potentials: Potentials, least: float, sign: float, counts: Floats
) -> None:
    """Add `sign` times one sentence's expected count of each pair, after tags more probable than `least`."""
    marginals, onward, backward = posterior
    outgoing, boundary = potentials.outgoing, len(counts) - 1
    for tag in range(boundary):
        counts[boundary, tag] += sign * marginals[0, tag]
        counts[tag, boundary] += sign * marginals[len(marginals) - 1, tag]
    for token in range(1, len(marginals)):
        for previous in range(boundary):
            if marginals[token - 1, previous] > least:
                share = sign * marginals[token - 1, previous] / backward[token - 1, previous]
                for tag in range(boundary):
                    counts[previous, tag] += share * outgoing[previous, tag] * onward[token, tag]
