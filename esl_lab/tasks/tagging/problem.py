"""Sequence tagging in compiled code: token rows, tag pairs, and Hamming loss."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel, lean_kernel, signed
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.viterbi import Transitions, viterbi
from esl_lab.features.generator import Scorer
from esl_lab.features.rows import Rows
from esl_lab.tasks.windows import fill_windows

Scored = tuple[Rows, Floats]

# A part packs its position, whether it is a pair, the previous tag and the tag, into these many bits each.
_TAG_BITS = 16
_TAG_MASK = (1 << _TAG_BITS) - 1
RULED_OUT = -1e30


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


@lean_kernel
def penalise_others(scores: Floats, known_tags: Ints, choices: Flags) -> None:
    """Put the tags that a `KnownTags` rules out far behind. If no legal sequence fits, the nearest wins."""
    for token in range(len(scores)):
        code = known_tags[token]
        for tag in range(choices.shape[1]):
            if not (tag == code if code >= 0 else choices[-1 - code, tag]):
                scores[token, tag] = RULED_OUT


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
    def tag(
        self, codes: Ints, offsets: Ints, first: int, last: int, known_tags: Ints, choices: Flags, tags: Ints
    ) -> None:
        """`known_tags` and `choices` are a `KnownTags`, or the first is empty."""
        for sentence in range(first, last):
            scores = self.score(codes, offsets, sentence)[1]
            if len(known_tags):
                penalise_others(scores, known_tags[offsets[sentence] :], choices)
            viterbi(scores, self.transitions, tags[offsets[sentence] :])


class TaggingProblem(Struct):
    tagger: Tagger
    codes: Ints
    offsets: Ints
    gold_tags: Ints
    choices: Flags
    """With `gold_tags`, a `KnownTags`."""
    kin: Ints
    """For each tag, the tags whose weights its updates reach."""
    shares: Floats
    """How much of an update each of those gets."""

    @kernel
    def score(self, sentence: int) -> Scored:
        return self.tagger.score(self.codes, self.offsets, sentence)

    @kernel
    def gold(self, sentence: int, scored: Scored) -> Ints:
        gold_tags = self.gold_tags[self.offsets[sentence] : self.offsets[sentence + 1]]
        for code in gold_tags:
            if code < 0:
                scores = scored[1].copy()
                penalise_others(scores, gold_tags, self.choices)
                return self._best(scores)
        return self._parts(gold_tags)

    @kernel
    def decode(self, sentence: int, scored: Scored, margin: float) -> Ints:
        scores, gold_tags = scored[1], self.gold_tags[self.offsets[sentence] :]
        # Lowering the right tags ranks sequences as raising every wrong one would.
        for token in range(len(scores)):
            if gold_tags[token] >= 0:
                scores[token, gold_tags[token]] -= margin
            elif gold_tags[token] < -1:
                for tag in range(self.choices.shape[1]):
                    scores[token, tag] -= margin * self.choices[-1 - gold_tags[token], tag]
        return self._best(scores)

    @kernel
    def _best(self, scores: Floats) -> Ints:
        tags = np.empty(len(scores), np.int32)
        viterbi(scores, self.tagger.transitions, tags)
        return self._parts(tags)

    @kernel
    def _parts(self, tags: Ints) -> Ints:
        boundary = previous = len(self.tagger.transitions.allowed) - 1
        parts = np.empty(2 * len(tags) + 1, np.int64)
        for token in range(len(tags) + 1):
            tag = signed(tags[token]) if token < len(tags) else boundary
            parts[2 * token] = (2 * token << _TAG_BITS | previous) << _TAG_BITS | tag
            if token < len(tags):
                parts[2 * token + 1] = (2 * token + 1) << 2 * _TAG_BITS | tag
            previous = tag
        return parts

    @kernel
    def update(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        tagger, kin, shares = self.tagger, self.kin, self.shares
        room = len(parts) * kin.shape[1]
        chosen, labels = np.empty(room, np.int64), np.empty(room, np.int64)
        changes = np.empty(room, np.float32)
        n_changes, first_pair = 0, room
        # Token parts gather at the front, and pairs at the back.
        for index, part in enumerate(parts):
            slot, tag = part >> 2 * _TAG_BITS, part & _TAG_MASK
            if slot % 2 == 0:
                first_pair -= 1
                chosen[first_pair], labels[first_pair] = part >> _TAG_BITS & _TAG_MASK, tag
                changes[first_pair] = amounts[index]
                continue
            for relative in range(kin.shape[1]):
                label, change = kin[tag, relative], amounts[index] * shares[tag, relative]
                # The right tag and the wrong one often have the same kin, which are then updated once.
                place = n_changes - 1
                while place >= 0 and chosen[place] == slot // 2 and labels[place] != label:
                    place -= 1
                if place >= 0 and chosen[place] == slot // 2:
                    changes[place] += change
                elif change:
                    chosen[n_changes], labels[n_changes], changes[n_changes] = slot // 2, label, change
                    n_changes += 1
        tagger.tokens.update(scored[0], chosen[:n_changes], labels[:n_changes], changes[:n_changes], step)
        previous_tags = chosen[first_pair:]
        rows = pair_rows(previous_tags)
        every_row = np.empty(len(previous_tags), np.int64)
        for row in range(len(every_row)):
            every_row[row] = row
        tagger.pairs.update(rows, every_row, labels[first_pair:], changes[first_pair:], step)
        tagger.transitions.assign(previous_tags, tagger.pairs.score(rows))
