"""From the names of basic features, such as `inside.markers.last2`, to the tables of a describer."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.errors import EslError, suggestion
from esl_lab.features.rows import BasicFeature
from esl_lab.tasks.dense import window_vectors, with_vector_window
from esl_lab.tasks.lexicon import UNSEEN, Lexicon, split_attribute
from esl_lab.tasks.spans import describer as tables
from esl_lab.tasks.spans.describer import SpanDescriber
from esl_lab.tasks.spans.markers import DERIVED, SKIP
from esl_lab.tasks.windows import MAX_OFFSET, WINDOW_FEATURE, window_features, window_layout

_PROBE = re.compile(
    r"(before|after|inside|left)\.(.+?)"
    r"(?:\[(-?\d{1,2})\]|\.(first|last|ngrams)([1-9])|\.count\.(.+)|\.(pattern|length))"
)
_SCOPES = {"before": tables.BEFORE, "left": tables.BEFORE, "after": tables.AFTER, "inside": tables.INSIDE}
_COPIED = ("first.", "last.")
_NEVER = UNSEEN - 1


def edge_windows(attributes: Sequence[str], first: Sequence[int], last: Sequence[int]) -> list[str]:
    """The names of span features at these offsets from its first word and from its last."""
    sides = zip(_COPIED, (first, last), strict=True)
    return [f"{side}{name}[{offset}]" for side, offsets in sides for name in attributes for offset in offsets]


def copyable(names: Sequence[str], of_words: Sequence[str]) -> list[str]:
    """Those `first.` and `last.` features that words have, so that what a user leaves out stays out."""
    return [name for name in names if name.partition(".")[2] in of_words]


class Probe(NamedTuple):
    """In the order that a describer wants them."""

    attribute: str
    scope: str
    operation: int
    argument: int
    counted: str
    name: str

    @classmethod
    def parse(cls, name: str) -> "Probe | None":
        if not (match := _PROBE.fullmatch(name)):
            return None
        scope, attribute, index, edge, size, counted, whole = match.groups()
        if index:
            operation, argument = tables.ITEM, int(index)
        elif edge:
            operation = tables.NGRAMS if edge == "ngrams" else tables.EDGE
            argument = -int(size) if edge == "last" else int(size)
        else:
            operation, argument = (
                {None: tables.COUNT, "pattern": tables.PATTERN, "length": tables.LENGTH}[whole],
                0,
            )
        return cls(attribute, scope, operation, argument, counted or "", name)


@dataclass(frozen=True)
class FeatureNames:
    """The basic features of words and of spans, sorted by how they are computed."""

    window: list[tuple[str, int]]
    gap_probes: list[Probe]
    from_start: list[str]
    from_end: list[str]
    span_probes: list[Probe]

    @classmethod
    def parse(cls, of_words: Sequence[str], of_spans: Sequence[str]) -> "FeatureNames":
        """Words also get any feature that a span copies from its first or last word."""
        copied = [
            [n.removeprefix(side) for n in dict.fromkeys(of_spans) if n.startswith(side)] for side in _COPIED
        ]
        window, gap_probes, span_probes = [], [], []
        for name in dict.fromkeys([*of_words, *copied[0], *copied[1]]):
            probe, match = Probe.parse(name), WINDOW_FEATURE.fullmatch(name)
            if probe and probe.scope in ("before", "after") and probe.operation != tables.NGRAMS:
                gap_probes.append(probe)
            elif not probe and match and abs(int(match[2])) <= MAX_OFFSET:
                window.append((match[1], int(match[2])))
            else:
                raise EslError(f"{name!r} is not a feature of words, such as pos[-1] or after.markers[0]")
        for name in dict.fromkeys(of_spans):
            if (probe := Probe.parse(name)) and probe.scope in ("inside", "left"):
                span_probes.append(probe)
            elif not name.startswith(_COPIED):
                raise EslError(
                    f"{name!r} is not a feature of spans, such as first.pos[0] or inside.pos.pattern"
                )
        return cls(window, sorted(gap_probes), copied[0], copied[1], sorted(span_probes))

    @property
    def attributes(self) -> tuple[str, ...]:
        probed = [probe.attribute for probe in self.gap_probes + self.span_probes]
        return tuple(dict.fromkeys([attribute for attribute, _ in self.window] + probed))

    def check(self, inputs: Sequence[str], markers: Collection[str]) -> None:
        """A misspelt marker would be counted as never there."""
        for attribute in self.attributes:
            split_attribute(attribute, [*inputs, *DERIVED])
        for probe in self.gap_probes + self.span_probes:
            if (
                probe.attribute == "markers"
                and "markers" not in inputs
                and probe.counted not in ("", *markers)
            ):
                raise EslError(f"no marker is called {probe.counted!r}. {suggestion(probe.counted, markers)}")


class _Stream:
    """One attribute's symbols. A built span shows its type, and its own first or last word's symbol."""

    def __init__(self, attribute: str, lexicon: Lexicon, types: Sequence[str], by_last: bool) -> None:
        self.values, self.types = lexicon.values[attribute], types
        self.first_span = tables.FIRST_CODE + len(self.values)
        self.per_type = len(self.values) + 1 if types else 0
        self.base = self.first_span + len(types) * self.per_type
        capacity = max([size for size in range(1, 16) if self.base**size < 2**31], default=1)
        skipped = self.values.index(SKIP) if attribute in DERIVED and SKIP in self.values else _NEVER
        column = lexicon.position(attribute)
        self.row = (column, skipped, self.first_span, self.per_type, by_last, self.base, capacity)

    def symbol_of(self, value: str) -> int:
        return tables.FIRST_CODE + self.values.index(value) if value in self.values else _NEVER

    def spell(self, symbol: int) -> str:
        if symbol < tables.FIRST_CODE:
            return ("<none>", "...", "<unseen>")[symbol]
        if symbol < self.first_span:
            return self.values[symbol - tables.FIRST_CODE]
        kind, code = divmod(symbol - self.first_span, self.per_type)
        refined = self.spell(tables.UNSEEN_SYMBOL + code)
        return f"({self.types[kind]})" if refined == SKIP else f"({self.types[kind]}:{refined})"

    def describe(self, operation: int, value: int) -> str:
        if operation == tables.COUNT:
            return f"{value}+" if value == tables.MAX_COUNT else str(value)
        if operation == tables.LENGTH:
            low, high = [*tables.LENGTH_BINS.tolist(), 0][value : value + 2]
            return str(low) if high == low + 1 else f"{low}-{high - 1}" if high else f"{low}+"
        symbols = []
        while value > 0:
            value, symbol = divmod(value, self.base)
            symbols.append(symbol)
        return ",".join(map(self.spell, reversed(symbols or [tables.NOTHING])))


class Layout:
    """`word_features` and `span_features` are in the order of the rows of this layout's describers."""

    def __init__(
        self,
        names: FeatureNames,
        lexicon: Lexicon,
        types: Sequence[str],
        nests: bool,
        vector_window: Sequence[int] = (),
    ) -> None:
        """A span has the vectors of its first and last words, and of their neighbours outside it."""
        self._streams: dict[tuple[str, bool], _Stream] = {}
        self._lexicon, self._types, self._nests = lexicon, types, nests
        gap_features, gap_probes = self._probes(names.gap_probes)
        own_features, span_probes = self._probes(names.span_probes)
        vectors = window_vectors(vector_window)
        self.word_features = window_features(names.window, lexicon) + vectors + gap_features
        from_start, from_end = list(names.from_start), list(names.from_end)
        for vector, offset in zip(vectors, vector_window, strict=True):
            if offset <= 0:
                from_start.append(vector.name)
            if offset >= 0:
                from_end.append(vector.name)
        numbers = {feature.name: number for number, feature in enumerate(self.word_features)}
        copied = [np.array([numbers[name] for name in side], np.uint32) for side in (from_start, from_end)]
        self.span_features = [
            replace(self.word_features[number], name=prefix + self.word_features[number].name)
            for prefix, side in zip(_COPIED, copied, strict=True)
            for number in side
        ] + own_features
        streams = np.array([stream.row for stream in self._streams.values()], np.int64).reshape(-1, 7)
        window = with_vector_window(window_layout(names.window, lexicon), len(lexicon.values), vector_window)
        self._tables = (window, streams, gap_probes, *copied, span_probes)

    def _probes(self, probes: Sequence[Probe]) -> tuple[list[BasicFeature], Ints]:
        features, rows = [], []
        for probe in probes:
            # The nested search builds inside a span, and the sequential one to its left.
            collapses = probe.scope == ("inside" if self._nests else "left")
            key = (probe.attribute, collapses)
            if key not in self._streams:
                types = self._types if collapses else []
                self._streams[key] = _Stream(probe.attribute, self._lexicon, types, by_last=not self._nests)
            stream = self._streams[key]
            argument = stream.symbol_of(probe.counted) if probe.counted else probe.argument
            rows.append((list(self._streams).index(key), _SCOPES[probe.scope], probe.operation, argument))
            is_set = probe.operation == tables.NGRAMS
            features.append(BasicFeature(probe.name, partial(stream.describe, probe.operation), is_set))
        return features, np.array(rows, np.int64).reshape(-1, 4)

    def describer(self, codes: Ints, offsets: Ints) -> SpanDescriber:
        """For a corpus as `Lexicon.encode` gives it."""
        no_rows, no_members, no_symbols = (
            np.zeros((0, 0), np.int32),
            np.zeros(1, np.int32),
            np.zeros(0, np.int64),
        )
        return SpanDescriber(
            codes, offsets, *self._tables, no_rows, no_rows, no_rows, no_rows, no_members, 0, no_symbols
        )
