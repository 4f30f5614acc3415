"""Naming each arc of a finished tree, in compiled code."""

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel, signed
from esl_lab.compiled.structs import Struct
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score
from esl_lab.tasks.parsing.rows import Sentences, relation_rows, with_vectors

Scored = tuple[Rows, Floats]


class TreeReader(Struct):
    sentences: Sentences
    heads: Ints
    arc_width: int
    relative_width: int
    with_vectors: bool

    @kernel
    def read(self, sentence: int) -> Rows:
        first, last = self.sentences.offsets[sentence], self.sentences.offsets[sentence + 1]
        tree = self.heads[first:last]
        rows = relation_rows(self.sentences.words(sentence), tree, self.arc_width, self.relative_width)
        if not self.with_vectors:
            return rows
        modifiers = np.empty(len(tree), np.int32)
        for word in range(len(tree)):
            modifiers[word] = word + 1
        return with_vectors(rows, tree, modifiers, first)


class Labeller(Struct):
    """A part is a word's number times the number of relations, plus its relation."""

    reader: TreeReader
    scorer: Scorer
    allowed: Flags
    """[is the head the root, relation]."""
    relations: Ints
    """Each token's: the gold ones in training, and where `label` writes."""

    @kernel
    def score(self, sentence: int) -> Scored:
        rows = self.reader.read(sentence)
        return rows, self.scorer.score(rows)

    @kernel
    def gold(self, sentence: int, scored: Scored) -> Ints:
        start, parts = self.reader.sentences.offsets[sentence], np.empty(len(scored[1]), np.int64)
        for word in range(len(parts)):
            parts[word] = word * self.allowed.shape[1] + self.relations[start + word]
        return parts

    @kernel
    def decode(self, sentence: int, scored: Scored, margin: float) -> Ints:
        scores, allowed, start = scored[1], self.allowed, self.reader.sentences.offsets[sentence]
        parts = np.empty(len(scores), np.int64)
        for word in range(len(parts)):
            scores[word, self.relations[start + word]] -= margin
            is_root, best, top = signed(self.reader.heads[start + word] == 0), 0, -np.inf
            for relation in range(allowed.shape[1]):
                if scores[word, relation] > top and allowed[is_root, relation]:
                    best, top = relation, scores[word, relation]
            parts[word] = word * allowed.shape[1] + best
        return parts

    @kernel
    def _unpacked(self, parts: Ints) -> tuple[Ints, Ints]:
        words, relations = np.empty(len(parts), np.int64), np.empty(len(parts), np.int64)
        for index, part in enumerate(parts):
            words[index], relations[index] = divmod(part, self.allowed.shape[1])
        return words, relations

    @kernel
    def update(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        words, relations = self._unpacked(parts)
        self.scorer.update(scored[0], words, relations, amounts, step)

    @kernel
    def weigh(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        words, relations = self._unpacked(parts)
        return weighted_score(self.scorer, scored[0], words, relations, amounts)

    @kernel
    def loss(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        """The number of wrong relations. Each brings two parts, the right one and the wrong one."""
        return len(parts) / 2

    @kernel
    def label(self, first: int, last: int) -> None:
        for sentence in range(first, last):
            start = self.reader.sentences.offsets[sentence]
            for word, part in enumerate(self.decode(sentence, self.score(sentence), 0.0)):
                self.relations[start + word] = part % self.allowed.shape[1]
