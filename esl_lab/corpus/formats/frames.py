"""Corpora from pandas tables, and back. Their columns are understood as those of a CSV file are."""

from typing import TYPE_CHECKING, Any

import numpy as np

from esl_lab.arrays import Ints, owners_of
from esl_lab.corpus.formats.delimited import SAMPLE_ROWS, Table
from esl_lab.corpus.formats.jsonl import JsonLines
from esl_lab.corpus.formats.table_layout import Structure, find_roles, names_runs_of_rows
from esl_lab.corpus.formats.token_lines import DOCSTART
from esl_lab.corpus.mentions import flagged
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

if TYPE_CHECKING:
    import pandas as pd

_INDEX = "<index>"


def from_table(frame: "pd.DataFrame", name: str = "the table") -> Corpus:
    """The corpus in a table with a token on each row, or with a sentence's lists on each row.

    Sentences end where a sentence column changes, or else the index if it repeats, or at an empty row.
    """
    if len(frame.columns) == 0:
        raise EslError(f"{name} has no columns")
    if len(frame) and any(isinstance(cell, list | tuple | np.ndarray) for cell in frame.iloc[0]):
        text = frame.to_json(orient="records", lines=True, date_format="iso")
        return JsonLines.of_records(text, name).read(text, name)

    header = [str(title) for title in frame.columns]
    columns = [_as_column(frame.iloc[:, position]) for position in range(len(header))]
    rows = np.flatnonzero(np.logical_or.reduce([flagged(column, bool) for column in columns]))
    sample = [column.take(rows[:SAMPLE_ROWS]).strings() for column in columns]
    roles = find_roles(header, sample, name)
    has_sentences = Structure.SENTENCE in roles or Structure.GROUP in roles
    if not has_sentences and (frame.index.nlevels > 1 or not frame.index.is_unique):
        # After `explode` the index names sentences, and after `concat` it counts each one's tokens.
        index = _as_column(frame.index.get_level_values(max(frame.index.nlevels - 2, 0)))
        names_runs = frame.index.nlevels > 1 or names_runs_of_rows(index.strings()[:SAMPLE_ROWS])
        roles += (Structure.GROUP if names_runs else Structure.COUNTER,)
        header, columns = [*header, _INDEX], [*columns, index]
    table = Table.with_roles(roles, header=tuple(header))
    marks_document = flagged(columns[table.position_of_words], DOCSTART.__eq__)
    rows = rows[~marks_document[rows]]
    return table.assemble([column.take(rows) for column in columns], rows, marks_document, name)


def _as_column(cells: Any) -> Column:
    """A missing cell is empty. One missing number makes pandas hold the others as floats, such as 2.0."""
    codes, distinct = cells.factorize()
    values = [
        f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
        for value in distinct
    ]
    return Column(codes.astype(np.int32), []).with_values([*values, ""])


def to_table(corpus: Corpus, original: "pd.DataFrame | None" = None) -> "pd.DataFrame":
    """The corpus as a table, with the headers and the sentence column that it came with.

    Given the table that `from_table` read, the result is a copy of it with the columns that have changed.
    """
    import pandas as pd

    if isinstance(corpus.format, JsonLines):
        table = pd.DataFrame(corpus.format.records(corpus))
        if original is None:
            return table
        changed = [title for title in table if title in corpus.format.keys or title not in original]
        return original.assign(**{title: table[title].set_axis(original.index) for title in changed})
    if isinstance(corpus.format, Table):
        columns = [(title, own) for title, own in corpus.format.headed_columns(corpus) if title != _INDEX]
        if original is not None and corpus.lines is not None:
            return _updated(original, corpus.lines - 1, columns)
    else:
        columns = list(corpus.columns.items())
    table = pd.DataFrame({position: column.strings() for position, (_, column) in enumerate(columns)})
    table.columns = [title for title, _ in columns]
    if len(columns) == len(corpus.columns) and "sentence" not in table:
        table.insert(0, "sentence", owners_of(corpus.offsets) + 1)
    return table


def _updated(original: "pd.DataFrame", rows: Ints, columns: list[tuple[str, Column]]) -> "pd.DataFrame":
    """A copy whose `rows` hold these columns. One that has not changed keeps its type."""
    table = original.copy()
    for position, (title, column) in enumerate(columns):
        if position >= original.shape[1]:
            table[title] = None
        elif _as_column(original.iloc[rows, position]).equals(column).all():
            continue
        cells = table.iloc[:, position].to_numpy(object, copy=True)
        cells[rows] = column.strings()
        table.isetitem(position, cells)
    return table
