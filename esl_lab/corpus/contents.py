"""Telling what a column holds from its values: ids, blanks, span tags or words."""

import re
from collections.abc import Callable

import numpy as np

from esl_lab.arrays import Flags, Floats, owners_of
from esl_lab.corpus.spelling import is_span_tag, looks_like_span_tags
from esl_lab.corpus.table import Column, Corpus, as_numbers

BLANKS = frozenset(("", "_", "-", "*"))

_LAST_NUMBER = re.compile(r"(\d{1,18}(?:\.\d{1,9})?)\D{0,2}$")
_DIGIT = re.compile(r"\d")
# Fewer pairs of neighbouring tokens than this may rise, or stay the same, by chance.
_LEAST_STEPS = 6
_LEAST_UNIQUE_IDS = 10
_MOST_SPAN_TAGS = 4000


def flags_of(column: Column, test: Callable[[str], object]) -> Flags:
    """Whether each token's value passes the test."""
    return np.fromiter(map(test, column.values), bool, len(column.values))[column.codes]


def share_of(column: Column, test: Callable[[str], object]) -> float:
    """The share of the tokens whose value passes the test."""
    return np.count_nonzero(flags_of(column, test)) / max(len(column.codes), 1)


def is_blank(column: Column) -> bool:
    """Whether the column holds nothing but placeholders."""
    return BLANKS.issuperset(column.values)


def is_numbered(corpus: Corpus) -> bool:
    """Whether the first column counts each sentence's tokens, from 1 or from 0."""
    first = next(iter(corpus.columns.values()))
    if not (corpus.n_tokens and first.values[first.codes[0]] in ("0", "1")):
        return False
    numbers = as_numbers(first)
    places = np.arange(corpus.n_tokens) - corpus.offsets[owners_of(corpus.offsets)]
    return np.array_equal(numbers, places + numbers[0])


def holds_ids(column: Column, corpus: Corpus, is_leading: bool = False) -> bool:
    """Whether a column numbers or names tokens, sentences or documents, or gives offsets in the text.

    `is_leading` says that it stands before the words, where a sentence's number need not be its own.
    """
    if corpus.n_tokens < _LEAST_STEPS:
        return False
    has_digits = all(_DIGIT.search(column.values[code]) for code in column.codes[:20].tolist())
    if not has_digits and len(column.values) != len(corpus):
        return False
    is_step = np.diff(owners_of(corpus.offsets)) == 0
    changes = np.diff(column.codes) != 0
    if np.count_nonzero(is_step) >= _LEAST_STEPS and not changes[is_step].any():
        each_comes_once = np.count_nonzero(changes) + 1 == len(column.values)
        return (each_comes_once or is_leading) if has_digits else len(corpus) > 2
    if not has_digits or share_of(column, _DIGIT.search) < 0.95:
        return False
    if len(column.values) == corpus.n_tokens >= _LEAST_UNIQUE_IDS:
        return True
    rises = np.diff(_last_numbers(column))[is_step] > 0
    return len(rises) >= _LEAST_STEPS and rises.mean() >= 0.9


def _last_numbers(column: Column) -> Floats:
    """The number that ends each value, such as 52 in `47-52` or in `t52`."""
    found = map(_LAST_NUMBER.search, column.values)
    return np.array([float(number[1]) if number else np.nan for number in found])[column.codes]


def holds_span_tags(column: Column) -> bool:
    """Whether a column marks spans. One that only has `-` between names, as of annotators, does not."""
    values = column.values
    return len(values) <= _MOST_SPAN_TAGS and any(map(is_span_tag, values)) and looks_like_span_tags(column)


def n_leading_ids(corpus: Corpus, n_kept: int = 2) -> int:
    """How many columns of ids stand before the words, given that `n_kept` columns hold words and answers."""
    columns = list(corpus.columns.values())
    count = int(len(columns) > n_kept and is_numbered(corpus))
    while count + n_kept < len(columns) and holds_ids(columns[count], corpus, is_leading=True):
        # Made-up words such as `w1` and `w2` look like ids, but tags follow them.
        if re.match(r"[^\W\d]", columns[count].values[0]) and share_of(columns[count + 1], _is_tag) > 0.9:
            break
        count += 1
    return count


def _is_tag(value: str) -> bool:
    return value.isupper()


def words_of(corpus: Corpus) -> Column:
    """The column called `word`, or else the first that holds no ids."""
    return corpus.columns.get("word") or list(corpus.columns.values())[n_leading_ids(corpus)]
