"""How sure a model is of each answer, written beside the answers."""

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.corpus.table import Column, Corpus

DECIMALS = {"confidence": 2, "probability": 4}
"""Each measure's name, which is that of its column, and how many decimals it is written with."""


def with_certainty(corpus: Corpus, measure: str, values: Floats) -> Corpus:
    """As a last column, or in MISC, since CoNLL-U must keep its ten. NaN is written `_`."""
    decimals = DECIMALS[measure]
    # Adding zero turns -0.0 into 0.0.
    distinct, codes = np.unique(values.round(decimals) + 0.0, return_inverse=True)
    texts = ["_" if np.isnan(value) else f"{value:.{decimals}f}" for value in distinct]
    column = Column(codes.astype(np.int32), texts)
    if "misc" in corpus.columns:
        return corpus.with_columns({"misc": _with_key(corpus["misc"], measure.capitalize(), column)})
    return corpus.with_columns({measure: column})


def _with_key(misc: Column, key: str, column: Column) -> Column:
    kept = [
        [item for item in cell.split("|") if item != "_" and not item.startswith(f"{key}=")]
        for cell in misc.values
    ]
    pairs, codes = np.unique(misc.codes * np.int64(len(column.values)) + column.codes, return_inverse=True)
    cells = [
        "|".join([*kept[old], f"{key}={column.values[new]}"])
        for old, new in zip(*np.divmod(pairs, len(column.values)), strict=True)
    ]
    return Column(codes.astype(np.int32), []).with_values(cells)
