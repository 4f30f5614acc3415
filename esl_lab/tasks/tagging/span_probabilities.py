"""The probability of a whole span under a CRF over its tags."""

import numpy as np

from esl_lab.arrays import Floats, Ints, offsets_of, positions_in
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column
from esl_lab.decoders.forward_backward import Posterior, Potentials


def span_probabilities(
    posterior: Posterior, potentials: Potentials, tags: Column, spans: Spans, offsets: Ints, scheme: str
) -> Floats:
    """For each span of these tags: the probability of all the tag sequences that have it."""
    if len(spans) == 0:
        return np.zeros(0)
    marginals, onward, backward = posterior
    outgoing, codes = potentials.outgoing, tags.codes

    def follows(tokens: Ints, previous: Ints, following: Ints) -> Floats:
        """The probability of a tag at each of these tokens, given the tag just before it."""
        return outgoing[previous, following] * onward[tokens, following] / backward[tokens - 1, previous]

    # Tags form a Markov chain, so a run of them has the probability of its first times that of each step.
    factors = marginals[np.arange(len(codes)), codes]
    inner = positions_in(spans.starts + 1, spans.ends)
    factors[inner] = follows(inner, codes[inner - 1], codes[inner])

    # BIOES marks both ends of a span. In the other schemes, a neighbour's `I` would make it a longer span.
    names = [f"I-{kind}" if kind else "I" for kind in spans.types.values]
    inside = np.array([tags.values.index(name) for name in names])[spans.types.codes]
    if scheme == "iob2":
        has_next = ~np.isin(spans.ends, offsets)
        after = spans.ends[has_next]
        factors[after - 1] *= 1 - follows(after, codes[after - 1], inside[has_next])
    elif scheme == "ioe2":
        has_previous = ~np.isin(spans.starts, offsets)
        first, before = spans.starts[has_previous], inside[has_previous]
        factors[first] -= marginals[first - 1, before] * follows(first, before, codes[first])

    covered = factors[positions_in(spans.starts, spans.ends)]
    return np.multiply.reduceat(covered, offsets_of(spans.ends - spans.starts)[:-1]).clip(0, 1)
