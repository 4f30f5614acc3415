"""The gradient of a tag sequence's log probability, for the CRF."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.forward_backward import Potentials, add_pair_counts, posterior_of
from esl_lab.learners.problem import NEGLIGIBLE_GRADIENT
from esl_lab.tasks.tagging.problem import Scored, TaggingProblem, pair_part, penalise_others, token_part

# Pairs after a rarer tag than this could not add up to a gradient that counts.
_LEAST_PROBABILITY = NEGLIGIBLE_GRADIENT / 100


class ChainLikelihood(Struct):
    problem: TaggingProblem
    potentials: Potentials

    @classmethod
    def of(cls, problem: TaggingProblem) -> "ChainLikelihood":
        return cls(problem, Potentials.for_tags(problem.choices.shape[1]))

    @kernel
    def gradient(self, sentence: int, scored: Scored, margin: float) -> tuple[Ints, Floats]:
        problem, scores = self.problem, scored[1]
        if len(scores) == 0:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        gold_tags = problem.gold_tags[problem.offsets[sentence] : problem.offsets[sentence + 1]]
        self.potentials.refresh(problem.tagger.transitions, 1.0)
        problem.lower_gold(sentence, scores, margin)
        pairs = np.zeros(self.potentials.outgoing.shape)
        expected = self._expected_counts(scores, -1.0, pairs)
        if gold_tags.min() >= 0:
            observed = _counts_of(gold_tags, pairs)
        else:
            # A partly labelled sentence counts every sequence that fits its labels.
            penalise_others(scores, gold_tags, problem.choices)
            observed = self._expected_counts(scores, 1.0, pairs)
        return _parts_that_count(observed, expected, pairs)

    @kernel
    def _expected_counts(self, scores: Floats, sign: float, pairs: Floats) -> Floats:
        """Each token's probability for each tag. The pairs' counts, times `sign`, go into `pairs`."""
        posterior = posterior_of(scores, np.array([0, len(scores)]), self.potentials, 1.0)
        add_pair_counts(posterior, self.potentials, _LEAST_PROBABILITY, sign, pairs)
        return posterior.marginals


@kernel
def _counts_of(tags: Ints, pairs: Floats) -> Floats:
    """A 1 for each token's tag. The pairs' counts go into `pairs`."""
    boundary = previous = len(pairs) - 1
    counts = np.zeros((len(tags), boundary))
    for token in range(len(tags)):
        counts[token, tags[token]] = 1
        pairs[previous, tags[token]] += 1
        previous = tags[token]
    pairs[previous, boundary] += 1
    return counts


@kernel
def _parts_that_count(observed: Floats, expected: Floats, pairs: Floats) -> tuple[Ints, Floats]:
    """A pair has the same weight wherever it stands, so the pairs are all listed as at the first token."""
    size = observed.size + pairs.size
    parts, amounts, count = np.empty(size, np.int64), np.empty(size, np.float32), 0
    for previous in range(len(pairs)):
        for tag in range(len(pairs)):
            if abs(pairs[previous, tag]) > NEGLIGIBLE_GRADIENT:
                parts[count], amounts[count] = pair_part(0, previous, tag), pairs[previous, tag]
                count += 1
    for token in range(len(observed)):
        for tag in range(observed.shape[1]):
            amount = observed[token, tag] - expected[token, tag]
            if abs(amount) > NEGLIGIBLE_GRADIENT:
                parts[count], amounts[count] = token_part(token, tag), amount
                count += 1
    return parts[:count], amounts[:count]
