"""One key of a treebank's MISC or FEATS as a column of its own, called such as `misc:NER`."""

import numpy as np

from esl_lab.corpus.table import Column

KEYED_COLUMNS = ("misc", "feats")


def split_key(name: str) -> tuple[str, str] | None:
    """The column and the key in a name such as `misc:NER`, or `None` for any other name."""
    column, _, key = name.partition(":")
    return (column, key) if key and column in KEYED_COLUMNS else None


def keys_in(column: Column) -> list[str]:
    """Every key that some token has."""
    items = (item for value in column.values for item in value.split("|"))
    return list(dict.fromkeys(item.partition("=")[0] for item in items if "=" in item))


def read_key(column: Column, key: str, absent: str) -> Column:
    """Each token's value of the key, or `absent` where it has none."""
    prefix = key + "="
    return column.with_values(
        [
            next((item[len(prefix) :] for item in value.split("|") if item.startswith(prefix)), absent)
            for value in column.values
        ]
    )


def write_key(column: Column, key: str, values: Column, absent: str, is_sorted: bool) -> Column:
    """The column with these values for the key, which is left out where its value is `absent`.

    The key keeps its place. A new one comes last, or in alphabetical order if `is_sorted`, as FEATS must be.
    """
    n_values, prefix = len(values.values), key + "="
    pairs, codes = np.unique(column.codes * np.int64(n_values) + values.codes, return_inverse=True)
    written = []
    for old, new in zip(*np.divmod(pairs, max(n_values, 1)), strict=True):
        items = [item for item in column.values[old].split("|") if item not in ("", "_")]
        place = next((i for i, item in enumerate(items) if item.startswith(prefix)), len(items))
        items[place : place + 1] = [] if values.values[new] == absent else [prefix + values.values[new]]
        written.append("|".join(sorted(items, key=str.lower) if is_sorted else items) or "_")
    return Column(codes.astype(np.int32), []).with_values(written)
