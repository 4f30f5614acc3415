"""JSON Lines with a text and its character spans on each line, which a tokeniser turns into tagged words."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np

from esl_lab.corpus.brackets import read_brackets
from esl_lab.corpus.formats.annotations import Annotations, read_annotations
from esl_lab.corpus.formats.certainty import DECIMALS
from esl_lab.corpus.formats.headers import is_answer_name, is_known_name
from esl_lab.corpus.formats.jsonl import SAMPLE_RECORDS, JsonFormat, Record, numbered_records, token_lists
from esl_lab.corpus.formats.span_records import SpanLayout
from esl_lab.corpus.formats.token_lines import sparse_note
from esl_lab.corpus.schemes import checked_tags, read_spans, write_spans
from esl_lab.corpus.spelling import is_span_tag
from esl_lab.corpus.table import Column, Corpus, as_numbers
from esl_lab.corpus.text.character_spans import UNREACHABLE, spans_by_text
from esl_lab.corpus.text.tokeniser import tokeniser_for

_ANSWERS = "chunk"


@dataclass(frozen=True)
class TextSpans(JsonFormat):
    description = "JSON Lines with character spans"

    layout: SpanLayout = field(default_factory=SpanLayout)
    language: str | None = None
    """The tokeniser's. Once a file has been read it is never `None`."""
    annotations: Annotations | None = field(default=None, compare=False, repr=False)
    """The file's spans to the character, which its tags may only come near."""
    tags: Column | None = field(default=None, compare=False, repr=False)
    """The column that was made from them."""

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        if not super().recognise(sample, name):
            return None
        records = [record for _, _, record in islice(numbered_records(sample, name), SAMPLE_RECORDS)]
        layout = SpanLayout.of(records)
        if layout is None or _is_cut_into_tokens(records, layout):
            return None
        return cls(layout=layout).spelt_as(sample)

    def read(self, text: str, name: str) -> Corpus:
        tokeniser = tokeniser_for(self.language)
        annotations, tokens, placement = read_annotations(text, name, self.layout, tokeniser)
        words = placement.keeping_spans_whole(tokens).corpus(name, annotations.lines)
        tags = write_spans(placement.tagged, words.offsets, "iob2").take(np.arange(len(tokens)))
        # Every sentence has its record's line, so that any selection of them can be written. The line's
        # number tells a record from a repeat of it.
        sources = _sources(text, annotations.lines)
        owners = np.repeat(np.arange(len(sources), dtype=np.int32), np.diff(tokens.text_offsets))
        notes = {
            "records": Column(owners, sources),
            "starts": _column_of(tokens.starts),
            "ends": _column_of(tokens.ends),
            UNREACHABLE: sparse_note(placement.unreachable(), len(tokens)),
        }
        return replace(
            words,
            columns={"word": tokens.words, _ANSWERS: tags},
            documents=np.searchsorted(words.offsets, tokens.text_offsets),
            format=replace(self, language=tokeniser.language, annotations=annotations, tags=tags),
            notes=notes,
        )

    def records(self, corpus: Corpus) -> Iterator[Record]:
        """The records that were read, with the spans of the corpus's last column of answers."""
        answers = [name for name in corpus.columns if name not in DECIMALS][-1]
        figures = {name: corpus[name] for name in DECIMALS if name in corpus.columns}
        if all("*" in tag for tag in corpus[answers].values):
            spans = read_brackets(corpus, answers)
        else:
            spans = read_spans(checked_tags(corpus, answers), corpus.offsets)
        sources = corpus.note("records")
        firsts = np.flatnonzero(np.diff(sources.codes, prepend=-1))
        starts, ends = (as_numbers(corpus.note(side)) for side in ("starts", "ends"))
        found = spans_by_text(spans, starts, ends, np.append(firsts, corpus.n_tokens), figures)
        for source, own in zip(sources.take(firsts).strings(), found, strict=True):
            position, _, lines = source.partition("\n")
            for number, _, record in numbered_records(lines, corpus.name):
                is_read = number == int(position.split()[1])
                yield self.layout.with_spans(record, own, list(figures)) if is_read else record


def language_of(corpus: Corpus) -> str | None:
    """The language of the tokeniser that cut the corpus, if it came as text."""
    return corpus.format.language if isinstance(corpus.format, TextSpans) else None


def annotations_of(corpus: Corpus) -> Annotations | None:
    """The character spans of a file, while the corpus is whole and has no answers but the file's own."""
    dialect = corpus.format
    if isinstance(dialect, TextSpans) and list(corpus.columns.values())[-1] is dialect.tags:
        return dialect.annotations
    return None


def _is_cut_into_tokens(records: list[Record], layout: SpanLayout) -> bool:
    """Whether the text only stands beside lists of tokens or tags, or is itself one token."""
    if any(map(layout.holds_spans, records)):
        # Tags for the file's own tokens say more than spans beside them.
        return bool(token_lists(records[0])) and any(map(_has_tag_list, records))
    if token_lists(records[0]) or _has_tag_list(records[0]):
        return True
    is_one_word = all(len(str(record.get(layout.text_key)).split()) == 1 for record in records)
    labels = [key for key, value in records[0].items() if isinstance(value, str) and is_known_name(key)]
    return is_one_word and len(labels) > 1


def _has_tag_list(record: Record) -> bool:
    """Whether the record lists span tags, and not just the classes of its whole text."""
    lists = [value for key, value in record.items() if is_answer_name(key) and isinstance(value, list)]
    return any(value and all(isinstance(tag, str) and is_span_tag(tag) for tag in value) for value in lists)


def _sources(text: str, lines: list[int]) -> list[str]:
    """For each record that was read: its line's number, its place among the lines below, and those lines.

    They are the record itself and any that were left out before it, or after the last.
    """
    split, sources, done = text.split("\n"), [], 0
    for line in lines:
        end = len(split) if line == lines[-1] else line
        sources.append("\n".join([f"{line} {line - done}", *split[done:end]]))
        done = line
    return sources


def _column_of(numbers: np.ndarray) -> Column:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return Column(codes.astype(np.int32), list(map(str, distinct.tolist())))
