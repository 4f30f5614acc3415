"""Candidate quotations from marks, dashes and turns, and their features."""

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.mentions import Mentions
from esl_lab.tasks.documents.tables import COUNTS, Table, binned, named, picked, yes_no
from esl_lab.tasks.documents.text import Text, nearest, running

_DASHES = frozenset(("—", "–", "--", "-", "―"))
_PAUSES = frozenset(",;!?—–") | {"--"}
_COLONS = frozenset(":：")
_MOST_SENTENCES = 6
_MOST_PAUSES = 3
_LONGEST_LABEL = 6
_FAR = 1 << 20


def _up_to(starts: Ints, ends: Ints, limits: Ints, most: int) -> Ints:
    """Each start with the next few of these sorted ends, as far as its limit."""
    places = np.searchsorted(ends, starts, "right")[:, None] + np.arange(most)
    chosen = np.append(ends, np.iinfo(np.int64).max)[np.minimum(places, len(ends))]
    fits = chosen <= limits[:, None]
    return np.array([starts[np.nonzero(fits)[0]], chosen[fits]])


def propose_quotes(text: Text) -> Mentions:
    """Corpora differ on whether marks belong to a quotation, so each span comes with and without its own."""
    marked, is_closed = text.marked
    tokens = np.arange(text.n_tokens)
    document_ends, is_first = text.bounds[text.documents + 1], tokens == text.sentence_starts
    dashes = np.flatnonzero(text.is_one_of(_DASHES) & is_first)
    # `Name :` at the start of a sentence, or a speech verb and a colon anywhere.
    is_label = (tokens - text.sentence_starts <= _LONGEST_LABEL) & np.roll(text.is_capitalised, 1)
    spoken = nearest(text.is_listed("speech"))[0] >= np.maximum(text.sentence_starts, tokens - _LONGEST_LABEL)
    colons = np.flatnonzero(text.is_one_of(_COLONS) & (is_label | spoken) & (tokens + 1 < document_ends))
    turns = np.union1d(dashes, text.sentence_starts[colons])
    next_turn = np.minimum(
        np.append(turns, text.n_tokens)[np.searchsorted(turns, tokens, "right")], document_ends
    )
    pauses = np.flatnonzero(text.is_one_of(_PAUSES))

    unclosed = marked.take(~is_closed)
    found = [
        np.array([marked.starts, marked.ends]),
        np.array([marked.starts + 1, marked.ends - is_closed]),
        *(_up_to(unclosed.starts + step, text.offsets, unclosed.ends, _MOST_SENTENCES) for step in (0, 1)),
    ]
    for starts in (dashes, dashes[dashes + 1 < document_ends[dashes]] + 1, colons + 1):
        found += [
            _up_to(starts, text.offsets, next_turn[starts], _MOST_SENTENCES),
            _up_to(starts, np.union1d(pauses, pauses + 1), text.sentence_ends[starts], 2 * _MOST_PAUSES),
        ]
    starts, ends = np.concatenate([*found, *_beside_verbs(text, pauses)], axis=1)
    return Mentions.of(starts[starts < ends], ends[starts < ends])


def _beside_verbs(text: Text, pauses: Ints) -> list[Ints]:
    """The clause that a speech verb introduces, and the words that it reports after a pause."""
    verbs = np.flatnonzero(text.is_listed("speech") & ~text.is_quoted)
    last_word, next_word = nearest(~text.is_punctuation)
    links = np.append(nearest(text.is_listed("reporting"))[1], text.n_tokens)[verbs + 1]
    links = links[links < np.minimum(text.sentence_ends[verbs], verbs + _LONGEST_LABEL)]
    is_pause = np.zeros(text.n_tokens, bool)
    is_pause[pauses] = True
    paused = nearest(is_pause)[0][verbs]
    paused = paused[paused >= np.maximum(text.sentence_starts[verbs] + 1, verbs - _LONGEST_LABEL)]
    ends = np.union1d(pauses, last_word[text.offsets[1:] - 1] + 1)
    return [
        _up_to(links, ends, text.sentence_ends[links], _MOST_PAUSES),
        np.array([links, last_word[text.sentence_ends[links] - 1] + 1]),
        np.array([next_word[text.sentence_starts[paused]], last_word[paused] + 1]),
    ]


def describe_quotes(text: Text, spans: Mentions) -> Table:
    starts, ends, lasts = spans.starts, spans.ends, spans.ends - 1
    marked, is_closed = text.marked
    whole, inside, opened = (
        marked.find(starts - left, ends + right) for left, right in ((0, 0), (1, 1), (1, 0))
    )
    kinds = np.append(np.where(is_closed, 1, 2), 0)
    is_verb = text.is_listed("speech")
    before, after = nearest(is_verb)
    before, after = np.append(before, -1)[starts - 1], np.append(after, text.n_tokens)[ends]
    before = np.where(before >= text.sentence_starts[np.maximum(starts - 1, 0)], before, -1)
    has_before, has_after = (
        before >= text.bounds[text.documents[starts]],
        after < text.bounds[text.documents[starts] + 1],
    )
    has_after &= after < text.sentence_ends[np.minimum(ends, text.n_tokens - 1)]
    is_mark = np.zeros(text.n_tokens, bool)
    is_mark[marked.starts], is_mark[marked.ends[is_closed] - 1] = True, True

    def count(flags: Flags) -> Ints:
        sums = running(flags)
        return sums[ends] - sums[starts]

    table = {
        "marks": named(
            np.maximum(kinds[whole], 3 * (inside >= 0) + 4 * ((opened >= 0) & (inside < 0))),
            "none",
            "paired",
            "unclosed",
            "just outside",
            "just before",
        ),
        "nested": yes_no(
            text.is_quoted[starts - 1]
            & (text.quote_numbers[starts - 1] == text.quote_numbers[starts])
            & (starts > text.bounds[text.documents[starts]])
        ),
        "length": binned(ends - starts),
        "sentences": binned(text.sentences[lasts] - text.sentences[starts], COUNTS),
        "from_sentence_start": binned(starts - text.sentence_starts[starts], COUNTS),
        "to_sentence_end": binned(text.sentence_ends[lasts] - ends, COUNTS),
        "inner_marks": binned(count(is_mark), (1, 2, 3, 4, 5)),
        "inner_speech": binned(count(is_verb), COUNTS),
        "inner_verbs": binned(count(text.has_tag("verb")), COUNTS),
        "inner_pauses": binned(count(text.is_one_of(_PAUSES)), COUNTS),
        "since_speech": binned(np.where(has_before, starts - before, _FAR)),
        "until_speech": binned(np.where(has_after, after - lasts, _FAR)),
        "verb_before": picked(text.lower, before, has_before),
        "verb_after": picked(text.lower, after, has_after),
    }
    columns = {"word": text.lower, "class": text.classes} | ({"tag": text.tags} if text.is_tagged else {})
    for name, column in columns.items():
        for side, tokens, offsets in (("start", starts, (-2, -1, 0, 1)), ("end", lasts, (-1, 0, 1, 2))):
            table |= {f"{side}.{name}[{offset}]": text.beside(column, tokens, offset) for offset in offsets}
    return table
