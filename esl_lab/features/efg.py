"""Entropy-guided feature generation: templates read off the paths of decision trees."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of, owners_of, positions_in
from esl_lab.features.conjunctions import MAX_SETS_PER_TEMPLATE
from esl_lab.features.rows import Family, Rows, TrainingRows, concat_rows
from esl_lab.features.selection import select_templates
from esl_lab.features.settings import EfgSettings
from esl_lab.features.templates import Template
from esl_lab.features.tree import LEAF, Tree, TreeGrower

RARE = "<rare>"
_MEMBERS_PER_SET = 12
_MOST_PROPOSED = 500
_USUAL_SELECTION = 100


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


def induce_templates(
    family: Family, usable: Sequence[int], training: TrainingRows, settings: EfgSettings
) -> tuple[list[Template], Forest]:
    """Templates over the `usable` features, singles first and then by gain, and the trees behind them."""
    rows, classes = _sample(training, family, settings.max_rows)
    table, columns = _tabulate(rows, family, usable, settings.frequent_values)
    grower = TreeGrower(table, classes, settings.min_rows, by_ratio=settings.criterion == "gain_ratio")
    allowed = np.ones(len(columns), bool)
    simplify = _simplifier(rows, family)
    trees: list[Tree] = []
    gains: dict[frozenset[str], float] = defaultdict(float)
    while len(trees) < settings.trees:
        tree = grower.grow(allowed, settings.max_length)
        root = tree.columns[0]
        trees.append(tree if settings.confidence is None else tree.pruned(settings.confidence))
        for features, gain in path_gains(trees[-1], columns, settings.rootless):
            features = simplify(features) if settings.simplify else features
            if family.can_decide(features):
                gains[features] += gain
        if root == LEAF:
            break
        allowed &= [column.feature != columns[root].feature for column in columns]

    singles = {features: gain for features, gain in gains.items() if len(features) == 1}
    if settings.singles or not gains:
        singles = {frozenset([family.names[feature]]): 0.0 for feature in usable}
        for column, gain in zip(columns, grower.root_gains().tolist(), strict=True):
            singles[frozenset([column.feature])] = max(singles[frozenset([column.feature])], gain)
    if settings.select and len(classes):
        proposed = sorted(gains, key=gains.__getitem__, reverse=True)[:_MOST_PROPOSED]
        names = [family.names[feature] for feature in usable]
        limit = _USUAL_SELECTION if settings.max_templates is None else settings.max_templates
        length = settings.max_length
        gains = select_templates(
            rows,
            classes,
            family,
            names,
            proposed,
            length,
            limit,
            simplify if settings.simplify else frozenset,
            settings.ordered,
        )
    sets = {feature.name for feature in family.features if feature.is_set}
    longer = [
        item for item in gains.items() if len(item[0]) > 1 and len(item[0] & sets) <= MAX_SETS_PER_TEMPLATE
    ]
    ranked = sorted(singles.items(), key=lambda item: -item[1])
    ranked += sorted(longer, key=lambda item: -item[1])[: settings.max_templates]
    templates = [Template(tuple(sorted(names, key=family.names.index)), gain) for names, gain in ranked]
    class_names = list(family.labels) if len(family.labels) > 1 else ["wrong", "gold"]
    return templates, Forest(trees, columns, class_names)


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


def _simplifier(rows: Rows, family: Family) -> Callable[[frozenset[str]], frozenset[str]]:
    """Takes from a template each feature that another settles, as a word settles its suffix."""
    numbers = {feature.name: n for n, feature in enumerate(family.features) if not feature.is_set}

    @cache
    def groups(name: str, n_rows: int) -> tuple[Ints, Flags]:
        values = np.ascontiguousarray(rows.values[:n_rows, numbers[name]])
        order = np.argsort(values)
        return order, np.diff(values[order]) == 0

    @cache
    def settles(name: str, other: str, n_rows: int) -> bool:
        order, same = groups(name, n_rows)
        return not np.diff(rows.values[order, numbers[other]])[same].any()

    def simplify(names: frozenset[str]) -> frozenset[str]:
        kept = set(names)
        for name in sorted(names & numbers.keys(), key=numbers.__getitem__, reverse=True):
            # A few rows refute nearly every pair.
            others = (other for other in (kept & numbers.keys()) - {name} if settles(other, name, 2000))
            if any(settles(other, name, len(rows.values)) for other in others):
                kept.remove(name)
        return frozenset(kept)

    return cache(simplify)


def _most_frequent(codes: Ints, limit: int) -> tuple[list[int], Ints]:
    """The `limit` commonest codes, and each item's rank among them counted from 1, or 0."""
    if len(codes) and 0 <= codes.min() <= codes.max() < 4 * len(codes):
        distinct, which = np.arange(codes.max() + 1), codes
    else:
        distinct, which = np.unique(codes, return_inverse=True)
    counts = np.bincount(which, minlength=len(distinct))
    frequent = np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
    ranks = np.zeros(len(distinct), np.uint8)
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    return distinct[frequent].tolist(), ranks[which]


def _tabulate(rows: Rows, family: Family, usable: Sequence[int], limit: int) -> tuple[Ints, list[TreeColumn]]:
    table, columns = [], []
    for number in usable:
        feature, values = family.features[number], np.ascontiguousarray(rows.values[:, number])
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
