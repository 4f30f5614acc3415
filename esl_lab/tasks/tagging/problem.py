"""Sequence tagging in compiled code: token rows, tag pairs, and Hamming loss."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel, lean_kernel, signed
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.viterbi import Transitions, viterbi
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score
from esl_lab.tasks.windows import fill_windows

Scored = tuple[Rows, Floats]

# A part packs its position, whether it is a pair, the previous tag and the tag, into these many bits each.
_TAG_BITS = 16
_TAG_MASK = (1 << _TAG_BITS) - 1
RULED_OUT = -1e30


@inlined
def token_part(token: int, tag: int) -> int:
    return (2 * token + 1) << 2 * _TAG_BITS | tag


@inlined
def pair_part(token: int, previous: int, tag: int) -> int:
    return (2 * token << _TAG_BITS | previous) << _TAG_BITS | tag


@inlined
def _unpacked(part: int) -> tuple[bool, int, int, int]:
    """Whether a part is a pair of tags; and its token, its previous tag and its tag."""
    slot = part >> 2 * _TAG_BITS
    return slot % 2 == 0, slot // 2, part >> _TAG_BITS & _TAG_MASK, part & _TAG_MASK


@kernel
def token_rows(codes: Ints, offsets: Ints, layout: Ints, sentences: Ints) -> Rows:
    """The rows of these sentences' tokens. Any rows of `codes` below the tokens' hold the members of sets.

    Parameters
    ----------
    codes
        The corpus as `Lexicon.encode` gives it.
    offsets
        The corpus's `offsets`: where each sentence starts.
    layout
        The columns and offsets to read, from `window_layout`.
    sentences
        The sentences' numbers.

    Examples
    --------
    See "A faster task" in docs/extending.md.
    """
    n_tokens = 0
    for sentence in sentences:
        n_tokens += offsets[sentence + 1] - offsets[sentence]
    values = np.empty((n_tokens, len(layout)), np.int32)
    row = 0
    for sentence in sentences:
        fill_windows(codes, offsets[sentence], offsets[sentence + 1], layout, values[row:])
        row += offsets[sentence + 1] - offsets[sentence]
    return Rows(values, codes[offsets[-1] :].ravel())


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
    """The tags that each partly labelled token may have, as in `KnownTags`."""
    related_tags: Ints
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
        self.lower_gold(sentence, scored[1], margin)
        return self._best(scored[1])

    @kernel
    def lower_gold(self, sentence: int, scores: Floats, margin: float) -> None:
        """Lowering the right tags ranks sequences as raising every wrong one would."""
        gold_tags = self.gold_tags[self.offsets[sentence] :]
        for token in range(len(scores)):
            if gold_tags[token] >= 0:
                scores[token, gold_tags[token]] -= margin
            elif gold_tags[token] < -1:
                for tag in range(self.choices.shape[1]):
                    scores[token, tag] -= margin * self.choices[-1 - gold_tags[token], tag]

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
            parts[2 * token] = pair_part(token, previous, tag)
            if token < len(tags):
                parts[2 * token + 1] = token_part(token, tag)
            previous = tag
        return parts

    @kernel
    def update(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        tagger, related, shares = self.tagger, self.related_tags, self.shares
        size = len(parts) * related.shape[1]
        chosen, labels = np.empty(size, np.int64), np.empty(size, np.int64)
        changes = np.empty(size, np.float32)
        n_changes, first_pair = 0, size
        # Token parts gather at the front, and pairs at the back.
        for index, part in enumerate(parts):
            is_pair, token, previous, tag = _unpacked(part)
            if is_pair:
                first_pair -= 1
                chosen[first_pair], labels[first_pair], changes[first_pair] = previous, tag, amounts[index]
                continue
            for relative in range(related.shape[1]):
                label, change = related[tag, relative], amounts[index] * shares[tag, relative]
                # The right tag and the wrong one often have the same relatives, which are then updated once.
                place = n_changes - 1
                while place >= 0 and chosen[place] == token and labels[place] != label:
                    place -= 1
                if place >= 0 and chosen[place] == token:
                    changes[place] += change
                elif change:
                    chosen[n_changes], labels[n_changes], changes[n_changes] = token, label, change
                    n_changes += 1
        tagger.tokens.update(scored[0], chosen[:n_changes], labels[:n_changes], changes[:n_changes], step)
        previous_tags = chosen[first_pair:]
        rows = pair_rows(previous_tags)
        every_row = np.empty(len(previous_tags), np.int64)
        for row in range(len(every_row)):
            every_row[row] = row
        tagger.pairs.update(rows, every_row, labels[first_pair:], changes[first_pair:], step)
        tagger.transitions.assign(previous_tags, tagger.pairs.score(rows))

    @kernel
    def weigh(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        transitions = self.tagger.transitions
        tokens, tags = np.empty(len(parts), np.int64), np.empty(len(parts), np.int64)
        token_amounts = np.empty(len(parts), np.float32)
        n_tokens, of_pairs = 0, 0.0
        for index, part in enumerate(parts):
            is_pair, token, previous, tag = _unpacked(part)
            if is_pair:
                of_pairs += amounts[index] * transitions.between(previous, tag)
            else:
                tokens[n_tokens], tags[n_tokens], token_amounts[n_tokens] = token, tag, amounts[index]
                n_tokens += 1
        return of_pairs + weighted_score(
            self.tagger.tokens, scored[0], tokens[:n_tokens], tags, token_amounts
        )

    @kernel
    def loss(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        """The number of tokens whose predicted tag the annotation rules out."""
        gold_tags, n_wrong = self.gold_tags[self.offsets[sentence] :], 0.0
        for index, part in enumerate(parts):
            is_pair, token, _, tag = _unpacked(part)
            if amounts[index] < 0 and not is_pair:
                n_wrong += gold_tags[token] >= 0 or not self.choices[-1 - gold_tags[token], tag]
        return n_wrong
