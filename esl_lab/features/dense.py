"""The dense block: weights on tokens' vectors, whose score is added to that of the templates.

Some columns of a row hold the positions of tokens. With x and y as those tokens' vectors, a label's score is
`w · x + w' · y + ...`, or, for a part that joins two ends, the product `x · W y`. Both are linear in the
weights, so every learner trains them as it does the templates' weights.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from esl_lab.arrays import Floats, Ints, checked
from esl_lab.compiled.kernels import kernel, lean_kernel, signed, unsigned
from esl_lab.compiled.lanes import LANES, add, load, multiply, splat, total
from esl_lab.compiled.structs import Struct
from esl_lab.compiled.table import mixed
from esl_lab.corpus.vectors import OUTSIDE_ROW
from esl_lab.features.rows import FIRST_POSITION, Family, Rows
from esl_lab.features.scorer import Scorer
from esl_lab.features.weights import WeightStore, own_rate

# Under dropout, each token's mask starts at one of this many places in one long random mask.
_N_MASKS = 4096


class DenseBlock(Struct):
    """Its weights are a matrix, [output, input]. The outputs are the labels, or a product's first vector."""

    columns: Ints
    """The columns of a row that hold tokens' positions. A product has its first end and then its second."""
    is_product: bool
    n_components: int
    """How many numbers it reads from the start of each vector."""
    n_inputs: int
    unit: float
    """Each feature's value is multiplied by this, which sets how fast the block learns."""
    store: WeightStore
    dropout: float
    mask: Floats
    """While training, 0 for each number that is dropped, and for the others what keeps the mean. Else 1."""

    @classmethod
    def of(cls, family: Family, weights: Floats, unit: float, dropout: float = 0.0) -> "DenseBlock":
        """A block with these weights, which may come from a file."""
        columns, is_product = family.vector_columns, family.product is not None
        n_outputs, n_inputs = checked(weights, np.float32, (None, None)).shape
        n_components = n_inputs if is_product else n_inputs // len(columns)
        if n_components % LANES or (n_outputs, n_inputs) != _shape(family, n_components):
            raise ValueError("the dense weights have the wrong shape")
        mask = np.ones(n_components + _N_MASKS, np.float32)
        store = WeightStore.without_keys(weights.ravel())
        return cls(columns, is_product, n_components, n_inputs, float(unit), store, float(dropout), mask)

    @classmethod
    def untrained(cls, family: Family, n_components: int, n_templates: float, dropout: float) -> "DenseBlock":
        """An update moves a row's score about as far as it would with `n_templates` templates."""
        n_outputs, n_inputs = _shape(family, n_components)
        n_features = n_inputs if family.product is None else n_outputs * n_inputs
        weights = np.zeros((n_outputs, n_inputs), np.float32)
        return cls.of(family, weights, np.sqrt(n_templates / n_features), dropout)

    @property
    def weights(self) -> Floats:
        return self.store.weights[: self.store.n_floats].reshape(-1, self.n_inputs)

    def averaged(self, steps: int | None) -> "DenseBlock":
        """A copy for prediction with the mean weights over `steps`, or with the current ones."""
        shape = (self.columns, self.is_product, self.n_components, self.n_inputs)
        return DenseBlock(
            *shape, self.unit, self.store.averaged(steps), self.dropout, np.ones_like(self.mask)
        )

    def to_state(self) -> dict[str, Any]:
        """The arguments of `of`."""
        return {"weights": self.weights, "unit": self.unit, "dropout": self.dropout}

    @contextmanager
    def dropping(self, random: np.random.Generator) -> Iterator[None]:
        """Meanwhile each token loses a share of its numbers, the same ones in scoring and in updating."""
        self.mask[:] = (random.random(len(self.mask)) >= self.dropout) / (1 - self.dropout)
        try:
            yield
        finally:
            self.mask[:] = 1


def _shape(family: Family, n_components: int) -> tuple[int, int]:
    if family.product is not None:
        return n_components, n_components
    return len(family.labels), len(family.vector_columns) * n_components


@lean_kernel
def _dot(weights: Floats, start: int, inputs: Floats) -> float:
    """The inner product of `inputs` with as many weights from `start` on."""
    # Two sums let the processor work on the next numbers before it has added the last.
    even, odd = splat(0.0), splat(0.0)
    for at in range(0, len(inputs) - LANES, 2 * LANES):
        even = add(even, multiply(load(weights, start + at), load(inputs, at)))
        odd = add(odd, multiply(load(weights, start + at + LANES), load(inputs, at + LANES)))
    if len(inputs) // LANES % 2:
        at = len(inputs) - LANES
        even = add(even, multiply(load(weights, start + at), load(inputs, at)))
    return total(add(even, odd))


@lean_kernel
def _add(block: DenseBlock, output: int, inputs: Floats, amount: float, step: int) -> None:
    """Add `amount` times the inputs to one output's weights."""
    store, start = block.store, output * len(inputs)
    weights, timed, squares = store.weights, store.timed, store.squares
    rate, time = np.float32(store.rate), np.float32(step)
    # AdaGrad adapts to the size of the gradients, so there the unit counts only once, in scoring.
    factor = np.float32(amount if rate else amount * block.unit)
    for index in range(len(inputs)):
        at, change = unsigned(start + index), factor * inputs[index]
        if rate:
            squares[at] += change * change
            change *= own_rate(rate, squares[at])
        weights[at] += change
        timed[at] += change * time


class DenseScorer(Struct):
    """A family's templates and its dense block, set to read the vectors of one corpus."""

    sparse: Scorer
    block: DenseBlock
    table_rows: Ints
    table: Floats

    @lean_kernel
    def _read(self, position: int, vector: Floats, start: int) -> None:
        """Write the vector of the token at this position, from `start` on."""
        table, mask = self.table, self.block.mask
        row = OUTSIDE_ROW if position < FIRST_POSITION else self.table_rows[position - FIRST_POSITION]
        shift = signed(mixed(start, position) % np.uint64(_N_MASKS))
        for index in range(self.block.n_components):
            vector[unsigned(start + index)] = table[unsigned(row), index] * mask[unsigned(shift + index)]

    @lean_kernel
    def _read_all(self, rows: Rows, row: int, inputs: Floats) -> None:
        columns, n_components = self.block.columns, self.block.n_components
        for slot in range(len(columns)):
            self._read(rows.values[row, columns[slot]], inputs, slot * n_components)

    @kernel
    def score(self, rows: Rows) -> Floats:
        scores = self.sparse.score(rows)
        self.add_scores(rows, scores)
        return scores

    @kernel
    def add_scores(self, rows: Rows, scores: Floats) -> None:
        """Add the block's own score for each row and label."""
        block = self.block
        weights, size, unit = block.store.weights, block.n_inputs, block.unit
        inputs = np.empty(size, np.float32)
        if not block.is_product:
            for row in range(len(scores)):
                self._read_all(rows, row, inputs)
                for label in range(block.store.n_floats // size):
                    scores[row, label] += unit * _dot(weights, label * size, inputs)
            return
        first, second = block.columns[0], block.columns[1]
        projected = np.empty(size, np.float32)
        for row in range(len(scores)):
            # Rows that compete share their second end, so its product with the matrix serves them all.
            if row == 0 or rows.values[row, second] != rows.values[row - 1, second]:
                self._read(rows.values[row, second], inputs, signed(0))
                for output in range(size):
                    projected[output] = _dot(weights, output * size, inputs)
            self._read(rows.values[row, first], inputs, signed(0))
            scores[row, 0] += unit * _dot(projected, signed(0), inputs)

    @kernel
    def update(self, rows: Rows, chosen: Ints, labels: Ints, amounts: Floats, step: int) -> None:
        self.sparse.update(rows, chosen, labels, amounts, step)
        block = self.block
        inputs = np.empty(block.n_inputs, np.float32)
        if not block.is_product:
            for index in range(len(chosen)):
                if index == 0 or chosen[index] != chosen[index - 1]:
                    self._read_all(rows, signed(chosen[index]), inputs)
                _add(block, signed(labels[index]), inputs, amounts[index], step)
            return
        first, second = block.columns[0], block.columns[1]
        summed = np.zeros(block.n_inputs, np.float32)
        for index in range(len(chosen)):
            self._read(rows.values[chosen[index], first], inputs, signed(0))
            for output in range(len(summed)):
                summed[output] += amounts[index] * inputs[output]
            # The rows that share a second end change the matrix once, together.
            position = rows.values[chosen[index], second]
            if index + 1 == len(chosen) or rows.values[chosen[index + 1], second] != position:
                self._read(position, inputs, signed(0))
                for output in range(len(summed)):
                    _add(block, output, inputs, summed[output], step)
                    summed[output] = 0

    @kernel
    def features(self, rows: Rows) -> Floats:
        """[row, input]: the values of the features of a block that is not a product."""
        values = np.empty((len(rows.values), self.block.n_inputs), np.float32)
        for row in range(len(values)):
            self._read_all(rows, row, values[row])
            for index in range(values.shape[1]):
                values[row, index] *= self.block.unit
        return values
