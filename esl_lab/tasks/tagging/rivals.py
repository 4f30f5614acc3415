"""For each token, the best tag sequence that would tag it otherwise."""

from collections.abc import Iterator, Sequence

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.decoders.viterbi import viterbi
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.tagging.problem import Tagger, pair_rows


def tagging_decisions(
    tagger: Tagger,
    codes: Ints,
    words: Sequence[str],
    tags: Sequence[str],
    families: Sequence[str],
    start: int,
    bonuses: Floats,
) -> Iterator[Decision]:
    """For one sentence, which starts at token `start`. A rival may have to change its neighbours too.

    `bonuses` is what each tag gains in the tagger's transitions, besides their weights.
    """
    rows, scores = tagger.score(codes, np.array([0, len(words)]), 0)
    boundary = len(tags)
    previous_tags = pair_rows(np.arange(boundary + 1))
    tokens, pairs = families

    def decode(token: int | None = None, forbidden: int = 0) -> Ints:
        """The tags, with the sentence's boundary at each end."""
        changed, found = scores.copy(), np.empty(len(words), np.int32)
        if token is not None:
            changed[token, forbidden] = -np.inf
        viterbi(changed, tagger.transitions, found)
        return np.concatenate(([boundary], found, [boundary]))

    def choice(token: int, own: Ints, other: Ints) -> Choice:
        differs = own != other
        parts = [
            Part(tokens, rows, at, int(own[at + 1]), "" if at == token else f"at {words[at]!r}")
            for at in np.flatnonzero(differs[1:-1]).tolist()
        ]
        for at in np.flatnonzero(differs[:-1] | differs[1:]).tolist():
            place = "at the end" if at == len(words) else "" if at == token else f"at {words[at]!r}"
            parts.append(Part(pairs, previous_tags, int(own[at]), int(own[at + 1]), place))
        return Choice(tags[own[token + 1]], parts, float(bonuses[own[differs]].sum()))

    best = decode()
    for token in range(len(words)):
        rival = decode(token, best[token + 1])
        if rival[token + 1] != best[token + 1]:
            yield Decision(start + token, choice(token, best, rival), choice(token, rival, best), start)
