"""EFG's decision trees, drawn."""

from itertools import count

import numpy as np

from esl_lab.errors import EslError
from esl_lab.features.forest import Forest
from esl_lab.features.tree import LEAF
from esl_lab.lab.analysis.templates import generators_of
from esl_lab.lab.figures.canvas import BLUE, GREY, Picture, blank_canvas, styled
from esl_lab.model import Model

_ROW, _LEVEL = 0.27, 2.6


def forest_of(model: Model, family: str | None = None) -> Forest:
    """The trees of one family of parts, by default the first that has any.

    Parameters
    ----------
    model
        A model whose templates EFG chose.
    family
        One kind of part, such as "tokens" or "arcs".

    Examples
    --------
    >>> text = analysis.forest_of(model).outline()
    """
    for generator in generators_of(model, family).values():
        if generator.forest:
            return generator.forest
    raise EslError("only EFG grows trees, and these templates did not come from it")


@styled
def draw_efg_tree(
    model: Model, number: int = 0, family: str | None = None, max_depth: int = 3, max_branches: int = 3
) -> Picture:
    """One tree, from left to right, with each split's largest branches. Each path of splits is a template.

    Parameters
    ----------
    model
        A model whose templates EFG chose.
    number
        Which of the trees, counted from 0.
    family
        One kind of part, such as "tokens" or "arcs".
    max_depth
        How many levels of splits to show.
    max_branches
        How many branches of each split to show.

    Examples
    --------
    >>> figure = analysis.draw_efg_tree(model, max_depth=2)
    """
    forest = forest_of(model, family)
    if not 0 <= number < len(forest.trees):
        raise EslError(f"the model has the trees 0 to {len(forest.trees) - 1}")
    tree = forest.trees[number]
    children: dict[int, list[int]] = {}
    places: dict[int, tuple[float, float]] = {}
    rows = count()

    def place(node: int, depth: int) -> float:
        below = np.flatnonzero(tree.parents == node)
        largest = below[np.argsort(-tree.n_rows[below], kind="stable")]
        children[node] = largest[: max_branches if depth < max_depth else 0].tolist()
        heights = [place(child, depth + 1) for child in children[node]] or [-_ROW * next(rows)]
        places[node] = (0.15 + _LEVEL * depth, (heights[0] + heights[-1]) / 2)
        return places[node][1]

    place(0, 0)
    top = _ROW * next(rows)
    picture, axes = blank_canvas(max(x for x, _ in places.values()) + 2.2, top + _ROW)
    for node, (x, y) in places.items():
        y += top
        if tree.columns[node] == LEAF or not children[node]:
            share = 1 - tree.errors[node] / max(tree.n_rows[node], 1)
            verdict = f"{share:.0%} {forest.classes[tree.majorities[node]]} of {tree.n_rows[node]:,}"
            axes.text(x, y, verdict, va="center", color=GREY)
            continue
        column = forest.columns[tree.columns[node]]
        n_branches = np.count_nonzero(tree.parents == node)
        box = {"boxstyle": "round,pad=0.35", "facecolor": BLUE, "edgecolor": "none"}
        axes.text(x, y, column.label, va="center", color="white", weight="bold", bbox=box, zorder=3)
        if n_branches > len(children[node]):
            axes.text(x, y - 0.21, f"{n_branches} branches", va="center", color=GREY, size=7)
        for child in children[node]:
            child_x, child_y = places[child][0] - 0.08, places[child][1] + top
            bend, weight = child_x - 0.95, 0.6 + 5 * np.sqrt(tree.n_rows[child] / tree.n_rows[0])
            axes.plot([x, bend, bend, child_x], [y, y, child_y, child_y], color="#cbd5e1", linewidth=weight)
            axes.text(bend + 0.07, child_y + 0.04, column.branches[tree.branches[child]][:14], size=8)
    return picture
