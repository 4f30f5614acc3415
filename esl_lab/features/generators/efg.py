"""Entropy-guided feature generation: templates read off the paths of decision trees."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from esl_lab import plugins
from esl_lab.arrays import Ints, offsets_of, owners_of, positions_in
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE
from esl_lab.features.forest import Forest, TreeColumn
from esl_lab.features.generators.base import USUAL_BASIC_FEATURES, Design, DesignRequest, TemplateGenerator
from esl_lab.features.rows import Family, Rows, TrainingRows, concat_rows
from esl_lab.features.selection import select_templates
from esl_lab.features.templates import Template
from esl_lab.features.tree import LEAF, Tree, TreeGrower

RARE = "<rare>"
_MEMBERS_PER_SET = 12
_MOST_PROPOSED = 500
_USUAL_SELECTION = 100


Gains = dict[frozenset[str], float]
"""The bits per training row that each template gains."""
Simplifier = Callable[[frozenset[str]], frozenset[str]]


@plugins.generator
class Efg(TemplateGenerator):
    """Decision trees predict each row's class, and each path from a root gives a template."""

    learns_from_rows: ClassVar[bool] = True

    kind: str = "efg"
    trees: int = Field(default=4, ge=1, le=64)
    """How many trees to grow. Each is grown without the root features of the earlier ones."""
    max_length: int = Field(default=3, ge=1, le=12)
    """The most features in a template, and so the depth of the trees."""
    max_templates: int | None = Field(default=None, ge=0)
    """Keep this many conjunctions, those with the most gain. null keeps all, or 100 with `select`."""
    select: bool = False
    """Choose among the trees' templates and their splits by held-out gain."""
    ordered: bool = False
    """With `select`, predict each row from earlier examples only, not from all other rows."""
    singles: bool = True
    """Add each basic feature alone."""
    rootless: bool = True
    """Add each template without its tree's root feature."""
    simplify: bool = True
    """Take from a template each feature that another settles, as a word settles its suffix."""
    frequent_values: int = Field(default=200, ge=1, le=254)
    """In the trees, a feature's rarer values share one branch."""
    criterion: Literal["gain_ratio", "gain"] = "gain_ratio"
    """How a split is chosen. `gain_ratio` does not favour features with many values, as `gain` does."""
    confidence: float | None = Field(default=0.25, gt=0, le=0.5)
    """The confidence of C4.5's pessimistic pruning. Lower prunes more, and null not at all."""
    min_rows: int = Field(default=2, ge=1)
    """A split needs two branches with this many rows."""
    max_rows: int = Field(default=300_000, ge=1)
    """The trees see a fixed sample of about this many training rows."""

    def limited_to(self, n_templates: int) -> Self:
        return self.model_copy(update={"max_templates": n_templates})

    @property
    def judges_by_held_out_gain(self) -> bool:
        return self.select

    @property
    def expected_templates(self) -> int:
        return USUAL_BASIC_FEATURES + (_MOST_PROPOSED if self.max_templates is None else self.max_templates)

    def design(self, request: DesignRequest) -> Design:
        """The single features come first, and then the conjunctions, each in order of gain."""
        family = request.family
        rows, classes = _sample(request.rows, family, self.max_rows)
        table, columns = _tabulate(rows, family, request.usable, self.frequent_values)
        grower = TreeGrower(table, classes, self.min_rows, by_ratio=self.criterion == "gain_ratio")
        simplify: Simplifier = _simplifier(rows, family) if self.simplify else frozenset
        trees = self._grow_trees(grower, columns)
        gains: Gains = defaultdict(float)
        for tree in trees:
            for names, gain in path_gains(tree, columns, self.rootless):
                if family.can_decide(simplify(names)):
                    gains[simplify(names)] += gain

        if self.singles or not gains:
            singles = _gains_at_the_root(request.usable, grower, columns)
        else:
            singles = {names: gain for names, gain in gains.items() if len(names) == 1}
        if self.select and len(classes):
            proposed = [names for names, _ in _ranked(gains)[:_MOST_PROPOSED]]
            limit = _USUAL_SELECTION if self.max_templates is None else self.max_templates
            gains = select_templates(
                rows,
                classes,
                family,
                request.usable,
                proposed,
                self.max_length,
                limit,
                simplify,
                self.ordered,
            )
        sets = {feature.name for feature in family.features if feature.is_set}
        conjunctions = {
            names: gain
            for names, gain in gains.items()
            if len(names) > 1 and len(names & sets) <= MAX_SETS_PER_TEMPLATE
        }
        ranked = _ranked(singles) + _ranked(conjunctions)[: self.max_templates]
        templates = [Template(tuple(sorted(names, key=family.names.index)), gain) for names, gain in ranked]
        class_names = list(family.labels) if len(family.labels) > 1 else ["wrong", "gold"]
        return Design(templates, Forest(trees, columns, class_names))

    def _grow_trees(self, grower: TreeGrower, columns: Sequence[TreeColumn]) -> list[Tree]:
        allowed = np.ones(len(columns), bool)
        trees: list[Tree] = []
        while len(trees) < self.trees:
            tree = grower.grow(allowed, self.max_length)
            root = tree.columns[0]
            trees.append(tree if self.confidence is None else tree.pruned(self.confidence))
            if root == LEAF:
                break
            allowed &= [column.feature != columns[root].feature for column in columns]
        return trees


def _ranked(gains: Gains) -> list[tuple[frozenset[str], float]]:
    return sorted(gains.items(), key=lambda item: -item[1])


def _gains_at_the_root(usable: Sequence[str], grower: TreeGrower, columns: Sequence[TreeColumn]) -> Gains:
    """What each basic feature alone would gain as a tree's first split. A set counts as its best member."""
    gains = dict.fromkeys(usable, 0.0)
    for column, gain in zip(columns, grower.root_gains().tolist(), strict=True):
        gains[column.feature] = max(gains[column.feature], gain)
    return {frozenset([name]): gain for name, gain in gains.items()}


def path_gains(
    tree: Tree, columns: Sequence[TreeColumn], rootless: bool
) -> Iterator[tuple[frozenset[str], float]]:
    """For each split, the features tested from the root down to it, and its gain per row of the tree."""
    paths: dict[int, frozenset[str]] = {-1: frozenset()}
    for node in np.flatnonzero(tree.columns != LEAF).tolist():
        path = paths[node] = paths[tree.parents[node]] | {columns[tree.columns[node]].feature}
        gain = float(tree.gains[node] * tree.n_rows[node] / tree.n_rows[0])
        yield path, gain
        if rootless and len(path) > 1:
            yield path - paths[0], gain


def _sample(training: TrainingRows, family: Family, max_rows: int) -> tuple[Rows, Ints]:
    blocks, classes = [], [np.zeros(0, np.int32)]
    for rows, block_classes in training.blocks():
        blocks.append(rows)
        classes.append(block_classes)
        if sum(map(len, classes)) >= max_rows:
            break
    return concat_rows(blocks, family.set_flags), np.concatenate(classes).astype(np.int32)


def _simplifier(rows: Rows, family: Family) -> Simplifier:
    """A function that takes from a template each feature that another settles, as a word does its suffix."""
    numbers = {feature.name: n for n, feature in enumerate(family.features) if not feature.is_set}

    @cache
    def settles(name: str, other: str, n_rows: int) -> bool:
        distinct, which = _numbered(rows.values[:n_rows, numbers[name]])
        others = np.ascontiguousarray(rows.values[:n_rows, numbers[other]])
        last_seen = np.empty(len(distinct), np.int32)
        last_seen[which] = others
        return np.array_equal(last_seen[which], others)

    def simplify(names: frozenset[str]) -> frozenset[str]:
        kept = set(names)
        for name in sorted(names & numbers.keys(), key=numbers.__getitem__, reverse=True):
            # A few rows refute nearly every pair.
            others = (other for other in (kept & numbers.keys()) - {name} if settles(other, name, 2000))
            if any(settles(other, name, len(rows.values)) for other in others):
                kept.remove(name)
        return frozenset(kept)

    return cache(simplify)


def _numbered(codes: Ints) -> tuple[Ints, Ints]:
    """Ascending codes that include all of these, and each item's place among them."""
    codes = np.ascontiguousarray(codes)
    if len(codes) and 0 <= codes.min() <= codes.max() < 4 * len(codes):
        return np.arange(codes.max() + 1), codes
    return np.unique(codes, return_inverse=True)


def _most_frequent(codes: Ints, limit: int) -> tuple[list[int], Ints]:
    """The `limit` commonest codes, and each item's rank among them counted from 1, or 0."""
    distinct, which = _numbered(codes)
    counts = np.bincount(which, minlength=len(distinct))
    frequent = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
    ranks = np.zeros(len(distinct), np.uint8)
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    return distinct[frequent].tolist(), ranks[which]


def _tabulate(rows: Rows, family: Family, usable: Sequence[str], limit: int) -> tuple[Ints, list[TreeColumn]]:
    """The table that the trees are grown on, [column, row], and what its columns mean."""
    table, columns = [], []
    for number, feature in enumerate(family.features):
        if feature.name not in usable:
            continue
        values = np.ascontiguousarray(rows.values[:, number])
        if not feature.is_set:
            frequent, ranks = _most_frequent(values, limit)
            table.append(ranks)
            columns.append(TreeColumn(feature.name, feature.name, [RARE, *map(feature.describe, frequent)]))
            continue
        sizes = rows.members[values]
        members = rows.members[positions_in(values + 1, values + 1 + sizes)]
        frequent, ranks = _most_frequent(members, min(limit, _MEMBERS_PER_SET))
        flags = np.zeros((len(frequent) + 1, len(values)), np.uint8)
        flags[ranks, owners_of(offsets_of(sizes))] = 1
        table += list(flags[1:])
        labels = [f"{feature.name} has {feature.describe(member)}" for member in frequent]
        columns += [TreeColumn(feature.name, label, ["no", "yes"]) for label in labels]
    return np.array(table, np.uint8).reshape(len(table), len(rows.values)), columns
