"""Tags that are only partly known: constraints on decoding, and partly annotated training sentences."""

from typing import NamedTuple

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.schemes import OUTSIDE, SCHEMES, read_spans, write_spans
from esl_lab.corpus.table import Column

_FIRST, _INNER, _LAST, _ONLY = 1, 2, 4, 8
_STARTING, _ENDING = _FIRST | _ONLY, _LAST | _ONLY
_ANYWHERE = _FIRST | _INNER | _LAST | _ONLY


class KnownTags(NamedTuple):
    codes: Ints
    """Each token's tag; or, from -1 down, its row of `choices`."""
    choices: Flags
    """[row, tag]. Row 0 allows every tag."""

    @classmethod
    def exactly(cls, codes: Ints, n_tags: int) -> "KnownTags":
        """Where -1 is any tag."""
        return cls(codes, np.ones((1, n_tags), bool))

    def broken_by(self, tags: Ints) -> Ints:
        """The tokens whose tag is ruled out."""
        if len(self.codes) == 0:
            return self.codes
        fits = np.where(
            self.codes >= 0, tags == self.codes, self.choices[np.maximum(-1 - self.codes, 0), tags]
        )
        return np.flatnonzero(~fits)


def is_unlabelled(tags: Column, marker: str | None) -> Flags:
    """Whether each token has the marker. Where there is one, a table's empty cell means the same."""
    return np.array([_is_marker(tag, marker) for tag in tags.values], bool)[tags.codes]


def _is_marker(tag: str, marker: str | None) -> bool:
    return marker is not None and tag in (marker, "")


def without_marker(tags: Column, marker: str | None) -> Column:
    """Span tags in which unlabelled tokens lie outside all spans."""
    return tags.with_values([OUTSIDE if _is_marker(tag, marker) else tag for tag in tags.values])


def known_span_tags(
    given: Column, unlabelled: Flags, offsets: Ints, file_scheme: str, scheme: str, tags: list[str]
) -> KnownTags:
    """What the file's tags say of the model's: before an unlabelled token, `I-NP` may end its span."""
    numbers = {tag: number for number, tag in enumerate(tags)}
    spans = read_spans(given, offsets)
    codes = write_spans(spans, offsets, scheme).codes_in(numbers)
    if not unlabelled.any():
        return KnownTags.exactly(codes, len(tags))
    starts, ends = np.zeros((2, len(codes)), bool)
    starts[spans.starts], ends[spans.ends - 1] = True, True
    open_before, open_after = np.roll(unlabelled, 1), np.roll(unlabelled, -1)
    open_before[offsets[offsets < len(codes)]] = open_after[offsets[1:] - 1] = False
    places = np.array([_places(tag[0], file_scheme) for tag in given.values])[given.codes]
    places &= np.where(open_before, _ANYWHERE, np.where(starts, _STARTING, ~_STARTING))
    places &= np.where(open_after, _ANYWHERE, np.where(ends, _ENDING, ~_ENDING))
    vague = np.flatnonzero((open_before | open_after) & (places > 0) & (codes > 0))
    kinds, rows = np.unique(np.column_stack((given.codes, places))[vague], axis=0, return_inverse=True)
    choices = np.zeros((len(kinds) + 1, len(tags)), bool)
    choices[0] = True
    for row, (code, allowed) in enumerate(kinds.tolist(), start=1):
        prefixes = [prefix for bit, prefix in enumerate(SCHEMES[scheme]) if allowed >> bit & 1]
        choices[row, [numbers[prefix + given.values[code][1:]] for prefix in prefixes]] = True
    codes[vague], codes[unlabelled] = -2 - rows.ravel(), -1
    return KnownTags(codes, choices)


def _places(prefix: str, scheme: str) -> int:
    """Where in a span a prefix may stand. In IOB1 and IOE1, an `I` may stand anywhere."""
    if prefix == "I" and scheme in ("iob1", "ioe1"):
        return _ANYWHERE
    return sum(1 << place for place, own in enumerate(SCHEMES[scheme]) if own == prefix)
