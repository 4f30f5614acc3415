"""The mentions that passed the filter, and the arcs between them that passed the sieves."""

from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.tasks.coref.pairs import Arcs
from esl_lab.tasks.coref.problem import Graph
from esl_lab.tasks.documents.filters import Found
from esl_lab.tasks.documents.tables import Table, named


@dataclass(frozen=True, eq=False)
class Candidates:
    found: Found
    arcs: Arcs
    attributes: Ints

    def graph(self) -> Graph:
        return self.arcs.graph(self.attributes)


def grade_table(found: Found, heads: Ints) -> Table:
    """What the filter thinks of each mention: on its own, and among those with the same head."""
    _, groups, sizes = np.unique(heads, return_inverse=True, return_counts=True)
    best = np.full(len(sizes), -np.inf)
    np.maximum.at(best, groups, found.scores)
    standings = (sizes[groups] > 1) * (1 + (found.scores < best[groups]))
    return {"grade": found.grades, "standing": named(standings, "alone", "best", "beaten")}
