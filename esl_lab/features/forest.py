"""The decision trees behind a family's templates, kept so that users can read them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from esl_lab.features.tree import LEAF, Tree


@dataclass(frozen=True)
class TreeColumn:
    """What a tree can test: a plain feature's frequent values, or whether a set has one member."""

    feature: str
    label: str
    branches: list[str]


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees behind a family's templates, with the words to read them by."""

    trees: list[Tree]
    columns: list[TreeColumn]
    classes: list[str]

    def outline(self, number: int = 0, max_depth: int = 3, max_branches: int = 5) -> str:
        """One tree as indented text, showing each split's largest branches."""
        return "\n".join(self._outline(self.trees[number], 0, "all rows", 0, max_depth, max_branches))

    def _outline(
        self, tree: Tree, node: int, test: str, depth: int, max_depth: int, max_branches: int
    ) -> Iterator[str]:
        indent = "    " * depth
        share = 1 - tree.errors[node] / max(tree.n_rows[node], 1)
        yield f"{indent}{test}: {tree.n_rows[node]:,} rows, {share:.0%} {self.classes[tree.majorities[node]]}"
        if tree.columns[node] != LEAF and depth < max_depth:
            column = self.columns[tree.columns[node]]
            children = sorted(np.flatnonzero(tree.parents == node), key=lambda child: -tree.n_rows[child])
            for child in children[:max_branches]:
                test = f"{column.label} = {column.branches[tree.branches[child]]}"
                yield from self._outline(tree, int(child), test, depth + 1, max_depth, max_branches)
            if len(children) > max_branches:
                yield f"{indent}    and {len(children) - max_branches} more branches"
