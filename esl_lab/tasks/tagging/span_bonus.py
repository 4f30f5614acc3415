"""A bonus for each span, which trades precision for recall.

A model has seen its training entities, and so is too shy of new ones. The bonus is added after training.
Each learner's scores have their own scale, so it is sought in shares of the model's typical lead.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.corpus.schemes import Spans, read_spans
from esl_lab.corpus.table import Column
from esl_lab.decoders.alternatives import best_tags, tags_with_leads
from esl_lab.decoders.viterbi import Transitions
from esl_lab.metrics.spans import correct_spans

# With the whole lead as a bonus, about half of all tokens would be in spans.
_SHARES = np.arange(-6, 19) / 20
_USUAL_SHARE = 0.1
"""It serves where there is no development data, and settles ties."""
_SMOOTHING = np.array([1, 2, 1]) / 4


def span_marks(tags: list[str], scheme: str) -> Floats:
    """1 for the tags of which each span has exactly one, and 0 for the others and the sentence's end."""
    prefixes = "E" if scheme == "ioe2" else "BS"
    return np.array([tag[0] in prefixes for tag in tags] + [False], np.float32)


@dataclass(frozen=True, eq=False)
class ScoredSentences:
    """All that Viterbi needs of some sentences, so that they can be decoded under many bonuses."""

    tags: list[str]
    scheme: str
    token_scores: Floats
    offsets: Ints
    allowed: Flags
    pair_scores: Floats
    """[previous tag, tag], without any bonus."""

    def best_tags(self, bonus: float) -> Column:
        """The best sequence of each sentence under this bonus."""
        pair_scores = self.pair_scores + np.float32(bonus) * span_marks(self.tags, self.scheme)
        found = np.empty(len(self.token_scores), np.int32)
        best_tags(self.token_scores.copy(), self.offsets, Transitions.of(self.allowed, pair_scores), found)
        return Column(found, self.tags)

    def usual_bonus(self) -> float:
        """The bonus to use if the right spans are not known, or were learned from."""
        return self._bonus(_USUAL_SHARE)

    def best_bonus(self, gold: Spans) -> float:
        """The bonus that gives the best F1, averaged with its two neighbours' so that no lucky spike wins."""
        scores = [self._f1(gold, self._bonus(share)) for share in _SHARES]
        smoothed = np.convolve(np.pad(scores, 1, mode="edge"), _SMOOTHING, mode="valid")
        tied = _SHARES[np.isclose(smoothed, smoothed.max())]
        return self._bonus(tied[np.abs(tied - _USUAL_SHARE).argmin()])

    def _f1(self, gold: Spans, bonus: float) -> float:
        found = read_spans(self.best_tags(bonus), self.offsets)
        return 2 * int(correct_spans(gold, found).sum()) / max(len(gold) + len(found), 1)

    def _bonus(self, share: float) -> float:
        """It has three digits, so that a user can copy it into the settings."""
        return float(f"{share * self._typical_lead:.3g}")

    @cached_property
    def _typical_lead(self) -> float:
        """The median, over tokens, of how far the best sequence is ahead of one that tags it otherwise."""
        forward = Transitions.of(self.allowed, self.pair_scores)
        backward = Transitions.of(self.allowed.T.copy(), self.pair_scores.T.copy())
        _, leads = tags_with_leads(self.token_scores, self.offsets, forward, backward)
        return float(np.median(leads))
