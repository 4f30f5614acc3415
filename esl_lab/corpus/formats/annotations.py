"""The texts and spans of an annotation tool's export, checked, with a note of all that tags cannot hold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from esl_lab.advice import option
from esl_lab.arrays import Flags
from esl_lab.corpus.formats.jsonl import numbered_records
from esl_lab.corpus.formats.span_records import SpanLayout, is_accepted, own_tokens
from esl_lab.corpus.text.character_spans import Placement, TextSpan, trimmed
from esl_lab.corpus.text.counting import recognise_counting
from esl_lab.corpus.text.tokeniser import ANY_LANGUAGE, Bounds, Tokeniser, Tokens
from esl_lab.errors import EslError, EslWarning

# Among fewer spans than this, most may cut a token by chance.
_LEAST_TO_REFUSE = 20
_MOST_LINES_NAMED = 10


class SpanWarning(EslWarning):
    """Character spans, or whole records, that are not learned just as the file has them."""


@dataclass(frozen=True, eq=False)
class Annotations:
    """The records that count: those that were accepted, and whose text is not blank."""

    name: str
    lines: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    spans: list[list[TextSpan]] = field(default_factory=list)
    unaccepted: set[str] = field(default_factory=set)
    """The texts of the records that were rejected or ignored."""

    def place(self, number: int) -> str:
        return f"{self.name}, line {self.lines[number]}"


def read_annotations(
    text: str, name: str, layout: SpanLayout, tokeniser: Tokeniser
) -> tuple[Annotations, Tokens, Placement]:
    """The file's spans, trimmed and counted in characters; its tokens; and where the spans fall on them."""
    annotations, given = _accepted_records(text, name, layout)
    tokens = tokeniser.cut(annotations.texts, given)
    _count_in_characters(annotations, tokens)
    _trim_spans(annotations)
    placement = Placement.of(annotations.texts, annotations.spans, tokens)
    _report(annotations, tokens, placement, tokeniser.language)
    return annotations, tokens, placement


def _accepted_records(text: str, name: str, layout: SpanLayout) -> tuple[Annotations, dict[int, Bounds]]:
    """Also the tokens that some of them came with."""
    found, given = Annotations(name), {}
    unaccepted_lines, binary_lines = [], []
    for line, _, record in numbered_records(text, name):
        place = f"{name}, line {line}"
        own = layout.text_of(record, place)
        if not is_accepted(record):
            unaccepted_lines.append(line)
            found.unaccepted.add(own)
            continue
        spans = layout.spans_of(record, place)
        start, end, _ = trimmed(TextSpan(0, len(own), ""), own)
        if start == end:
            if spans:
                raise EslError(f"{place}: the text is blank, but has the span {list(spans[0])}")
            continue
        if record.get("_view_id") == "ner":
            binary_lines.append(line)
        if bounds := own_tokens(record, own, place):
            given[len(found.texts)] = bounds
        found.lines.append(line)
        found.texts.append(own)
        found.spans.append(spans)
    _note(name, unaccepted_lines, 'a record whose "answer" is reject or ignore is neither learned nor scored')
    _note(
        name,
        binary_lines,
        "a yes-or-no answer from Prodigy vouches for one span alone, but the rest of its text is read as "
        "having none. Review such records with ner.manual",
    )
    return found, given


def _count_in_characters(annotations: Annotations, tokens: Tokens) -> None:
    counting = recognise_counting(annotations.texts, annotations.spans, tokens)
    if counting is None:
        return
    moved = []
    for number, (text, spans) in enumerate(zip(annotations.texts, annotations.spans, strict=True)):
        annotations.spans[number] = counting.in_characters(text, spans)
        moved += [annotations.lines[number] for span in annotations.spans[number] if span not in spans]
    _note(annotations.name, moved, f"a span was counted {counting.description}, and is read so")


def _trim_spans(annotations: Annotations) -> None:
    """A span that is listed twice counts once."""
    empty_lines = []
    for number, (text, spans) in enumerate(zip(annotations.texts, annotations.spans, strict=True)):
        kept = set()
        for span in spans:
            if span.end > len(text):
                raise EslError(
                    f"{annotations.place(number)}: the span {list(span)} ends past its text, which has "
                    f"{len(text):,} characters. Offsets must count characters from 0, and not bytes, in the "
                    "text as it stands in the file."
                )
            inner = trimmed(span, text)
            if inner.start < inner.end:
                kept.add(inner)
            else:
                empty_lines.append(annotations.lines[number])
        annotations.spans[number] = sorted(kept)
    _note(annotations.name, empty_lines, "a span that is empty, or holds only whitespace, is left out")


def _report(annotations: Annotations, tokens: Tokens, placement: Placement, language: str) -> None:
    """Note each kind of span that no model can give, or refuse a file in which most spans cut a token."""
    spans = [span for own in annotations.spans for span in own]

    def first_of(flags: Flags) -> str:
        span = int(flags.argmax())
        start, end, label = spans[span]
        return f"the {label} span {annotations.texts[placement.owners[span]][start:end][:60]!r}"

    def lines_of(flags: Flags) -> list[int]:
        return np.array(annotations.lines, np.int64)[placement.owners[flags]].tolist()

    if (is_cut := placement.cuts_token).any():
        span = int(is_cut.argmax())
        words = tokens.words.take(np.arange(placement.spans.starts[span], placement.spans.ends[span]))
        cut = f"{first_of(is_cut)} cuts through a token of {' '.join(words.strings())[:60]!r}"
        if len(spans) >= _LEAST_TO_REFUSE and is_cut.mean() > 0.5:
            raise EslError(
                f"{annotations.place(placement.owners[span])}: {cut}, and {is_cut.sum():,} of "
                f"{len(spans):,} spans cut one. A span must be text[start:end], counted from 0. If it is, "
                f"the tokeniser for {language!r} does not suit the text: name its language, as in "
                f"{option('language', 'zh')}."
            )
        advice = ""
        if language == ANY_LANGUAGE:
            advice = f" The language's own tokeniser may fit better, as with {option('language', 'en')}."
        problem = f"{cut}. It is learned as whole tokens, but in a score only its own characters are right"
        _note(annotations.name, lines_of(is_cut), problem, advice)
    if (is_covered := ~placement.is_tagged).any():
        problem = f"{first_of(is_covered)} overlaps another, which takes its tokens. It is not learned"
        _note(annotations.name, lines_of(is_covered), f"{problem}, but it counts in a score")
    if (is_across := placement.crosses_sentences & placement.is_tagged).any():
        problem = f"{first_of(is_across)} holds a sentence break. It is learned whole, but new text is cut"
        _note(
            annotations.name, lines_of(is_across), f"{problem} there, so a model's score counts it as missed"
        )


def _note(name: str, lines: Sequence[int], problem: str, advice: str = "") -> None:
    """Warn of a problem once, with its count and its first lines. `lines` has an item for each case."""
    if not lines:
        return
    first, *others = dict.fromkeys(lines)
    places = ", ".join(map(str, others[:_MOST_LINES_NAMED]))
    if len(others) > _MOST_LINES_NAMED:
        places += " and more"
    also = f"; also on line{'s' if len(others) > 1 else ''} {places}" if others else ""
    message = f"{name}, line {first}: {problem} ({len(lines):,} in all{also}).{advice}"
    warnings.warn(message, SpanWarning, stacklevel=2)
