"""Sequence tagging in compiled code: token rows, tag pairs, and Hamming loss."""

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.viterbi import Transitions, viterbi
from esl_lab.features.generator import Scorer
from esl_lab.features.rows import Rows
from esl_lab.tasks.windows import fill_windows

Scored = tuple[Rows, Floats]

# A part packs its position, whether it is a pair, the previous tag and the tag, into these many bits each.
_TAG_BITS = 16
_TAG_MASK = (1 << _TAG_BITS) - 1


@kernel
def token_rows(codes: Ints, offsets: Ints, layout: Ints, sentences: Ints) -> Rows:
    n_tokens = 0
    for sentence in sentences:
        n_tokens += offsets[sentence + 1] - offsets[sentence]
    values = np.empty((n_tokens, len(layout)), np.int32)
    row = 0
    for sentence in sentences:
        fill_windows(codes, offsets[sentence], offsets[sentence + 1], layout, values[row:])
        row += offsets[sentence + 1] - offsets[sentence]
    return Rows(values, np.empty(0, np.int32))


@kernel
def pair_rows(previous_tags: Ints) -> Rows:
    values = np.empty((len(previous_tags), 1), np.int32)
    for row in range(len(values)):
        values[row, 0] = previous_tags[row]
    return Rows(values, np.empty(0, np.int32))


class Tagger(Struct):
    layout: Ints
    tokens: Scorer
    pairs: Scorer
    transitions: Transitions
    """The scores that `pairs` gives, kept in step with it."""

    @kernel
    def score(self, codes: Ints, offsets: Ints, sentence: int) -> Scored:
        rows = token_rows(codes, offsets, self.layout, np.full(1, sentence))
        return rows, self.tokens.score(rows)

    @kernel
    def tag(self, codes: Ints, offsets: Ints, first: int, last: int, tags: Ints) -> None:
        for sentence in range(first, last):
            viterbi(self.score(codes, offsets, sentence)[1], self.transitions, tags[offsets[sentence] :])


class TaggingProblem(Struct):
    tagger: Tagger
    codes: Ints
    offsets: Ints
    gold_tags: Ints

    @kernel
    def score(self, sentence: int) -> Scored:
        return self.tagger.score(self.codes, self.offsets, sentence)

    @kernel
    def gold(self, sentence: int, scored: Scored) -> Ints:
        return self._parts(self.gold_tags[self.offsets[sentence] : self.offsets[sentence + 1]])

    @kernel
    def decode(self, sentence: int, scored: Scored, margin: float) -> Ints:
        scores, gold_tags = scored[1], self.gold_tags[self.offsets[sentence] :]
        # Lowering the right tag ranks sequences as raising every wrong one would.
        for token in range(len(scores)):
            scores[token, gold_tags[token]] -= margin
        tags = np.empty(len(scores), np.int32)
        viterbi(scores, self.tagger.transitions, tags)
        return self._parts(tags)

    @kernel
    def _parts(self, tags: Ints) -> Ints:
        boundary = previous = len(self.tagger.transitions.allowed) - 1
        parts = np.empty(2 * len(tags) + 1, np.int64)
        for token in range(len(tags) + 1):
            tag = np.int64(tags[token]) if token < len(tags) else boundary
            parts[2 * token] = (2 * token << _TAG_BITS | previous) << _TAG_BITS | tag
            if token < len(tags):
                parts[2 * token + 1] = (2 * token + 1) << 2 * _TAG_BITS | tag
            previous = tag
        return parts

    @kernel
    def update(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        tagger = self.tagger
        chosen, labels = np.empty(len(parts), np.int64), np.empty(len(parts), np.int64)
        ordered_amounts = np.empty(len(parts), np.float32)
        n_tokens, first_pair = 0, len(parts)
        # Token parts gather at the front, and pairs at the back.
        for index, part in enumerate(parts):
            slot = part >> 2 * _TAG_BITS
            if slot % 2:
                place, n_tokens = n_tokens, n_tokens + 1
                chosen[place] = slot // 2
            else:
                place = first_pair = first_pair - 1
                chosen[place] = part >> _TAG_BITS & _TAG_MASK
            labels[place], ordered_amounts[place] = part & _TAG_MASK, amounts[index]
        tagger.tokens.update(
            scored[0], chosen[:n_tokens], labels[:n_tokens], ordered_amounts[:n_tokens], step
        )
        previous_tags = chosen[first_pair:]
        rows = pair_rows(previous_tags)
        every_row = np.empty(len(previous_tags), np.int64)
        for row in range(len(every_row)):
            every_row[row] = row
        tagger.pairs.update(rows, every_row, labels[first_pair:], ordered_amounts[first_pair:], step)
        tagger.transitions.assign(previous_tags, tagger.pairs.score(rows))
