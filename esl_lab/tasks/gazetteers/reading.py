"""Reading a list, a table or a Brown clustering, and telling which of those a file is."""

import csv
import re
import unicodedata
from typing import Literal, NamedTuple

from esl_lab.advice import option
from esl_lab.errors import EslError
from esl_lab.tasks.gazetteers.matching import Gazetteer, lowered
from esl_lab.validation import Section

LISTED = "yes"
"""The value of each entry of a plain list."""
MAX_PHRASE_LENGTH = 1000
"""In characters. A longer line is running text, and no entry."""

# A list in capitals may still have a few entries such as McDONALD.
_SHARE_IN_CAPITALS = 0.9
_MOST = 0.8
# A spreadsheet may quote every field. Elsewhere a quotation mark is a word like any other.
_QUOTED_FIELDS = re.compile(r'"[^"\t]+"(\t"[^"\t]+")*')


class LexiconSettings(Section):
    file: str
    """A list of names, a table of entries and values, or a file of Brown clusters."""
    format: Literal["list", "table"] | None = None
    """Whether a line such as `Lisbon city` is one phrase, or a word and its value. Tabs say so too."""
    ignore_case: bool | None = None
    """By default, case is ignored if the entries are all in capitals or all in lower case."""


class _Line(NamedTuple):
    number: int
    text: str


def read_gazetteer(text: str, settings: LexiconSettings, name: str = "NAME") -> Gazetteer:
    """The gazetteer in a file's text. `name` is its key under `lexicons`, for messages."""
    stripped = (line.strip() for line in unicodedata.normalize("NFC", text).split("\n"))
    lines = [_Line(number, line) for number, line in enumerate(stripped, start=1) if line]
    if not lines:
        raise EslError(f"{settings.file} holds no words")
    longest = max(lines, key=lambda line: len(line.text))
    if len(longest.text) > MAX_PHRASE_LENGTH:
        raise _fault(settings.file, longest, f"An entry may have up to {MAX_PHRASE_LENGTH:,} characters.")
    if all(_QUOTED_FIELDS.fullmatch(line.text) for line in lines):
        rows = csv.reader((line.text for line in lines), delimiter="\t")
        lines = [_Line(line.number, "\t".join(row)) for line, row in zip(lines, rows, strict=True)]

    are_clusters = settings.format is None and _is_cluster(_cluster_fields(lines[0].text))
    if are_clusters:
        pairs = [_word_and_bits(settings.file, line) for line in lines]
    elif (settings.format or _format_of(lines, settings.file, name)) == "list":
        pairs = [(" ".join(line.text.split()), LISTED) for line in lines]
    else:
        has_tabs = any("\t" in line.text for line in lines)
        pairs = [_entry_and_value(settings.file, line, has_tabs) for line in lines]

    ignores_case = settings.ignore_case
    if ignores_case is None:
        ignores_case = _are_in_capitals([entry for entry, _ in pairs])
    values: dict[str, set[str]] = {}
    for entry, value in pairs:
        # An entry in lower case matches any case.
        values.setdefault(lowered(entry) if ignores_case else entry, set()).add(value)
    entries = {entry: "|".join(sorted(own)) for entry, own in values.items()}
    return Gazetteer(entries, has_phrases=not are_clusters)


def _fault(file: str, line: _Line, advice: str) -> EslError:
    return EslError(f"{file}, line {line.number}: {line.text[:80]!r}. {advice}")


def _cluster_fields(line: str) -> list[str]:
    return line.split("\t" if "\t" in line else None)


def _is_cluster(fields: list[str]) -> bool:
    return len(fields) == 3 and not fields[0].strip("01 ") and fields[2].strip().isdecimal()


def _word_and_bits(file: str, line: _Line) -> tuple[str, str]:
    fields = _cluster_fields(line.text)
    if not _is_cluster(fields):
        raise _fault(file, line, "Like the first line, it must have a cluster's bits, a word and a count.")
    bits, word, _ = fields
    return word.strip(), bits.strip()


def _entry_and_value(file: str, line: _Line, has_tabs: bool) -> tuple[str, str]:
    fields = line.text.split("\t") if has_tabs else line.text.rsplit(maxsplit=1)
    if len(fields) != 2:
        between = "one tab" if has_tabs else "a space"
        raise _fault(file, line, f"Every line of a table must have an entry, {between} and a value.")
    return " ".join(fields[0].split()), fields[1].strip()


def _format_of(lines: list[_Line], file: str, name: str) -> str:
    """A tab shows a table, and words that stand alone on their lines show a list."""
    if any("\t" in line.text for line in lines):
        return "table"
    key = f"lexicons.{name}.format"
    with_commas = [line for line in lines if "," in line.text or ";" in line.text]
    if len(with_commas) > _MOST * len(lines):
        advice = (
            f"Save a table with tabs between its columns. If these are phrases, use {option(key, 'list')}."
        )
        raise _fault(file, with_commas[0], advice)
    several = [line for line in lines if len(line.text.split()) > 1]
    last_words = {line.text.split()[-1] for line in several}
    # A table may have a heading, or lack a few values. It still has mostly pairs, or few distinct values.
    has_mostly_pairs = sum(len(line.text.split()) == 2 for line in several) > _MOST * len(lines)
    has_few_values = len(several) >= _MOST * len(lines) and 4 * len(last_words) <= len(several)
    is_table_with_gaps = has_mostly_pairs or has_few_values
    if len(several) < len(lines) and not is_table_with_gaps:
        return "list"
    entry, value = several[0].text.rsplit(maxsplit=1)
    raise _fault(
        file,
        several[0],
        f"That could be one phrase, or {entry[:40]!r} with the value {value[:40]!r}. For phrases, use "
        f"{option(key, 'list')}. For values, put a tab before each, or use {option(key, 'table')}.",
    )


def _are_in_capitals(entries: list[str]) -> bool:
    with_letters = [entry for entry in entries if entry.lower() != entry.upper()]
    return sum(map(str.isupper, with_letters)) >= _SHARE_IN_CAPITALS * len(with_letters)
