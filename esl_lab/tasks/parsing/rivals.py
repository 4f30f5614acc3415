"""Each word's head against its rivals."""

from collections.abc import Iterator, Sequence

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.decoders.arc_graph import tree_parts
from esl_lab.decoders.higher_order import weigh_arcs
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.parsing.features import ARCS, GRANDPARENTS, SIBLINGS
from esl_lab.tasks.parsing.problem import Parser, rows_by_family


def head_decisions(parser: Parser, words: Sequence[str], start: int) -> Iterator[Decision]:
    """For a parser of one sentence, which starts at token `start`. A rival may change other heads too."""
    parts, arcs, siblings, grandparents = parser.score(0)
    graph, families = (
        parts.graph,
        {ARCS: parts.arcs, SIBLINGS: parts.siblings, GRANDPARENTS: parts.grandparents},
    )
    # Finite, so that a tree still exists when a word has no other head.
    penalty = 1 + 4 * sum(np.abs(scores).sum() for scores in (arcs, siblings, grandparents))

    def choice(word: int, own: Ints, other: Ints) -> Choice:
        own_parts, other_parts = (tree_parts(graph, tree, len(siblings) > 0) for tree in (own, other))
        differing = np.setdiff1d(own_parts, other_parts)
        numbers, _, *ends = rows_by_family(parts, differing, np.ones(len(differing), np.float32))
        found = []
        for (name, rows), own_rows in zip(families.items(), np.split(numbers, ends), strict=True):
            for row in own_rows.tolist():
                elsewhere = name == ARCS and row != own[word]
                found.append(
                    Part(name, rows, row, 0, f"at {words[graph.modifiers[row] - 1]}" if elsewhere else "")
                )
        head = graph.heads[own[word]]
        return Choice(f"{words[head - 1]} ({head})" if head else "the root", found)

    best = parser.best_arcs((parts, arcs, siblings, grandparents))
    for word, arc in enumerate(best.tolist()):
        changed = arcs.copy()
        changed[arc] -= penalty
        rival = parser.best_arcs((parts, changed, siblings, grandparents))
        if rival[word] != arc:
            yield Decision(start + word, choice(word, best, rival), choice(word, rival, best), start)


def heads_with_leads(parser: Parser, sentence: int) -> tuple[Ints, Floats]:
    """Each word's head, and by how much it beats the next best with the other words' heads held still."""
    scored = parts, arcs, siblings, grandparents = parser.score(sentence)
    chosen, worth = parser.best_arcs(scored), arcs.astype(np.float64)
    if len(chosen) == 0:
        return chosen, worth
    if len(siblings):
        weigh_arcs(parts.graph, arcs, siblings, grandparents, chosen, worth)
    own = worth[chosen]
    worth[chosen] = -np.inf
    return parts.graph.heads[chosen], own - np.maximum.reduceat(worth, parts.graph.first_into[1:-1])
