"""JSON Lines with a sentence on each line, as Hugging Face's datasets export them."""

import json
import re
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from esl_lab.arrays import offsets_of
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.certainty import DECIMALS
from esl_lab.corpus.formats.headers import column_names, is_answer_name, is_known_name, usual_name
from esl_lab.corpus.formats.token_lines import sparse_note
from esl_lab.corpus.table import MAX_COLUMNS, Column, Corpus
from esl_lab.errors import EslError, EslWarning

Record = dict[str, Any]

SAMPLE_RECORDS = 100
_UNSAFE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_EXAMPLE = '{"tokens": ["Rui", "left"], "tags": ["B-PER", "O"]}'


@dataclass(frozen=True)
class JsonFormat(Format):
    """What the formats with a JSON record on each line share."""

    is_plain = True
    opening = r'\{\s*"[^"\n]*"\s*:'

    is_compact: bool = False
    is_ascii: bool = False
    """Whether other characters are escaped."""

    def spelt_as(self, sample: str) -> Self:
        """This dialect with the spacing and the escapes of a file that starts with `sample`."""
        is_compact = not re.match(r'\s*\{\s*"[^"]*"\s*: ', sample)
        return replace(self, is_compact=is_compact, is_ascii=sample.isascii() and "\\u" in sample)

    @abstractmethod
    def records(self, corpus: Corpus) -> Iterator[Record]:
        """The records that were read, with the corpus's answers."""

    def write(self, corpus: Corpus) -> str:
        return self.lines_of(self.records(corpus))

    def lines_of(self, records: Iterable[Record]) -> str:
        """The text of a file that holds these records."""
        separators = (",", ":") if self.is_compact else None
        encode = json.JSONEncoder(ensure_ascii=self.is_ascii, separators=separators).encode
        text = "".join([encode(record) + "\n" for record in records])
        # Half of an emoji is legal in JSON, but only as an escape, and some readers end a line at the others.
        return text if text.isascii() else _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """The format has no document marks, so a task that reads documents gets the whole file."""
        return None if by_document else text.find("\n", start) + 1 or None


@dataclass(frozen=True)
class JsonLines(JsonFormat):
    description = "JSON Lines"

    keys: tuple[str, ...] = ()
    """Those of the lists that are the corpus's columns: the words first, and answers last."""
    numeric_keys: frozenset[str] = frozenset()

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        return cls.of_records(sample, name) if super().recognise(sample, name) else None

    @classmethod
    def of_records(cls, sample: str, name: str) -> Self:
        """The dialect of a text that is known to be JSON Lines."""
        numbered = list(islice(numbered_records(sample, name), SAMPLE_RECORDS))
        place, records = f"{name}, line {numbered[0][0]}", [record for _, _, record in numbered]
        words = _key_of_words(records[0], place)
        others = [key for key in records[0] if key != words and _is_column(key, words, records)]
        if len(others) >= MAX_COLUMNS:
            raise EslError(f"{place}: {len(others) + 1:,} columns, over the limit of {MAX_COLUMNS:,}")
        numeric = {key for key in others if _types_under(key, records) == {int}}
        others = _without_numbered_tags(others, numeric, place)
        keys = (words, *sorted(others, key=is_answer_name))
        return cls(keys=keys, numeric_keys=frozenset(numeric)).spelt_as(sample)

    def read(self, text: str, name: str) -> Corpus:
        cells: dict[str, list[Any]] = {key: [] for key in self.keys}
        numbers, lengths = [], []
        # Each sentence keeps its line, so that whatever else it holds is written back.
        sources: list[str] = []
        empty_records = ""
        for number, line, record in numbered_records(text, name):
            words = record.get(self.keys[0], [])
            for key, own in cells.items():
                values = record.get(key)
                if not isinstance(values, list):
                    raise EslError(f'{name}, line {number}: no list of "{key}", which the first line has')
                if len(values) != len(words):
                    counts = f'{len(words)} "{self.keys[0]}", but {len(values)} "{key}"'
                    raise EslError(f"{name}, line {number}: {counts}")
                own += values
            if words:
                numbers.append(number)
                lengths.append(len(words))
                sources.append(empty_records + line)
                empty_records = ""
            else:
                empty_records += line + "\n"
        if sources and empty_records:
            sources[-1] += "\n" + empty_records
        offsets, lines = offsets_of(lengths), np.repeat(np.array(numbers, np.int32), lengths)
        columns = {
            own: _column_of(cells[key], key, lines, name)
            for own, key in zip(column_names(self.keys), self.keys, strict=True)
        }
        note = sparse_note(dict(zip(offsets.tolist(), sources, strict=False)), len(lines))
        return Corpus(columns, offsets, None, name, self, notes={"records": note}, lines=lines)

    def records(self, corpus: Corpus) -> Iterator[Record]:
        """The records that were read, with the corpus's columns in the place of their lists."""
        keys = [*self.keys, *list(corpus.columns)[len(self.keys) :]]
        cells = {}
        for key, column in zip(keys, corpus.columns.values(), strict=True):
            is_numeric = key in self.numeric_keys & set(self.keys) or key in DECIMALS
            values = list(map(_as_number, column.values)) if is_numeric else column.values
            cells[key] = np.array(values, object)[column.codes].tolist()
        sources = corpus.note("records").take(corpus.offsets[:-1]).strings()
        bounds = corpus.offsets.tolist()
        for source, start, end in zip(sources, bounds, bounds[1:], strict=False):
            for _, _, record in numbered_records(source or "{}", corpus.name):
                stop = start if record.get(keys[0]) == [] else end
                yield record | {key: own[start:stop] for key, own in cells.items()}


def numbered_records(text: str, name: str, lines_before: int = 0) -> Iterator[tuple[int, str, Record]]:
    """The number, the text and the record of each line that is not blank."""
    for number, line in enumerate(text.split("\n"), start=lines_before + 1):
        if not line or line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise EslError(
                f"{name}, line {number}: not a whole JSON record ({getattr(error, 'msg', 'too large')}). "
                f"JSON Lines has one on each line, such as {_EXAMPLE}."
            ) from None
        if not isinstance(record, dict):
            raise EslError(f"{name}, line {number}: not a JSON record such as {_EXAMPLE}")
        yield number, line, record


def token_lists(record: Record) -> list[str]:
    """The keys of the record's lists of words."""
    lists = [key for key, value in record.items() if isinstance(value, list)]
    flat = [key for key in lists if not any(isinstance(item, list | dict) for item in record[key])]
    named = [key for key, own in zip(flat, column_names(flat), strict=True) if own == "word"]
    return named or [key for key in flat if key in ("sentence", "sent")]


def _key_of_words(record: Record, place: str) -> str:
    if found := token_lists(record):
        return found[0]
    texts = [value for key, value in record.items() if usual_name(key) == "word" and isinstance(value, str)]
    if texts and any(isinstance(value, list) for value in record.values()):
        layout = "a text beside tags or spans, but no tokens. Only a file's character spans need none"
    elif texts and " " not in texts[0]:
        raise EslError(f"{place}: one token on each line. Save such a table as CSV, with a sentence column.")
    elif texts:
        layout = "text that is not cut into tokens"
    else:
        layout = f'no list of "tokens", only {", ".join(record)[:80]}'
    raise EslError(f"{place}: {layout}. Give each sentence as lists of tokens and tags, such as {_EXAMPLE}.")


def _types_under(key: str, records: Sequence[Record]) -> set[type]:
    lists = [record[key] for record in records if isinstance(record.get(key), list)]
    return set(map(type, chain.from_iterable(lists)))


def _is_column(key: str, words: str, records: Sequence[Record]) -> bool:
    """Whether a key lists a string or a whole number for each token. A few slips are reported later."""
    types = _types_under(key, records)
    if not isinstance(records[0][key], list) or not types & {str, int} or types & {list, dict}:
        return False
    fits = [
        len(record[key]) == len(record[words])
        for record in records
        if isinstance(record.get(key), list) and isinstance(record.get(words), list)
    ]
    return key not in DECIMALS and (is_known_name(key) or sum(fits) > 0.9 * len(fits))


def _without_numbered_tags(keys: Sequence[str], numeric: set[str], place: str) -> list[str]:
    """A number does not say where a span starts, nor what it is called, so such tags are not read."""
    numbered = [key for key in keys if key in numeric and is_known_name(key) and usual_name(key) != "head"]
    kept = [key for key in keys if key not in numbered]
    if not numbered:
        return kept
    key = numbered[-1]
    has_answers = any(map(is_answer_name, kept if is_answer_name(key) else keys))
    if not has_answers:
        raise EslError(
            f'{place}: the "{key}" are numbers, and tags need their names, such as "B-PER". A Hugging Face '
            f'dataset lists them in dataset.features["{key}"].feature.names: write names[n] for each n.'
        )
    message = f"{place}: tags that are numbers need their names, and are not read: {', '.join(numbered)}"
    warnings.warn(message, EslWarning, stacklevel=2)
    return kept


def _column_of(cells: list[Any], key: str, lines: Any, name: str) -> Column:
    types = set(map(type, cells))
    if types - {str, int}:
        odd = next(token for token, cell in enumerate(cells) if type(cell) not in (str, int))
        raise EslError(
            f'{name}, line {lines[odd]}: "{key}" holds {json.dumps(cells[odd])[:40]}, not a string'
        )
    return Column.from_strings(list(map(str, cells)) if int in types else cells)


def _as_number(value: str) -> int | float | None:
    """A cell of a numeric column. JSON has no number for a blank or for infinity."""
    if re.fullmatch(r"-?\d+", value):
        return int(value)
    return float(value) if re.fullmatch(r"-?\d+\.\d+", value) else None
