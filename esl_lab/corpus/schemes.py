"""Flat typed spans, and the tag schemes that spell them."""

from dataclasses import dataclass

import numpy as np

from esl_lab.advice import option
from esl_lab.arrays import Flags, Floats, Ints, positions_in
from esl_lab.corpus.spelling import (
    OUTSIDE,
    STANDARD,
    Spelling,
    holds_two_tags,
    is_span_tag,
    recognise_spelling,
)
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

# Each scheme's prefixes for a span's first, inner, last and only token.
SCHEMES = {
    "iob2": "BIIB",
    "bioes": "BIES",
    "bilou": "BILU",
    "bmes": "BMES",
    "ioe2": "IIEE",
    "iob1": "BIIB",
    "ioe1": "IIEE",
}
_OPENING, _CLOSING = "BSU", "ELSU"


@dataclass(frozen=True, eq=False)
class Spans:
    """Parallel arrays: each span's first token, the token after its last, and its type."""

    starts: Ints
    ends: Ints
    types: Column

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Ints) -> "Spans":
        return Spans(self.starts[chosen], self.ends[chosen], self.types.take(chosen))


def checked_tags(corpus: Corpus, name: str, expected: Spelling = STANDARD) -> Column:
    """A column that must hold span tags in any one spelling, as standard ones such as `B-NP` and `O`."""
    column = corpus[name]
    spelling = recognise_spelling(column, expected)
    standard = [spelling.standard(tag) or "" for tag in column.values]
    is_bad = np.array([not tag for tag in standard], bool)[column.codes]
    if is_bad.any():
        token = int(is_bad.argmax())
        tag = column.values[column.codes[token]]
        raise EslError(f"{corpus.locate(token)}: {tag!r} {_fault_of(tag, spelling, float(is_bad.mean()))}")
    return column if standard == column.values else column.with_values(standard)


def _fault_of(tag: str, spelling: Spelling, share_bad: float) -> str:
    """Why a tag is no span tag of its column, and what mends that."""
    if holds_two_tags(tag):
        return (
            "gives one token two tags, but the chunk task's spans cannot nest or overlap. Keep one tag, or "
            f"give each layer a column and train a model for each, as with {option('target', 2)}."
        )
    if not tag:
        return f"is no tag: the cell is empty. A token outside all spans needs {spelling.outside}."
    if tag.isdecimal():
        return "is a number, and span tags need their names, such as B-NP, I-NP or O."
    fault = "is not a span tag such as {}, {} or {}.".format(*map(spelling.spell, ("B-NP", "I-NP", OUTSIDE)))
    if tag == "_":
        return f"{fault} Write O outside all spans, or set unlabelled=_ if it means that a tag is not known."
    if is_span_tag(tag):
        return f"{fault} A file must spell all its tags in one way."
    return (
        f"{fault} For one label per token, such as POS tags, use the pos task." if share_bad > 0.5 else fault
    )


def read_spans(tags: Column, offsets: Ints) -> Spans:
    """The spans in any scheme, read as conlleval reads them: an `I` that continues nothing starts a span."""
    types = tags.with_values([tag[2:] for tag in tags.values])
    inside, opens, closes = (
        np.array([test(tag[0]) for tag in tags.values], bool)[tags.codes]
        for test in (OUTSIDE.__ne__, _OPENING.__contains__, _CLOSING.__contains__)
    )
    joined = np.zeros(len(inside) + 1, bool)
    joined[1:-1] = inside[:-1] & inside[1:] & ~closes[:-1] & ~opens[1:] & (np.diff(types.codes) == 0)
    joined[offsets] = False
    starts = np.flatnonzero(inside & ~joined[:-1])
    return Spans(starts, np.flatnonzero(inside & ~joined[1:]) + 1, types.take(starts))


def write_spans(spans: Spans, offsets: Ints, scheme: str) -> Column:
    """Tags for spans that are in order and do not overlap."""
    first, inner, last, only = range(4)
    places = np.full(offsets[-1], inner)
    places[spans.starts] = first
    places[spans.ends - 1] = np.where(spans.ends - spans.starts == 1, only, last)
    if scheme in ("iob1", "ioe1"):
        # These mark a boundary only between two spans of one type.
        touches = np.zeros(len(spans) + 1, bool)
        touches[1:-1] = (spans.ends[:-1] == spans.starts[1:]) & (np.diff(spans.types.codes) == 0)
        touches[:-1] &= ~np.isin(spans.starts, offsets)
        places[spans.starts[~touches[:-1]] if scheme == "iob1" else spans.ends[~touches[1:]] - 1] = inner
    covered = positions_in(spans.starts, spans.ends)
    codes = np.zeros(len(places), np.int32)
    codes[covered] = 1 + 4 * np.repeat(spans.types.codes, spans.ends - spans.starts) + places[covered]
    names = [
        f"{prefix}-{kind}" if kind else prefix for kind in spans.types.values for prefix in SCHEMES[scheme]
    ]
    return Column(codes, []).with_values([OUTSIDE, *names])


def tag_for_tag(tags: list[str], scheme: str, other: str) -> Column | None:
    """Each tag of `scheme` as `other` spells it in a legal sequence, if its neighbours do not matter."""
    pairs = set(zip(SCHEMES[scheme], SCHEMES[other], strict=True))
    prefixes = dict(pairs)
    if len(prefixes) < len(pairs) or {scheme, other} & {"iob1", "ioe1"}:
        return None
    return Column.from_strings([prefixes.get(tag[0], OUTSIDE) + tag[1:] for tag in tags])


def recognise_scheme(tags: Column, offsets: Ints, telling: Flags | bool = True) -> str:
    """The scheme that spells the tags' spans most nearly as they stand, at the `telling` tokens."""
    used = {tag[0] for tag in tags.values} - {OUTSIDE}
    fitting = [scheme for scheme, prefixes in SCHEMES.items() if used <= set(prefixes)] or list(SCHEMES)
    spans = read_spans(tags, offsets)
    best, most_agreement = fitting[0], -1
    for scheme in fitting:
        agreement = int((write_spans(spans, offsets, scheme).equals(tags) | np.logical_not(telling)).sum())
        if agreement > most_agreement:
            best, most_agreement = scheme, agreement
        if agreement == offsets[-1]:
            break
    return best


def well_formed(spans: Spans, tags: Column, offsets: Ints, scheme: str) -> Spans:
    """Those of the tags' spans that are spelt just as the scheme spells them."""
    misspelt = np.concatenate(([0], np.cumsum(~write_spans(spans, offsets, scheme).equals(tags))))
    return spans.take(np.flatnonzero(misspelt[spans.ends] == misspelt[spans.starts]))


def span_repairs(corpus: Corpus, tags: Column, scheme: str) -> list[str]:
    """A note of the spans that `read_spans` takes although the scheme would spell them otherwise."""
    spans = read_spans(tags, corpus.offsets)
    meant = write_spans(spans, corpus.offsets, scheme)
    odd = np.flatnonzero(~meant.equals(tags))
    if len(odd) == 0:
        return []
    found, read = (column.values[column.codes[odd[0]]] for column in (tags, meant))
    n_repaired = len(np.unique(np.searchsorted(spans.starts, odd, "right")))
    return [
        f"{corpus.locate(odd[0])}: {found} is read as {read}, as conlleval reads it "
        f"({n_repaired:,} ill-formed {scheme.upper()} span{'s' * (n_repaired > 1)} repaired)"
    ]


def all_tags(types: list[str], scheme: str) -> list[str]:
    """Every tag that the scheme can give these types."""
    prefixes = dict.fromkeys(SCHEMES[scheme])
    return [OUTSIDE, *(f"{prefix}-{kind}" if kind else prefix for kind in types for prefix in prefixes)]


def legal_pairs(tags: list[str], scheme: str) -> Flags:
    """[previous, next] for IOB2, IOE2 or BIOES tags, with the sentence's boundary last."""
    prefixes = np.array([tag[0] for tag in tags] + [OUTSIDE])
    types = Column.from_strings([tag[2:] for tag in tags] + [""]).codes
    first, inner, last, only = list(SCHEMES[scheme])
    may_end, may_start = np.isin(prefixes, [OUTSIDE, last, only]), np.isin(prefixes, [OUTSIDE, first, only])
    goes_on, continues = np.isin(prefixes, [first, inner]), np.isin(prefixes, [inner, last])
    return np.outer(may_end, may_start) | (np.outer(goes_on, continues) & (types[:, None] == types))


def tags_of_same_type(tags: list[str], scheme: str) -> tuple[Ints, Floats]:
    """For each of `all_tags`, its type's tags, and in how many of a token's two boundaries each differs.

    `O` has only itself, and fills its row with infinite differences.
    """
    first, _, last, only = list(SCHEMES[scheme])
    prefixes = list(dict.fromkeys(SCHEMES[scheme]))
    # IOB2's B does not say whether the span also ends, nor IOE2's E whether it starts.
    marks = np.array(
        [(p in (first, only) and first != "I", p in (last, only) and last != "I") for p in prefixes]
    )
    n_types = (len(tags) - 1) // len(prefixes)
    kin = 1 + np.arange(len(tags) - 1).reshape(n_types, len(prefixes)).repeat(len(prefixes), axis=0)
    differences = np.tile((marks[:, None] != marks).sum(axis=2), (n_types, 1))
    alone = np.where(np.arange(len(prefixes)), np.inf, 0)
    return np.vstack((np.zeros(len(prefixes), np.int64), kin)), np.vstack((alone, differences))
