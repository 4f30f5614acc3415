"""JSON records of a text and its character spans, as doccano, Prodigy and `esl predict --text` write them."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, Self

from esl_lab.corpus.formats.certainty import DECIMALS
from esl_lab.corpus.formats.jsonl import Record
from esl_lab.corpus.text.character_spans import TextSpan
from esl_lab.corpus.text.tokeniser import Bounds
from esl_lab.errors import EslError

Shape = Literal["start", "start_offset", "triple"]
"""A span is an object whose start has one of two names, or a list of its start, end and label."""

_TEXT_KEYS = ("text", "data")
_USUAL_SHAPES: dict[str, Shape] = {
    "spans": "start",
    "entities": "start_offset",
    "annotations": "start_offset",
    "label": "triple",
    "labels": "triple",
}
_END_KEYS = {"start": "end", "start_offset": "end_offset"}
_UNACCEPTED = ("reject", "ignore")
_EXAMPLE = '[0, 3, "PER"] or {"start": 0, "end": 3, "label": "PER"}'


@dataclass(frozen=True)
class SpanLayout:
    """Where a file's records keep their text and their spans. The defaults are those of our own output."""

    text_key: str = "text"
    key: str = "spans"
    shape: Shape = "start"

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self | None:
        """The layout of a file that starts with these records, if the first has a text."""
        text_key = next((key for key in _TEXT_KEYS if isinstance(records[0].get(key), str)), None)
        if text_key is None:
            return None
        shapes = {key: shape for record in records for key, shape in _shapes_in(record).items()}
        if shapes:
            key = next(key for key in (*_USUAL_SHAPES, *shapes) if key in shapes)
            return cls(text_key, key, shapes[key])
        # No span has been marked yet, but the export may show where they would be.
        unused = [key for key in _USUAL_SHAPES if all(record.get(key) == [] for record in records)]
        return cls(text_key, unused[0], _USUAL_SHAPES[unused[0]]) if unused else cls(text_key)

    def holds_spans(self, record: Record) -> bool:
        return _shape_of(record.get(self.key)) is not None

    def text_of(self, record: Record, place: str) -> str:
        text = record.get(self.text_key)
        if not isinstance(text, str):
            raise EslError(f'{place}: no string of "{self.text_key}", which the first line has')
        return text

    def spans_of(self, record: Record, place: str) -> list[TextSpan]:
        """The record's spans, less any that were rejected one by one."""
        keys = self._keys_in(record)
        found = [_read_spans(record.get(key), key, place) for key in keys]
        if any(set(spans) != set(found[0]) for spans in found[1:]):
            raise EslError(f'{place}: "{keys[0]}" and "{keys[1]}" hold different spans. Keep one of them.')
        return found[0]

    def _keys_in(self, record: Record) -> list[str]:
        """Files that were joined may keep their spans under different keys."""
        keys = dict.fromkeys((self.key, *_USUAL_SHAPES))
        return [key for key in keys if key in record and _shape_of(record[key])] or [self.key]

    def with_spans(self, record: Record, spans: Sequence[Record], measures: Sequence[str] = ()) -> Record:
        """The record with these spans, such as `spans_by_text` gives, in the place of its own."""
        written = dict(record)
        for key in self._keys_in(record):
            shape = _shape_of(record.get(key)) or self.shape
            if shape == "triple":
                written[key] = [[span["start"], span["end"], span["label"]] for span in spans]
                # doccano takes no fourth item, so the figures are listed beside the spans.
                written |= {name: [span[name] for span in spans] for name in measures}
            elif shape == "start_offset":
                written[key] = _as_entities(spans, record.get(key) or [])
            else:
                written[key] = _with_token_numbers(spans, record)
        return written


def is_accepted(record: Record) -> bool:
    """Whether Prodigy's `answer`, if there is one, lets the record or the span stand as right."""
    return record.get("answer") not in _UNACCEPTED


def has_token_objects(record: Record) -> bool:
    """Whether the record has Prodigy's `tokens`, which say where they are in the text."""
    tokens = record.get("tokens")
    return isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], dict) and "start" in tokens[0]


def own_tokens(record: Record, text: str, place: str) -> Bounds | None:
    """The start and the end of each of Prodigy's `tokens`, if the record has them."""
    if not has_token_objects(record):
        return None
    bounds, done = [], 0
    for token in record["tokens"]:
        start, end = (token.get("start"), token.get("end")) if isinstance(token, dict) else (None, None)
        if not (type(start) is int and type(end) is int and done <= start <= end <= len(text)) or (
            token.get("text", text[start:end]) != text[start:end]
        ):
            raise EslError(
                f"{place}: the token {_shown(token)} is not at its offsets in the text, or is out of order. "
                'Mend it, or remove "tokens" to have the text cut afresh.'
            )
        if start < end:
            bounds.append((start, end))
        done = end
    return bounds if any(text[start:end].strip() for start, end in bounds) else None


def _shape_of(value: Any) -> Shape | None:
    """The shape of a list of spans, judged by its first."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, list):
        return "triple" if len(first) > 2 else None
    if isinstance(first, dict) and "start_offset" in first:
        return "start_offset"
    return "start" if isinstance(first, dict) and "start" in first else None


def _shapes_in(record: Record) -> dict[str, Shape]:
    """The keys that hold spans. Under an unusual key, only lists with labels count."""
    shapes = {}
    for key, value in record.items():
        shape = _shape_of(value)
        if shape is None or key == "tokens":
            continue
        if key in _USUAL_SHAPES or tuple(map(type, _fields(value[0]))) == (int, int, str):
            shapes[key] = shape
    return shapes


def _fields(span: Any) -> tuple[Any, Any, Any]:
    """What stands for a span's start, end and label, in whichever shape it has."""
    if isinstance(span, dict):
        start = "start_offset" if "start_offset" in span else "start"
        return span.get(start), span.get(_END_KEYS[start]), span.get("label")
    return (span[0], span[1], span[2]) if isinstance(span, list) and len(span) > 2 else (None, None, None)


def _read_spans(listed: Any, key: str, place: str) -> list[TextSpan]:
    if listed is None:
        return []
    if not isinstance(listed, list):
        raise EslError(f'{place}: "{key}" holds {_shown(listed)}, and no list of spans such as {_EXAMPLE}')
    spans = []
    for span in listed:
        start, end, label = _fields(span)
        if type(start) is not int or type(end) is not int or label is None:
            raise EslError(f'{place}: {_shown(span)} in "{key}" is no span such as {_EXAMPLE}')
        if not isinstance(label, str) or not label.strip() or label.splitlines() != [label]:
            raise EslError(f'{place}: the label of {_shown(span)} must be a name, such as "PER"')
        if not 0 <= start <= end:
            raise EslError(f"{place}: the span {_shown(span)} must start at 0 or later, and end after that")
        if not isinstance(span, dict) or is_accepted(span):
            spans.append(TextSpan(start, end, label))
    return spans


def _as_entities(spans: Sequence[Record], earlier: Any) -> list[Record]:
    """doccano's relations refer to ids, so a span keeps its id, and a new one never takes another's."""
    listed = earlier if isinstance(earlier, list) else []
    with_ids = [span for span in listed if isinstance(span, dict) and type(span.get("id")) is int]
    ids = {str(_fields(span)): span["id"] for span in with_ids}
    unused = count(max((span["id"] for span in with_ids), default=0) + 1)
    entities = []
    for span in spans:
        key = str(_fields(span))
        entity = {"id": ids[key] if key in ids else next(unused), "label": span["label"]}
        entity |= {"start_offset": span["start"], "end_offset": span["end"]}
        entities.append(entity | {name: span[name] for name in DECIMALS if name in span})
    return entities


def _with_token_numbers(spans: Sequence[Record], record: Record) -> list[Record]:
    """Where Prodigy has `tokens`, it finds a span by its first and its last one."""
    if not has_token_objects(record):
        return list(spans)
    starts, ends = ([token[side] for token in record["tokens"]] for side in ("start", "end"))
    return [
        span
        | {
            "token_start": bisect_right(ends, span["start"]),
            "token_end": bisect_left(starts, span["end"]) - 1,
        }
        for span in spans
    ]


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:80].encode(errors="backslashreplace").decode()
