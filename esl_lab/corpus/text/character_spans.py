"""Spans by character offsets: laying them on tokens, and reading them off again."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of, owners_of, positions_in
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.cleaning import INVISIBLE
from esl_lab.corpus.text.tokeniser import Tokens

UNREACHABLE = "unreachable spans"
"""The note of a corpus that keeps the gold spans which no model could give, so that they count as missed."""


class TextSpan(NamedTuple):
    """The span of `text[start:end]`."""

    start: int
    end: int
    label: str


def trimmed(span: TextSpan, text: str) -> TextSpan:
    """The span without the whitespace at its edges, which a mouse easily takes in. It may be left empty."""
    start, end, label = span
    while start < end and (text[start].isspace() or text[start] in INVISIBLE):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in INVISIBLE):
        end -= 1
    return TextSpan(start, end, label)


def end_to_end(texts: Sequence[str], spans: Sequence[Sequence[TextSpan]]) -> tuple[Spans, Ints]:
    """Each text's spans, by their offsets in all the texts joined, and the offset of each text there."""
    text_starts = offsets_of([len(text) + 1 for text in texts])
    flat = [span for own in spans for span in own]
    shifts = np.repeat(text_starts[:-1], [len(own) for own in spans])
    starts, ends = np.array([span[:2] for span in flat], np.int64).reshape(-1, 2).T + shifts
    return Spans(starts, ends, Column.from_strings([span.label for span in flat])), text_starts


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the spans of some texts fall among their tokens. The flags have an item for each span."""

    spans: Spans
    """Each span as all the tokens that it touches."""
    owners: Ints
    """The text of each span."""
    cuts_token: Flags
    is_tagged: Flags
    """Whether tags can hold it: of spans that share a token, they hold the longest."""
    crosses_sentences: Flags

    @classmethod
    def of(cls, texts: Sequence[str], spans: Sequence[Sequence[TextSpan]], tokens: Tokens) -> "Placement":
        """The spans must be trimmed, and the text of each must have a token."""
        exact, text_starts = end_to_end(texts, spans)
        shifts = text_starts[owners_of(tokens.text_offsets)]
        token_starts, token_ends = tokens.starts + shifts, tokens.ends + shifts
        owners = np.repeat(np.arange(len(spans)), [len(own) for own in spans])
        # Tokens that came with a file may leave some characters out, so a span may touch none.
        last_tokens = tokens.text_offsets[owners + 1] - 1
        starts = np.minimum(np.searchsorted(token_ends, exact.starts, "right"), last_tokens)
        ends = np.maximum(np.searchsorted(token_starts, exact.ends), starts + 1)
        cuts_token = (token_starts[starts] != exact.starts) | (token_ends[ends - 1] != exact.ends)
        sentences = np.cumsum(tokens.starts_sentence)
        placed = Spans(starts, ends, exact.types)
        crosses = sentences[starts] != sentences[ends - 1]
        return cls(placed, owners, cuts_token, _longest_apart(placed, cuts_token, len(tokens)), crosses)

    @property
    def tagged(self) -> Spans:
        """The spans that tags can hold, in order."""
        chosen = np.flatnonzero(self.is_tagged)
        return self.spans.take(chosen[np.argsort(self.spans.starts[chosen])])

    def keeping_spans_whole(self, tokens: Tokens) -> Tokens:
        """The tokens with no sentence break inside a tagged span."""
        tagged, starts_sentence = self.tagged, tokens.starts_sentence.copy()
        starts_sentence[positions_in(tagged.starts + 1, tagged.ends)] = False
        return replace(tokens, starts_sentence=starts_sentence)

    def unreachable(self) -> dict[int, str]:
        """The texts of the `UNREACHABLE` note, by token: the label and `is_tagged` of each such span.

        New text has no spans to keep its sentences whole, so a span across a break is one of them.
        """
        labels, by_token = self.spans.types.strings(), defaultdict(list)
        for span in np.flatnonzero(self.cuts_token | self.crosses_sentences | ~self.is_tagged).tolist():
            by_token[int(self.spans.starts[span])].append((labels[span], bool(self.is_tagged[span])))
        return {token: json.dumps(own) for token, own in by_token.items()}


def _longest_apart(spans: Spans, cuts_token: Flags, n_tokens: int) -> Flags:
    """Spans that share no token. Those that fit their tokens choose first, and among them the longest."""
    order = np.lexsort((spans.starts, spans.starts - spans.ends, cuts_token))
    is_taken, is_chosen = bytearray(n_tokens), np.zeros(len(spans), bool)
    for span, start, end in np.column_stack((order, spans.starts[order], spans.ends[order])).tolist():
        if is_taken.find(1, start, end) < 0:
            is_taken[start:end] = b"\1" * (end - start)
            is_chosen[span] = True
    return is_chosen


def with_unreachable(tagged: Spans, gold: Corpus) -> Spans:
    """The gold spans to score against. One that no model could give is empty, so that nothing matches it."""
    if UNREACHABLE not in gold.notes:
        return tagged
    note = gold.notes[UNREACHABLE]
    listed = [json.loads(value or "[]") for value in note.values]
    tokens = np.flatnonzero(np.array(list(map(bool, listed)), bool)[note.codes])
    found = [
        (token, label, is_tagged)
        for token in tokens.tolist()
        for label, is_tagged in listed[note.codes[token]]
    ]
    stand_ins = [token for token, _, is_tagged in found if is_tagged]
    kept = tagged.take(np.flatnonzero(~np.isin(tagged.starts, stand_ins)))
    places = np.array([token for token, _, _ in found], np.int64)
    types = Column.concat([kept.types, Column.from_strings([label for _, label, _ in found])])
    return Spans(np.append(kept.starts, places), np.append(kept.ends, places), types)


def spans_by_text(
    spans: Spans, starts: Ints, ends: Ints, text_offsets: Ints, figures: Mapping[str, Column]
) -> list[list[dict]]:
    """Spans of tokens as each text's `{"start", "end", "label"}`, from the tokens' own starts and ends.

    The spans must be in order. Each also gets its first token's value in each column of `figures`.
    """
    fields: dict[str, list] = {
        "start": starts[spans.starts].tolist(),
        "end": ends[spans.ends - 1].tolist(),
        "label": spans.types.strings(),
    }
    for name, column in figures.items():
        values = column.take(spans.starts).strings()
        # JSON has no number for infinity, which is the lead of an answer with no rival.
        fields[name] = [float(value) if value[-1].isdecimal() else None for value in values]
    flat = [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]
    bounds = np.searchsorted(spans.starts, text_offsets).tolist()
    return [flat[start:end] for start, end in pairwise(bounds)]
