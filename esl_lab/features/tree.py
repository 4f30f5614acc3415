"""A C4.5 decision tree over categorical columns: multiway splits, gain ratio, pessimistic pruning."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import kernel, signed
from esl_lab.compiled.memory import grown

LEAF = -1
N_BRANCHES = 256
_NO_GAIN = 1e-9
_PARENT, _BRANCH, _START, _END, _DEPTH, _COLUMN, _MAJORITY, _ERRORS, _N_FIELDS = range(9)


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes in breadth-first order, the root first, as parallel arrays."""

    parents: Ints
    branches: Ints
    """The value of the parent's column that leads to the node."""
    columns: Ints
    """The column that the node splits on, or `LEAF`."""
    n_rows: Ints
    majorities: Ints
    errors: Ints
    """Rows outside the majority class."""
    gains: Floats
    """Of the node's split, in bits per row of the node."""

    def pruned(self, confidence: float) -> "Tree":
        """Without the subtrees that are expected to make no fewer errors than a leaf would."""
        as_leaf = _expected_errors(self.n_rows, self.errors, confidence)
        columns, kept = _prune(self.parents, self.columns, as_leaf)
        renumbered = np.append(np.cumsum(kept) - 1, -1)
        return Tree(
            parents=renumbered[self.parents[kept]],
            branches=self.branches[kept],
            columns=columns[kept],
            n_rows=self.n_rows[kept],
            majorities=self.majorities[kept],
            errors=self.errors[kept],
            gains=np.where(columns == LEAF, 0, self.gains)[kept],
        )


class TreeGrower:
    """Grows trees on uint8 `table`, of shape (columns, rows), to predict int32 `classes`."""

    def __init__(self, table: Ints, classes: Ints, min_rows: int, by_ratio: bool) -> None:
        self.table, self.classes, self.min_rows, self.by_ratio = table, classes, min_rows, by_ratio
        self.n_classes = int(classes.max(initial=0)) + 1
        counts = np.arange(len(classes) + 1)
        self.n_log_n = counts * np.log2(np.maximum(counts, 1))

    def root_gains(self) -> Floats:
        """Each column's information gain over all the rows."""
        gains, split_bits = np.zeros((2, len(self.table)))
        if len(self.classes):
            allowed, rows = np.ones(len(self.table), bool), np.arange(len(self.classes), dtype=np.uint32)
            joint = np.zeros((N_BRANCHES, self.n_classes), np.uint32)
            _judge(
                self.table, self.classes, rows, allowed, self.min_rows, self.n_log_n, joint, gains, split_bits
            )
        return gains

    def grow(self, allowed: Flags, max_depth: int) -> Tree:
        nodes, gains = _grow(
            self.table,
            self.classes,
            self.n_classes,
            allowed,
            max_depth,
            self.min_rows,
            self.by_ratio,
            self.n_log_n,
        )
        fields = np.ascontiguousarray(nodes.reshape(-1, _N_FIELDS).T)
        n_rows = fields[_END] - fields[_START]
        return Tree(
            fields[_PARENT],
            fields[_BRANCH],
            fields[_COLUMN],
            n_rows,
            fields[_MAJORITY],
            fields[_ERRORS],
            gains,
        )


@kernel
def _judge(
    table: Ints,
    classes: Ints,
    rows: Ints,
    allowed: Flags,
    min_rows: int,
    n_log_n: Floats,
    joint: Ints,
    gains: Floats,
    split_bits: Floats,
) -> None:
    """Each column's gain and split information on these rows; a gain of 0 if it cannot split them.

    `joint` is scratch, and is zero before and after. The cost is linear in the rows, however few.
    """
    n_rows = len(rows)
    row_classes = np.empty(n_rows, np.uint32)
    values = np.empty(n_rows, np.uint8)
    sizes = np.zeros(N_BRANCHES, np.uint32)
    for index in range(n_rows):
        row_classes[index] = classes[rows[index]]
        joint[0, row_classes[index]] += 1
    class_bits = n_log_n[n_rows]
    for label in range(joint.shape[1]):
        class_bits -= n_log_n[joint[0, label]]
        joint[0, label] = 0
    for column in range(len(table)):
        gains[column] = 0
        if not allowed[column]:
            continue
        for index in range(n_rows):
            values[index] = table[column, rows[index]]
            joint[values[index], row_classes[index]] += 1
        joint_sum = size_sum = 0.0
        n_large = 0
        few_rows = n_rows < joint.size
        for index in range(n_rows if few_rows else joint.size):
            value = signed(values[index]) if few_rows else index // joint.shape[1]
            label = signed(row_classes[index]) if few_rows else index % joint.shape[1]
            joint_sum += n_log_n[joint[value, label]]
            sizes[value] += joint[value, label]
            joint[value, label] = 0
        for index in range(min(n_rows, N_BRANCHES)):
            value = signed(values[index]) if n_rows < N_BRANCHES else index
            size_sum += n_log_n[sizes[value]]
            n_large += sizes[value] >= min_rows
            sizes[value] = 0
        if n_large >= 2:
            gains[column] = (class_bits - (size_sum - joint_sum)) / n_rows
            split_bits[column] = (n_log_n[n_rows] - size_sum) / n_rows


@kernel
def _best_column(gains: Floats, split_bits: Floats, by_ratio: bool) -> int:
    """C4.5's choice: the best ratio among the columns with at least average gain. Ties go to the first."""
    total, count = 0.0, 0
    for gain in gains:
        if gain > _NO_GAIN:
            total, count = total + gain, count + 1
    best, best_merit = LEAF, 0.0
    for column in range(len(gains)):
        if gains[column] > _NO_GAIN and gains[column] >= total / count - _NO_GAIN:
            merit = gains[column] / split_bits[column] if by_ratio else gains[column]
            if merit > best_merit + _NO_GAIN:
                best, best_merit = column, merit
    return best


@kernel
def _grow(
    table: Ints,
    classes: Ints,
    n_classes: int,
    allowed: Flags,
    max_depth: int,
    min_rows: int,
    by_ratio: bool,
    n_log_n: Floats,
) -> tuple[Ints, Floats]:
    """Each node owns the slice `_START:_END` of `rows`, which its split sorts by branch."""
    rows, by_branch = np.empty(len(classes), np.uint32), np.empty(len(classes), np.uint32)
    for row in range(len(rows)):
        rows[row] = row
    joint = np.zeros((N_BRANCHES, n_classes), np.uint32)
    gains, split_bits, node_gains = np.zeros(len(table)), np.zeros(len(table)), np.zeros(1)
    nodes = np.zeros(_N_FIELDS, np.int64)
    nodes[_PARENT], nodes[_END] = -1, len(rows)
    node, n_nodes = -1, 1
    while node + 1 < n_nodes:
        node += 1
        at = node * _N_FIELDS
        start, end = nodes[at + _START], nodes[at + _END]
        class_sizes = np.zeros(n_classes, np.int64)
        majority = 0
        for index in range(start, end):
            class_sizes[classes[rows[index]]] += 1
        for label in range(n_classes):
            majority = label if class_sizes[label] > class_sizes[majority] else majority
        nodes[at + _MAJORITY], nodes[at + _ERRORS] = majority, end - start - class_sizes[majority]
        nodes[at + _COLUMN], node_gains[node] = LEAF, 0
        if nodes[at + _DEPTH] == max_depth or nodes[at + _ERRORS] == 0 or end - start < 2 * min_rows:
            continue
        _judge(table, classes, rows[start:end], allowed, min_rows, n_log_n, joint, gains, split_bits)
        column = _best_column(gains, split_bits, by_ratio)
        if column == LEAF:
            continue
        nodes[at + _COLUMN], node_gains[node] = column, gains[column]
        places = np.zeros(N_BRANCHES, np.int64)
        for index in range(start, end):
            places[table[column, rows[index]]] += 1
        nodes = grown(nodes, (n_nodes + N_BRANCHES) * _N_FIELDS)
        node_gains = grown(node_gains, n_nodes + N_BRANCHES)
        place = start
        for branch in range(N_BRANCHES):
            size, places[branch] = places[branch], place
            if size:
                child = n_nodes * _N_FIELDS
                nodes[child + _PARENT], nodes[child + _BRANCH] = node, branch
                nodes[child + _START], nodes[child + _END] = place, place + size
                nodes[child + _DEPTH] = nodes[at + _DEPTH] + 1
                n_nodes, place = n_nodes + 1, place + size
        for index in range(start, end):
            branch = table[column, rows[index]]
            by_branch[places[branch]] = rows[index]
            places[branch] += 1
        for index in range(start, end):
            rows[index] = by_branch[index]
    return nodes[: n_nodes * _N_FIELDS], node_gains[:n_nodes]


def _expected_errors(n_rows: Ints, errors: Ints, confidence: float) -> Floats:
    """The upper confidence limit on a leaf's errors: exact for none, else the normal approximation."""
    z = NormalDist().inv_cdf(1 - confidence)
    n = np.maximum(n_rows, 1)
    rate = np.minimum((errors + 0.5) / n, 1)
    limit = (rate + z**2 / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)
    return n * np.where(errors == 0, 1 - confidence ** (1 / n), limit)


@kernel
def _prune(parents: Ints, columns: Ints, as_leaf: Floats) -> tuple[Ints, Flags]:
    pruned = np.empty(len(parents), np.int64)
    as_subtree = np.zeros(len(parents))
    for node in range(len(parents) - 1, -1, -1):
        is_leaf = columns[node] == LEAF or as_leaf[node] <= as_subtree[node] + 0.1
        pruned[node] = LEAF if is_leaf else columns[node]
        if node:
            as_subtree[parents[node]] += as_leaf[node] if is_leaf else as_subtree[node]
    kept = np.empty(len(parents), np.bool_)
    for node in range(len(parents)):
        kept[node] = node == 0 or (kept[parents[node]] and pruned[parents[node]] != LEAF)
    return pruned, kept
