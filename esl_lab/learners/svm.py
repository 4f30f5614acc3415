"""Linear SVMs (scikit-learn's liblinear) over a generator's explicit conjunctions, one for each label."""

import warnings
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Floats, Ints
from esl_lab.compiled.kernels import kernel, signed
from esl_lab.compiled.memory import grown
from esl_lab.compiled.table import KeyTable, look_up
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.errors import SettingsError
from esl_lab.features.conjunctions import Conjunctions
from esl_lab.features.dense import DenseBlock
from esl_lab.features.generator import Generator
from esl_lab.features.memory import memory_limit
from esl_lab.features.rows import Rows

# A column number and a value in the sparse matrix, a copy of both, and liblinear's own.
_BYTES_PER_ENTRY = 40
_TOLERANCE = 0.1


@kernel
def _number_features(conjunctions: Conjunctions, rows: Rows, table: KeyTable) -> tuple[Ints, Ints, Ints]:
    """The features that fire, numbered from 0, row after row; where each row ends; each feature's origin."""
    size = conjunctions.features.shape[1] + 1
    columns, origins = np.empty(0, np.int32), np.empty(0, np.int32)
    row_ends = np.zeros(len(rows.values) + 1, np.int64)
    fired, ends = conjunctions.buffer_for(rows, 1), np.empty(1, np.int64)
    for row in range(len(rows.values)):
        conjunctions.fire(rows, row, 1, fired, ends)
        row_ends[row + 1] = row_ends[row] + ends[0]
        columns = grown(columns, row_ends[row + 1])
        for entry in range(ends[0]):
            number = signed(look_up(table.words, fired.keys[entry]))
            if number == 0:
                number = table.n_keys + 1
                table.put(fired.keys[entry], number)
                origins = grown(origins, number * size)
                conjunctions.trace(rows, row, fired, entry, origins[(number - 1) * size :])
            columns[row_ends[row] + entry] = number - 1
    return columns[: row_ends[-1]], row_ends, origins[: table.n_keys * size]


def fit_svms(
    generator: Generator,
    rows: Rows,
    signs: Floats,
    cost: float,
    seed: int,
    vectors: TokenVectors | None = None,
) -> Generator:
    """The generator with the weights of SVMs trained on `signs`, [row, label], where 0 leaves a row out.

    A feature's value is the square root of its template's scale, which gives the perceptron's inner product.
    """
    from scipy.sparse import csr_matrix, hstack
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    scorer, dense = generator.scorer.explicit(), generator.dense
    n_dense = 0 if dense is None else dense.n_inputs
    needed = len(rows.values) * (len(generator.templates) + n_dense) * _BYTES_PER_ENTRY
    if needed > memory_limit() / 2:
        raise SettingsError(
            "features",
            f"SVMs over {len(generator.templates):,} templates would need about {needed / 1e9:.0f} GB for "
            f"{generator.family.name}. Use efg or manual features, and short vectors or none.",
        )
    columns, row_ends, origins = _number_features(scorer.conjunctions, rows, KeyTable.empty())
    origins = origins.reshape(-1, scorer.conjunctions.features.shape[1] + 1)
    values = np.sqrt(scorer.scales.astype(np.float64))[origins[:, 0]]
    matrix = csr_matrix((values[columns], columns, row_ends), (len(rows.values), len(origins)))
    if dense is not None:
        matrix = hstack((matrix, csr_matrix(generator.scorer_with(vectors).features(rows))), format="csr")
        values = np.append(values, np.ones(n_dense))
    weights = np.zeros((len(values), signs.shape[1]), np.float32)
    for label, wanted in enumerate(signs.T):
        used = np.flatnonzero(wanted)
        examples = matrix if len(used) == len(wanted) else matrix[used]
        if len(np.unique(wanted[used])) < 2:
            # With one class there is nothing to separate, and its mean is as good a direction as any.
            weights[:, label] = examples.T @ wanted[used] / max(len(used), 1) * values
            continue
        svm = LinearSVC(C=cost, loss="hinge", fit_intercept=False, tol=_TOLERANCE, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights[:, label] = svm.fit(examples, wanted[used]).coef_[0] * values
    if dense is not None:
        dense = DenseBlock.of(generator.family, weights[len(origins) :].T.copy(), dense.unit)
        weights = weights[: len(origins)]
    is_used = weights.any(axis=1)
    owners, labels = np.array(np.nonzero(weights[is_used]), np.int32)
    arrays = {
        "features": origins[is_used],
        "owners": owners,
        "labels": labels,
        "weights": weights[weights != 0],
    }
    return replace(generator, scorer=scorer.with_arrays(arrays), dense=dense)
