"""Parsing in compiled code. A pruner is a first-order parser that picks each word's head on its own."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.arborescence import chu_liu_edmonds
from esl_lab.decoders.arc_graph import ArcGraph, arc_graph, arcs_of, tree_parts
from esl_lab.decoders.eisner import eisner
from esl_lab.decoders.higher_order import best_projective, climb
from esl_lab.decoders.matrix_tree import arc_marginals
from esl_lab.features.rows import Rows
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import NEGLIGIBLE_GRADIENT, weighted_score
from esl_lab.tasks.parsing.guide import N_GUIDE_FEATURES, fill_guide
from esl_lab.tasks.parsing.rows import (
    Sentences,
    Words,
    arc_rows,
    grandparent_rows,
    sibling_rows,
    with_vectors,
)
from esl_lab.tasks.parsing.triple_beam import NO_ROW, RowNumbers, scores_of_parts, triples_within

EACH_WORD, PROJECTIVE, NON_PROJECTIVE = range(3)


class Candidates(NamedTuple):
    """Token t's candidate heads are `heads[starts[t]:starts[t + 1]]`. They must allow a projective tree."""

    starts: Ints
    heads: Ints
    favourites: Ints
    """[token, rank]: the pruner's two best heads, or -1. Empty without a pruner."""


class Parts(NamedTuple):
    graph: ArcGraph
    arcs: Rows
    siblings: Rows
    grandparents: Rows
    sibling_numbers: RowNumbers
    grandparent_numbers: RowNumbers


Scored = tuple[Parts, Floats, Floats, Floats]


@kernel
def all_heads(n_words: int) -> tuple[Ints, Ints]:
    starts, heads = np.zeros(n_words + 1, np.int64), np.empty(n_words * n_words, np.int32)
    for word in range(1, n_words + 1):
        starts[word] = word * n_words
        for index in range(n_words):
            heads[starts[word - 1] + index] = index + (index >= word)
    return starts, heads


class PartReader(Struct):
    """A corpus with its candidate arcs. Without candidates, every arc is one."""

    sentences: Sentences
    starts: Ints
    heads: Ints
    favourites: Ints
    arc_width: int
    triple_width: int
    """0 for a first-order model."""
    with_sets: bool
    with_vectors: bool

    @kernel
    def read(self, sentence: int) -> Parts:
        """Every part, each with its row."""
        words = self.sentences.words(sentence)
        graph, arcs = self.read_arcs(sentence, words)
        return self.with_triples(words, graph, arcs, np.zeros(len(graph.heads), np.float32), np.inf)

    @kernel
    def read_arcs(self, sentence: int, words: Words) -> tuple[ArcGraph, Rows]:
        first, last = self.sentences.offsets[sentence], self.sentences.offsets[sentence + 1]
        starts, heads = (
            (self.starts[first : last + 1], self.heads) if len(self.starts) else all_heads(last - first)
        )
        graph = arc_graph(starts, heads)
        n_guide = N_GUIDE_FEATURES if len(self.favourites) else 0
        arcs = arc_rows(words, graph.heads, graph.modifiers, self.arc_width, self.with_sets, n_guide)
        if n_guide:
            fill_guide(words, graph, self.favourites[first:last], arcs.values)
        if self.with_vectors:
            arcs = with_vectors(arcs, graph.heads, graph.modifiers, first)
        return graph, arcs

    @kernel
    def with_triples(self, words: Words, graph: ArcGraph, arcs: Rows, scores: Floats, beam: float) -> Parts:
        """`scores` are the arcs'. With `beam`, they decide which triples get rows."""
        width = self.triple_width
        if width == 0:
            no_rows, no_numbers = Rows(arcs.values[:0], arcs.members), RowNumbers(graph.heads[:0], 0)
            return Parts(graph, arcs, no_rows, no_rows, no_numbers, no_numbers)
        siblings, grandparents = triples_within(graph, scores, beam)
        return Parts(
            graph,
            arcs,
            sibling_rows(words, graph, width, siblings),
            grandparent_rows(words, graph, width, grandparents),
            siblings,
            grandparents,
        )


@kernel
def rows_by_family(sentence: Parts, parts: Ints, amounts: Floats) -> tuple[Ints, Floats, int, int]:
    """The rows and amounts of the parts that have rows, and where the arcs and the siblings end in those."""
    rows, kept = np.empty(len(parts), np.int64), np.empty(len(parts), np.float32)
    first_sibling = len(sentence.graph.heads)
    first_grandparent = first_sibling + len(sentence.sibling_numbers.of_parts)
    n_rows = arcs_end = siblings_end = 0
    for index, part in enumerate(parts):
        if part < first_sibling:
            row = part
        elif part < first_grandparent:
            row = sentence.sibling_numbers.of_parts[part - first_sibling]
        else:
            row = sentence.grandparent_numbers.of_parts[part - first_grandparent]
        if row != NO_ROW:
            rows[n_rows], kept[n_rows] = row, amounts[index]
            n_rows += 1
            arcs_end += part < first_sibling
            siblings_end += part < first_grandparent
    return rows[:n_rows], kept[:n_rows], arcs_end, siblings_end


class Parser(Struct):
    """A first-order model never uses `siblings` and `grandparents`."""

    reader: PartReader
    arcs: Scorer
    siblings: Scorer
    grandparents: Scorer
    search: int
    single_root: bool
    gold_heads: Ints
    """Empty, unless it is being trained."""
    triple_beam: float
    """The most that a triple may cost in arc scores, and still have features."""

    @kernel
    def score(self, sentence: int) -> Scored:
        words = self.reader.sentences.words(sentence)
        graph, rows = self.reader.read_arcs(sentence, words)
        arcs = self.arcs.score(rows).ravel()
        parts = self.reader.with_triples(words, graph, rows, arcs, self.triple_beam)
        if self.reader.triple_width == 0:
            return parts, arcs, arcs[:0], arcs[:0]
        siblings = scores_of_parts(self.siblings.score(parts.siblings), parts.sibling_numbers)
        grandparents = scores_of_parts(self.grandparents.score(parts.grandparents), parts.grandparent_numbers)
        return parts, arcs, siblings, grandparents

    @kernel
    def best_arcs(self, scored: Scored) -> Ints:
        parts, arcs, siblings, grandparents = scored
        graph, n_words = parts.graph, len(parts.graph.first_into) - 2
        if self.search == EACH_WORD:
            chosen = np.empty(n_words, np.int64)
            for word in range(n_words):
                chosen[word] = graph.first_into[word + 1]
                for arc in range(graph.first_into[word + 1], graph.first_into[word + 2]):
                    chosen[word] = arc if arcs[arc] > arcs[chosen[word]] else chosen[word]
            return chosen
        if self.reader.triple_width:
            chosen = best_projective(graph, arcs, siblings, grandparents, self.single_root)
            if self.search == NON_PROJECTIVE:
                climb(graph, arcs, siblings, grandparents, self.single_root, chosen)
            return chosen
        table = np.full((n_words + 1, n_words + 1), -np.inf)
        for arc in range(len(arcs)):
            table[graph.modifiers[arc], graph.heads[arc]] = arcs[arc]
        heads = (
            eisner(table, self.single_root)
            if self.search == PROJECTIVE
            else chu_liu_edmonds(table, self.single_root)
        )
        return arcs_of(graph, heads[1:])

    @kernel
    def parse(self, first: int, last: int, heads: Ints) -> None:
        for sentence in range(first, last):
            scored, start = self.score(sentence), self.reader.sentences.offsets[sentence]
            for word, arc in enumerate(self.best_arcs(scored)):
                heads[start + word] = scored[0].graph.heads[arc]

    @kernel
    def gold(self, sentence: int, scored: Scored) -> Ints:
        graph = scored[0].graph
        arcs = arcs_of(graph, self.gold_heads[self.reader.sentences.offsets[sentence] :])
        return tree_parts(graph, arcs, self.reader.triple_width > 0)

    @kernel
    def _lower_gold(self, sentence: int, scored: Scored, margin: float) -> Ints:
        """Lowering the right arcs, which are returned, ranks trees as raising every wrong one would."""
        gold = arcs_of(scored[0].graph, self.gold_heads[self.reader.sentences.offsets[sentence] :])
        for arc in gold:
            scored[1][arc] -= margin
        return gold

    @kernel
    def decode(self, sentence: int, scored: Scored, margin: float) -> Ints:
        self._lower_gold(sentence, scored, margin)
        return tree_parts(scored[0].graph, self.best_arcs(scored), self.reader.triple_width > 0)

    @kernel
    def update(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        rows, amounts, arcs_end, siblings_end = rows_by_family(scored[0], parts, amounts)
        labels = np.zeros(len(rows), np.int64)
        self.arcs.update(scored[0].arcs, rows[:arcs_end], labels, amounts, step)
        if arcs_end < len(rows):
            self.siblings.update(
                scored[0].siblings, rows[arcs_end:siblings_end], labels, amounts[arcs_end:], step
            )
            self.grandparents.update(
                scored[0].grandparents, rows[siblings_end:], labels, amounts[siblings_end:], step
            )

    @kernel
    def weigh(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        rows, amounts, arcs_end, siblings_end = rows_by_family(scored[0], parts, amounts)
        labels = np.zeros(len(rows), np.int64)
        total = weighted_score(self.arcs, scored[0].arcs, rows[:arcs_end], labels, amounts)
        if arcs_end < len(rows):
            total += weighted_score(
                self.siblings, scored[0].siblings, rows[arcs_end:siblings_end], labels, amounts[arcs_end:]
            )
            total += weighted_score(
                self.grandparents, scored[0].grandparents, rows[siblings_end:], labels, amounts[siblings_end:]
            )
        return total

    @kernel
    def loss(self, sentence: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        """The number of wrong heads."""
        n_wrong = 0.0
        for index in range(len(parts)):
            n_wrong += parts[index] < len(scored[1]) and amounts[index] < 0
        return n_wrong

    @kernel
    def gradient(self, sentence: int, scored: Scored, margin: float) -> tuple[Ints, Floats]:
        """For a first-order model, over all trees, whether their arcs cross or not."""
        gold = self._lower_gold(sentence, scored, margin)
        excess = arc_marginals(scored[0].graph, scored[1], self.single_root, 1.0)
        for arc in gold:
            excess[arc] -= 1
        parts, amounts, count = np.empty(len(excess), np.int64), np.empty(len(excess), np.float32), 0
        for arc in range(len(excess)):
            if abs(excess[arc]) > NEGLIGIBLE_GRADIENT:
                parts[count], amounts[count] = arc, -excess[arc]
                count += 1
        return parts[:count], amounts[:count]

    @kernel
    def prune(self, sentences: Ints, beam: float, kept: Ints, gaps: Floats) -> None:
        """Write each token's best heads within `beam` of the top, in order, and how far each is behind."""
        for sentence in sentences:
            parts, scores, _, _ = self.score(sentence)
            graph, start = parts.graph, self.reader.sentences.offsets[sentence]
            for word in range(1, len(graph.first_into) - 1):
                top = -np.inf
                for rank in range(min(kept.shape[1], graph.first_into[word + 1] - graph.first_into[word])):
                    best = graph.first_into[word]
                    for arc in range(best, graph.first_into[word + 1]):
                        best = arc if scores[arc] > scores[best] else best
                    if scores[best] < top - beam:
                        break
                    top = max(top, scores[best])
                    gaps[start + word - 1, rank] = top - scores[best]
                    kept[start + word - 1, rank], scores[best] = graph.heads[best], -np.inf
