from collections import Counter
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from esl_lab.features.forest import TreeColumn
from esl_lab.features.generators.efg import Efg, path_gains
from esl_lab.features.rows import BasicFeature, Family, Rows, TrainingRows, pack_sets
from esl_lab.features.tree import LEAF, Tree, TreeGrower


def entropy(items):
    return -sum(n / len(items) * log2(n / len(items)) for n in Counter(items).values())


def obvious_tree(table, classes, rows, depth, by_ratio):
    """(column, {branch: subtree}), or None for a leaf."""
    merits = {}
    for column, values in enumerate(table if depth else []):
        groups = [classes[rows[values[rows] == value]].tolist() for value in set(values[rows])]
        gain = entropy(classes[rows].tolist()) - sum(len(g) / len(rows) * entropy(g) for g in groups)
        if sum(len(group) >= 2 for group in groups) >= 2 and gain > 1e-9:
            merits[column] = gain, gain / entropy(values[rows].tolist()) if by_ratio else gain
    if not merits:
        return None
    mean = np.mean([gain for gain, _ in merits.values()])
    best = max((c for c in merits if merits[c][0] >= mean - 1e-9), key=lambda c: (round(merits[c][1], 8), -c))
    below = {value: rows[table[best, rows] == value] for value in set(table[best, rows].tolist())}
    return best, {
        value: obvious_tree(table, classes, part, depth - 1, by_ratio) for value, part in below.items()
    }


def nested(tree, node=0):
    if tree.columns[node] == LEAF:
        return None
    children = np.flatnonzero(tree.parents == node)
    return tree.columns[node], {tree.branches[child]: nested(tree, child) for child in children}


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from([5, 60, 1500]), st.booleans())
def test_the_compiled_tree_is_the_obvious_one(seed, n_rows, by_ratio):
    random = np.random.default_rng(seed)
    table = np.array([random.integers(size, size=n_rows) for size in (2, 3, 3, 6)], np.uint8)
    classes = ((table[0] * table[1] + (random.random(n_rows) < 0.2)) % 3).astype(np.int32)
    tree = TreeGrower(table, classes, min_rows=2, by_ratio=by_ratio).grow(np.ones(4, bool), 3)
    assert nested(tree) == obvious_tree(table, classes, np.arange(n_rows), 3, by_ratio)


def test_pruning_removes_splits_on_noise_and_keeps_the_real_one():
    random = np.random.default_rng(0)
    table = random.integers(3, size=(4, 3000)).astype(np.uint8)
    classes = ((table[2] == 0) ^ (random.random(3000) < 0.1)).astype(np.int32)
    tree = TreeGrower(table, classes, min_rows=2, by_ratio=True).grow(np.ones(4, bool), 3)
    assert len(tree.parents) > 20
    assert nested(tree.pruned(0.25)) == (2, {0: None, 1: None, 2: None})


@pytest.mark.parametrize(("rootless", "expected"), [(False, "A AB ABD AC"), (True, "A AB ABD AC B BD C")])
def test_templates_are_the_paths_of_the_published_example(rootless, expected):
    ones = np.ones(4)
    tree = Tree(np.array([-1, 0, 0, 1]), ones, np.array([0, 1, 2, 3]), ones, ones, ones, ones)
    columns = [TreeColumn(name, name, []) for name in "ABCD"]
    assert (
        sorted("".join(sorted(names)) for names, _ in path_gains(tree, columns, rootless)) == expected.split()
    )


def induce(columns, classes, sets=None, shared=(), **options):
    features = [BasicFeature(name, is_shared=name in shared) for name in columns]
    values, members = list(columns.values()), np.zeros(0, np.int32)
    if sets is not None:
        positions, members = pack_sets(sets)
        features, values = [*features, BasicFeature("bag", is_set=True)], [*values, positions]
    rows = Rows(np.column_stack(values).astype(np.int32), members)
    training = TrainingRows(lambda _: (rows, classes.astype(np.int32)), 1, len(classes))
    templates, forest = Efg(**options).design_for(Family("parts", features), training)
    return {str(template): template.gain for template in templates}, forest


def draws(*sizes):
    random = np.random.default_rng(1)
    return [random.integers(size, size=4000) for size in sizes]


def test_a_conjunction_that_decides_the_class_is_found_with_its_gain():
    a, b, noise = draws(2, 2, 5)
    gains, forest = induce({"a": a, "b": b, "noise": noise}, a & b, trees=1)
    assert set(gains) == {"a", "b", "noise", "a b"}
    assert gains["a b"] == pytest.approx(0.5, abs=0.02)
    assert "100% gold" in forest.outline()


def test_a_sets_frequent_members_are_yes_no_columns():
    a, first, second = draws(2, 6, 6)
    gains, forest = induce(
        {"a": a}, a & ((first == 3) | (second == 3)), list(zip(first, second, strict=True))
    )
    assert "a bag" in gains
    assert "bag has 3 = yes" in forest.outline()


def test_rare_values_share_a_branch():
    (word,) = draws(50)
    _, forest = induce({"word": word}, word % 2, frequent_values=10, confidence=None)
    assert np.count_nonzero(forest.trees[0].parents == 0) == 11


def test_a_feature_that_another_settles_leaves_the_template():
    word, other = draws(8, 2)
    # The suffix has the best ratio, so it is the root, and the word splits one of its branches.
    columns, classes = {"word": word, "suffix": word // 4, "other": other}, word >= 5
    assert "word suffix" in induce(columns, classes, simplify=False)[0]
    assert "word suffix" not in induce(columns, classes)[0]


@pytest.mark.parametrize("ordered", [False, True])
def test_selection_finds_what_no_split_gains_from_and_passes_over_noise(ordered):
    a, b, c, noise = draws(4, 4, 4, 4000)
    classes = (a > 0) & ((a + b) % 2 == 0)
    gains, _ = induce(
        {"a": a, "b": b, "c": c, "id": noise},
        classes,
        select=True,
        ordered=ordered,
        max_templates=1,
        singles=False,
    )
    assert [name for name in gains if " " in name] == ["a b"]


def test_ordered_selection_is_not_fooled_by_rows_of_one_example():
    a, b, noise = draws(2, 2, 2)
    place = np.arange(4000) // 20
    # Half of the runs of 20 rows have one class throughout, which a run's two coordinates give away.
    classes = np.where(place % 2, noise[place], a ^ b)
    columns = {"a": a, "b": b, "x": place // 14, "y": place % 14}
    options = {"select": True, "max_templates": 1, "max_length": 2, "singles": False}
    assert "x y" in induce(columns, classes, **options)[0]
    assert "a b" in induce(columns, classes, ordered=True, **options)[0]


def test_selection_among_many_labels_takes_the_pair_that_single_features_leave_in_doubt():
    a, b, c, d = draws(3, 3, 2, 2)
    # The pair "c d" gains the most in a tree, but its two features already tell all that it does.
    classes = (4 * c + 2 * d + (a + b) % 2 * (a > 0)).astype(np.int32)
    family = Family("parts", [BasicFeature(name) for name in "abcd"], [str(label) for label in range(8)])
    rows = Rows(np.column_stack((a, b, c, d)).astype(np.int32), np.zeros(0, np.int32))
    training = TrainingRows(lambda _: (rows, classes), 1, len(classes))

    def conjunctions(select):
        options = Efg(select=select, max_length=2, max_templates=1)
        return [str(t) for t in options.design_for(family, training).templates if t.features[1:]]

    assert (conjunctions(select=False), conjunctions(select=True)) == (["c d"], ["a b"])
