"""Telling a table's header from its rows, and its tokens' columns from those that only number things."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import groupby, pairwise, takewhile

import numpy as np

from esl_lab.arrays import Flags
from esl_lab.corpus.formats.headers import column_names, is_known_name, plain_name, usual_name
from esl_lab.corpus.spelling import is_span_tag
from esl_lab.corpus.table import Column, as_numbers
from esl_lab.errors import EslError


class Structure(Enum):
    """The part that a column plays, when it is written back and never learned from."""

    DOCUMENT = "document"
    SENTENCE = "sentence"
    GROUP = "group"
    """It names runs of rows, which may be sentences or something longer, such as a speaker's turns."""
    COUNTER = "counter"
    """It numbers the rows, perhaps afresh in each sentence."""
    OTHER = "other"


Role = str | Structure
"""A column's name in the corpus, or the structure that it holds."""

_NUMBERED = r"(_?(id|idx|index|no|nr|num|number))?"
_DOCUMENT = re.compile(rf"(doc|document|article|file|filename){_NUMBERED}")
_SENTENCE = re.compile(rf"(sent|sentence|utterance){_NUMBERED}|s_?id")
_IDENTIFIER = re.compile(rf"id|idx|index|no|unnamed_\d+|(row|word|token|tok){_NUMBERED}")
# Such as `12`, `12.0`, `s12`, `doc3-12` or `Sentence: 12`.
NUMBERED_VALUE = re.compile(r"[\w.:#/ -]*\d")
# In this many rows, a real tag of the first row is likely to occur again.
_ROWS_FOR_RECURRENCE = 100
_LIST = re.compile(r"\[\s*['\"].*['\"]\s*\]")


def _is_structure_name(header: str) -> bool:
    """Whether a header is a usual one for numbers of rows, sentences or documents."""
    name = plain_name(header)
    patterns = (_DOCUMENT, _SENTENCE, _IDENTIFIER)
    return name.endswith("_id") or any(pattern.fullmatch(name) for pattern in patterns)


def is_header(titles: Sequence[str], columns: Sequence[Sequence[str]], delimiter: str) -> bool:
    """Whether the first row names the columns. In plain columns, `word` or `label` may be the first word."""
    titled = [(title, cells) for title, cells in zip(titles, columns, strict=True) if title]
    filled = [title for title, _ in titled]
    numbers = list(takewhile(str.isdecimal, filled))
    if len(numbers) > 1 and numbers == [str(number) for number in range(len(numbers))]:
        # pandas numbers the columns of a table that has no names.
        is_bare = len(numbers) == len(filled) and not any(map(str.isdecimal, columns[-1]))
        return is_bare or not titles[0]
    # The header `s_id` is spelt like a span tag.
    if any(title.isdecimal() or (is_span_tag(title) and title != "s_id") for title in filled):
        return False
    # A tag occurs again in its column, and a header does not.
    if filled[-1] in titled[-1][1] and usual_name(filled[-1]) != "word":
        return False

    names = {usual_name(title) for title in filled if is_known_name(title) or _is_structure_name(title)}
    if "word" in names and len(names) > 1:
        return True
    if delimiter == " " or not columns[0]:
        return False
    heads_index = not titles[0] and all(map(str.isdecimal, columns[0]))
    heads_numbers = any(all(map(str.isdecimal, cells)) for _, cells in titled)
    heads_tags = any(len(set(cells)) > 1 and all(map(is_span_tag, cells)) for _, cells in titled)
    if delimiter != "\t" and (len(names) > 1 or heads_numbers):
        return True
    # Above span tags, `Etiqueta` is a header, but `BPER` is a slip and `#` starts a comment.
    is_name = filled[-1][0].isalpha() and (is_known_name(filled[-1]) or not filled[-1].isupper())
    if heads_index or (heads_tags and is_name and not filled[0].startswith("#")):
        return True
    # Such as `Token` beside `Wortart`, which no later row repeats as it would a tag.
    others = [title for title in filled if usual_name(title) != "word"]
    are_words = all(title.isalpha() and not title.isupper() for title in others)
    return "word" in names and bool(others) and are_words and len(columns[0]) >= _ROWS_FOR_RECURRENCE


def find_roles(header: Sequence[str] | None, sample: Sequence[Sequence[str]], name: str) -> tuple[Role, ...]:
    """Each column's role, from the header if there is one, and from each column's first cells."""
    headers = header or [""] * len(sample)
    words = next((i for i, own in enumerate(column_names(headers)) if own == "word"), None)
    structure: dict[int, Structure] = {}
    for position, (title, cells) in enumerate(zip(headers, sample, strict=True)):
        is_leading = len(structure) == position < (len(sample) - 1 if words is None else words)
        if position != words and (found := _structure_of(title, cells, is_leading)):
            structure[position] = found
    kept = [position for position in range(len(sample)) if position not in structure]
    if not kept:
        raise EslError(f"{name} has no column of words. Head that column `word`.")
    if header is None and len(kept) == 1 and structure.get(kept[0] + 1) is Structure.OTHER:
        # The empty column after the words is waiting for their answers.
        kept.append(kept[0] + 1)

    titles = [headers[position] for position in kept]
    if all(title.isdecimal() or not title for title in titles):
        names = [str(number + 1) for number in range(len(kept))]
        words = kept[0]
    else:
        names = column_names(titles)
        if words is None:
            first = next((i for i, title in enumerate(titles) if not is_known_name(title)), None)
            if first is None:
                _refuse_whole_sentences(sample[0], name)
                raise EslError(f"{name} has no column of words, only {', '.join(titles)}. Head one `word`.")
            names[first], words = "word", kept[first]
    _refuse_whole_sentences(sample[words], name)
    roles: dict[int, Role] = {**structure, **dict(zip(kept, names, strict=True))}
    return tuple(roles[position] for position in range(len(sample)))


def _structure_of(title: str, cells: Sequence[str], is_leading: bool) -> Structure | None:
    """`is_leading` says that the column stands before the words, where contents alone can tell."""
    name = plain_name(title)
    if _DOCUMENT.fullmatch(name):
        return Structure.DOCUMENT
    if _SENTENCE.fullmatch(name) or (name == "text" and names_runs_of_rows(cells)):
        return Structure.SENTENCE
    if not name and not any(cells):
        return Structure.OTHER
    is_identifier = bool(_IDENTIFIER.fullmatch(name)) and usual_name(title) != "word"
    if is_identifier or (is_leading and not is_known_name(title)):
        is_identifier |= name.endswith("_id")
        if _counts_rows(cells):
            return Structure.COUNTER
        if names_runs_of_rows(cells) and (is_identifier or _are_numbered(cells)):
            return Structure.GROUP
        if not name and _are_numbered(cells) and len(cells) > 1:
            return Structure.OTHER
    return Structure.OTHER if is_identifier else None


def names_sentences(cells: Sequence[str]) -> bool:
    """Whether a column with no header numbers several sentences, each of them once."""
    runs = [cell for cell, _ in groupby(cells) if cell]
    return _are_numbered(cells) and names_runs_of_rows(cells) and 1 < len(runs) == len(set(runs))


def _are_numbered(cells: Sequence[str]) -> bool:
    return all(NUMBERED_VALUE.fullmatch(cell) for cell in cells if cell)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers that mostly go up by one."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    steps = [int(after) - int(before) for before, after in pairwise(cells)]
    return 2 * steps.count(1) > len(steps)


def names_runs_of_rows(cells: Sequence[str]) -> bool:
    """Whether the cells name runs of rows, on every row or only on the first of each."""
    runs = [cell for cell, _ in groupby(cells) if cell]
    return bool(runs and cells[0]) and 3 * len(runs) <= 2 * len(cells)


def _refuse_whole_sentences(words: Sequence[str], name: str) -> None:
    n_sentences = sum(cell.count(" ") > 1 or bool(_LIST.fullmatch(cell)) for cell in words)
    if 2 * n_sentences > len(words):
        raise EslError(
            f"{name} has a whole sentence on each row, and a table needs one token on each. Split the "
            'sentences and their tags into lists, and save them as JSON Lines with "tokens" and "tags".'
        )


def find_starts(roles: Sequence[Role], columns: Sequence[Column], after_gap: Flags) -> tuple[Flags, Flags]:
    """Whether each row starts a sentence, and whether it starts a document.

    Empty rows, and a counter that starts afresh, end a sentence only in a table with no sentence column.
    """
    has_sentences = Structure.SENTENCE in roles
    starts = {role: np.zeros(len(after_gap), bool) for role in Structure}
    for role, column in zip(roles, columns, strict=True):
        if role in (Structure.SENTENCE, Structure.GROUP, Structure.DOCUMENT):
            is_filled = np.array([bool(value) for value in column.values], bool)[column.codes]
            starts[role] |= is_filled & (np.diff(column.codes, prepend=-1) != 0)
        elif role is Structure.COUNTER and not has_sentences:
            numbers = as_numbers(column)
            starts[role] |= (numbers >= 0) & (np.diff(numbers, prepend=-1) <= 0)
    sentences = starts[Structure.SENTENCE] if has_sentences else after_gap | starts[Structure.COUNTER]
    return sentences | starts[Structure.GROUP] | starts[Structure.DOCUMENT], starts[Structure.DOCUMENT]
