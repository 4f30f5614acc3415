"""How people spell span tags: `B_PER`, `PER-B`, `b-per`, a bare `PER`, or `0` for `O`."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from esl_lab.corpus.table import Column

OUTSIDE = "O"
_OUTSIDE_MARKS = (OUTSIDE, "o", "0", "-")
_PLACES = "BIESLUM"
_SEPARATORS = "-_:./ "
_PLACE_FIRST = re.compile(rf"([{_PLACES}])([{_SEPARATORS}]).+", re.IGNORECASE)
_PLACE_LAST = re.compile(rf".+([{_SEPARATORS}])([{_PLACES}])", re.IGNORECASE)
_SPAN_TAG = re.compile(r"[Oo0]|[BIESLUMbieslum][-_].+|.+[-_][BIESLU]")
_SECOND_TAG = re.compile(r"[,;|+/& ] ?[BIESLUbi][-_].|[,;|] ?O$|^O[,;|+]|[-_][BIESLU][,;|+/&].")
_BARE_TYPE = re.compile(r"[^\W\d_].*")
# Chunks have about a dozen types, and the tag sets that have an `O` for pronouns have twice as many.
_MOST_TYPES_WITH_FEW_OUTSIDE = 15


@dataclass(frozen=True)
class Spelling:
    """How a file spells the tags that are standardly `O` and `B-PER`, where `B` is the token's place."""

    outside: str = OUTSIDE
    separator: str = "-"
    place_last: bool = False
    lower_case: bool = False
    """Whether the places are in lower case. Types always stay as they are."""
    bare: bool = False
    """Whether a tag is its type alone, so that neighbours of one type make one span."""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        place = f"(?P<place>[{_PLACES.lower() if self.lower_case else _PLACES}])"
        separator = re.escape(self.separator)
        if self.place_last:
            return re.compile(f"(?:(?P<type>.+){separator})?{place}")
        return re.compile(f"{place}(?:{separator}(?P<type>.+))?")

    def standard(self, tag: str) -> str | None:
        """A tag of this spelling as `O` or such as `B-PER`, or `None` if it is no such tag."""
        if tag in _OUTSIDE_MARKS:
            return OUTSIDE
        if holds_two_tags(tag):
            return None
        if self.bare:
            return f"I-{tag}" if _BARE_TYPE.fullmatch(tag) else None
        found = self._pattern.fullmatch(tag)
        if not found:
            return None
        return f"{found['place'].upper()}-{found['type']}" if found["type"] else found["place"].upper()

    def spell(self, tag: str) -> str:
        """A standard tag in this spelling."""
        if tag == OUTSIDE:
            return self.outside
        place, kind = tag[0].lower() if self.lower_case else tag[0], tag[2:]
        if self.bare or not kind:
            return kind or place
        return self.separator.join((kind, place) if self.place_last else (place, kind))

    def spelt(self, tags: Column) -> Column:
        """A column of standard tags in this spelling."""
        return tags if self == STANDARD else tags.with_values([self.spell(tag) for tag in tags.values])


STANDARD = Spelling()


def is_span_tag(text: str) -> bool:
    """Whether a string looks like a span tag by itself, whatever the rest of its column holds."""
    return bool(_SPAN_TAG.fullmatch(text))


def holds_two_tags(text: str) -> bool:
    """Whether a cell lists several span tags, as `B-LOC,B-ORG` does."""
    return bool(_SECOND_TAG.search(text))


def recognise_spelling(tags: Column, expected: Spelling = STANDARD) -> Spelling:
    """The spelling that fits most of the tags. A few tags may say too little, and then `expected` decides."""
    counts = +Counter(dict(zip(tags.values, np.bincount(tags.codes).tolist(), strict=False)))
    n_outside = sum(counts[mark] for mark in _OUTSIDE_MARKS[:3])
    outside = max((expected.outside, *_OUTSIDE_MARKS), key=counts.__getitem__)
    inside = {tag: count for tag, count in counts.items() if tag not in _OUTSIDE_MARKS}

    candidates = [STANDARD if expected.bare else expected, STANDARD, Spelling(lower_case=True)]
    for tag in inside:
        if found := _PLACE_FIRST.fullmatch(tag):
            candidates.append(Spelling(separator=found[2], lower_case=found[1].islower()))
        if found := _PLACE_LAST.fullmatch(tag):
            candidates.append(Spelling(separator=found[1], place_last=True, lower_case=found[2].islower()))
    fits = {
        spelling: sum(count for tag, count in inside.items() if spelling.standard(tag))
        for spelling in dict.fromkeys(candidates)
    }
    best = max(fits, key=fits.__getitem__)
    has_places = 2 * fits[best] > sum(inside.values()) or any(re.match("[BI][-_]", tag) for tag in inside)
    if not has_places:
        is_commonest = n_outside >= max(inside.values(), default=0)
        has_few_types = counts[OUTSIDE] > 0 and len(inside) <= _MOST_TYPES_WITH_FEW_OUTSIDE
        if expected.bare or (inside and (is_commonest or has_few_types)):
            best = Spelling(bare=True)
    return replace(best, outside=outside)


def looks_like_span_tags(tags: Column) -> bool:
    """Whether most of a column is span tags, so that one bad tag does not change the answer."""
    spelling = recognise_spelling(tags)
    counts = np.bincount(tags.codes, minlength=len(tags.values))
    standard = ["B-" if holds_two_tags(tag) else spelling.standard(tag) for tag in tags.values]

    def share(pattern: str) -> float:
        fits = [tag is not None and bool(re.fullmatch(pattern, tag)) for tag in standard]
        return float(counts[fits].sum() / max(len(tags.codes), 1))

    if spelling.bare:
        # Without places, only the many tokens outside all spans tell entities from parts of speech.
        return share(".+") > 0.9 and share(OUTSIDE) >= 0.4
    return share(".+") > 0.9 and share(r"[BI].*|[ESLUM]-.+") > 0
