"""What a file's columns are called, and which of them a user means by a name or a number."""

import re
from collections.abc import Sequence

from esl_lab.corpus.contents import holds_ids, is_numbered, n_leading_ids, share_of
from esl_lab.corpus.formats import TREEBANK_ALIASES, TREEBANK_COLUMNS, headers_of, usual_name
from esl_lab.corpus.keys import KEYED_COLUMNS, keys_in
from esl_lab.corpus.table import Corpus
from esl_lab.errors import SettingsError, suggestion

TOKEN_NUMBER = "token_number"
BLIND_COLUMNS = TREEBANK_COLUMNS[:6]
"""Those of a CoNLL-X file without heads. Numbered plain columns look the same."""

_USUAL_NAMES = ("word", "pos", "chunk")
_NUMBERED = re.compile(r"col(\d+)")
_KEY = re.compile(r"(misc|feats)[:.](.+)", re.IGNORECASE)


def is_blind(corpus: Corpus) -> bool:
    """Whether the corpus was read as CoNLL-X without heads."""
    return corpus.is_treebank and tuple(corpus.columns) == BLIND_COLUMNS


def number_of(corpus: Corpus, position: int) -> int:
    """The number by which a user knows a column, who also counts a table's index and sentence numbers."""
    return corpus.file_columns.index(list(corpus.columns)[position]) + 1


def given_names(corpus: Corpus, given: Sequence[str]) -> list[str]:
    """The corpus's column names under the `columns` setting."""
    own, counted = list(corpus.columns), corpus.file_columns
    if len(given) == len(counted):
        names = [name for name, column in zip(given, counted, strict=True) if column is not None]
    elif len(given) == len(own):
        names = list(given)
    elif corpus.is_treebank and len(set(given) - set(TREEBANK_COLUMNS)) <= len(own):
        return with_extra_names(own, given, renames_headed=True)
    else:
        names = []
    if len(set(names)) != len(own):
        raise SettingsError(
            "columns", f"{corpus.name} needs {len(counted)} different names, not {', '.join(given)}"
        )
    usual = [TREEBANK_ALIASES.get(name.lower(), name.lower()) for name in names]
    known = [one if one in TREEBANK_COLUMNS else name for name, one in zip(names, usual, strict=True)]
    return known if len(set(known)) == len(known) else names


def with_extra_names(names: Sequence[str], given: Sequence[str], renames_headed: bool) -> list[str]:
    """A treebank's names, where those of `given` that it lacks go to its columns after the tenth.

    In CoNLL-U Plus those have names of their own, which stay unless `renames_headed`.
    """
    extra = iter(name for name in given if name not in TREEBANK_COLUMNS and name not in names)
    usual, further = names[: len(TREEBANK_COLUMNS)], names[len(TREEBANK_COLUMNS) :]
    is_free = [name not in given and (renames_headed or _NUMBERED.fullmatch(name)) for name in further]
    return [
        *usual,
        *(next(extra, name) if free else name for name, free in zip(further, is_free, strict=True)),
    ]


def usual_names(corpus: Corpus, target: int, skips_ids: bool = True) -> list[str]:
    """Names for plain columns: `word`, `pos` and `chunk` in turn, and such as `col4` for any other.

    `target` is the position of the answers, which take no turn if they stand before the words.
    """
    columns = list(corpus.columns.values())
    names = [f"col{number_of(corpus, position)}" for position in range(len(columns))]
    first = n_leading_ids(corpus)
    if first and is_numbered(corpus):
        names[0] = TOKEN_NUMBER
    if first == target and first + 1 < len(columns):
        first += 1
    turns = [first]
    for position in range(first + 1, len(columns)):
        if len(turns) < len(_USUAL_NAMES) and not (skips_ids and holds_ids(columns[position], corpus)):
            turns.append(position)
    if len(turns) > 1 and turns[1] != target and _tags_precede_words(corpus, *turns[:2]):
        turns[:2] = turns[1], turns[0]
    for position, name in zip(turns, _USUAL_NAMES, strict=False):
        names[position] = name
    return names


def _tags_precede_words(corpus: Corpus, first: int, second: int) -> bool:
    columns = list(corpus.columns.values())
    has_more_values = len(columns[second].values) > 5 * len(columns[first].values) + 50
    return has_more_values and share_of(columns[first], str.isupper) > 0.7


def find_column(corpus: Corpus, names: Sequence[str], reference: str, setting: str) -> str:
    """Which of the columns, now called `names`, a user means; or a key of one, such as `misc:NER`.

    The reference is a number from 1, a name, or the header that the column has in the file.
    """
    renamed, counted = dict(zip(corpus.columns, names, strict=True)), corpus.file_columns
    if corpus.is_treebank and reference not in names and (numbered := _NUMBERED.fullmatch(reference)):
        reference = numbered[1]
    if reference.isdecimal() and 1 <= int(reference) <= len(counted):
        own = counted[int(reference) - 1]
        if own is None:
            raise SettingsError(setting, f"column {reference} of {corpus.name} only numbers its rows")
        return renamed[own]
    lower = reference.lower()
    spellings = (reference, lower, TREEBANK_ALIASES.get(lower, lower), usual_name(reference))
    for known in (dict(zip(names, names, strict=True)), renamed if corpus.is_named else {}):
        for spelling in spellings:
            if spelling in known:
                return known[spelling]
    for header, own in zip(headers_of(corpus), counted, strict=False):
        if own is not None and header.lower() == lower:
            return renamed[own]
    keys = [
        f"{name}:{key}"
        for name, column in zip(names, corpus.columns.values(), strict=True)
        if name in KEYED_COLUMNS
        for key in keys_in(column)
    ]
    named = _KEY.fullmatch(reference)
    wanted = (
        [f"{named[1].lower()}:{named[2]}"] if named else [f"{name}:{reference}" for name in KEYED_COLUMNS]
    )
    for fold in (str, str.lower):
        if found := [key for key in keys if fold(key) in map(fold, wanted)]:
            return found[0]
    if reference.isdecimal():
        raise SettingsError(setting, f"no column {reference}: {corpus.name} has {len(counted)}")
    raise SettingsError(setting, f"no column {reference!r}. {suggestion(reference, [*names, *keys])}")
