"""Candidate authors for each candidate quotation, and the basic features of the two together."""

from collections.abc import Callable

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.mentions import Mentions
from esl_lab.corpus.quotations import NOBODY
from esl_lab.tasks.documents.filters import Found
from esl_lab.tasks.documents.mention_features import mention_table
from esl_lab.tasks.documents.profiles import PRONOUN, Profiles
from esl_lab.tasks.documents.tables import COUNTS, Table, binned, named, picked, rows_at, yes_no
from esl_lab.tasks.documents.text import Text, running
from esl_lab.tasks.quote.problem import nearest_distinct
from esl_lab.tasks.quote.spans import describe_quotes

BEFORE, AFTER, INSIDE, NO_AUTHOR = range(4)
_QUOTE_FEATURES = (
    *("marks", "nested", "length", "from_sentence_start", "to_sentence_end", "since_speech", "until_speech"),
    *("start.class[-1]", "start.word[0]", "end.class[-1]", "end.class[0]", "end.class[1]", "end.class[2]"),
)
_AUTHOR_FEATURES = (
    *("kind", "form", "head", "before", "after", "head_tag", "tag_before", "tag_after", "length", "animacy"),
    *("number", "quoted", "speaks", "place", "depth"),
)
_N_INSIDE = 2
_BESIDE, _NEARBY = 5, 300


class Pairs:
    """Each span with each of its candidate authors, sorted by the span's end and then by distance."""

    def __init__(
        self,
        text: Text,
        quotes: Found,
        mentions: Found,
        entities: Ints,
        reach: tuple[int, int],
        allows_nobody: bool,
    ) -> None:
        self.text, self.quotes, self.mentions, self.entities = text, quotes, mentions, entities
        self.profiles = Profiles(text, mentions.spans)
        spans, starts = quotes.spans, mentions.spans.starts
        documents = text.documents[spans.starts]
        first, last = (np.searchsorted(starts, text.bounds[documents + step]) for step in (0, 1))
        opening, closing = np.searchsorted(starts, spans.starts), np.searchsorted(starts, spans.ends)
        # Of one entity, the nearest mention in narration and the nearest in speech are both candidates.
        keys = 2 * entities + text.is_quoted[starts]
        self.is_self = (self.profiles.persons == 1) & (self.profiles.numbers != 2)
        blocks = [
            nearest_distinct(opening - 1, first - 1, -1, keys, reach[0]),
            nearest_distinct(closing, last, 1, keys, reach[1]),
            nearest_distinct(opening, closing, 1, np.where(self.is_self, keys, -1), _N_INSIDE),
            np.full((len(spans), int(allows_nobody)), len(starts)),
        ]
        by_end = np.lexsort((spans.starts, spans.ends))
        table = np.hstack(blocks)[by_end]
        rows, columns = np.nonzero(table >= 0)
        widths = [block.shape[1] for block in blocks]
        self.quote, self.side = by_end[rows], np.repeat(np.arange(len(blocks)), widths)[columns]
        self.rank = np.concatenate([np.arange(width) for width in widths])[columns]
        self.author = np.where(self.side == NO_AUTHOR, NOBODY, table[rows, columns])
        self.starts, self.ends = spans.starts[self.quote], spans.ends[self.quote]
        self.author_starts = np.where(self.side == NO_AUTHOR, self.starts, np.append(starts, 0)[self.author])
        self.author_ends = np.where(
            self.side == NO_AUTHOR, self.starts, np.append(mentions.spans.ends, 0)[self.author]
        )
        self.gap_starts = np.where(self.side == AFTER, self.ends, np.minimum(self.author_ends, self.starts))
        self.gap_ends = np.where(self.side == AFTER, self.author_starts, self.starts)

    def __len__(self) -> int:
        return len(self.quote)

    def _between(self, flags: Flags) -> Ints:
        sums = running(flags)
        return sums[self.gap_ends] - sums[self.gap_starts]

    def table(self, has_coreference: bool) -> Table:
        text, profiles, has_author = self.text, self.profiles, self.author != NOBODY
        own, theirs = describe_quotes(text, self.quotes.spans), mention_table(profiles)
        own = {name: own[name] for name in _QUOTE_FEATURES} | {"grade": self.quotes.grades}
        theirs = {name: theirs[name] for name in _AUTHOR_FEATURES} | {"grade": self.mentions.grades}
        is_narrated = ~text.is_quoted[profiles.starts]

        def starting(spans: Ints) -> Flags:
            return np.bincount(spans, minlength=text.n_tokens) > 0

        has_gap = self.gap_starts < self.gap_ends
        edges = np.where(self.side == AFTER, self.ends - 1, self.starts)
        return {
            **rows_at(own, self.quote, "quote."),
            **rows_at(theirs, self.author, "author.", has_author),
            "side": named(self.side, "before", "after", "inside", "no author"),
            "rank": binned(self.rank),
            "tokens_between": binned(self.gap_ends - self.gap_starts),
            "sentences_apart": binned(
                abs(text.sentences[self.author_starts] - text.sentences[edges]), COUNTS
            ),
            "speech_between": binned(self._between(text.is_listed("speech") & ~text.is_quoted), COUNTS),
            "verbs_between": binned(self._between(text.has_tag("verb")), COUNTS),
            "punctuation_between": binned(self._between(text.is_punctuation), COUNTS),
            "quotes_between": binned(self._between(starting(self._certain().starts)), (1, 2, 3, 4, 5)),
            "mentions_between": binned(self._between(starting(profiles.starts[is_narrated])), COUNTS),
            "speakers_between": binned(
                self._between(starting(profiles.starts[is_narrated & (profiles.speaks > 0)])), COUNTS
            ),
            "first_between": picked(text.classes, self.gap_starts, has_gap),
            "last_between": picked(text.classes, self.gap_ends - 1, has_gap),
        } | (self._entity_table() if has_coreference else {})

    def _certain(self) -> Mentions:
        """The likely quotations that are inside no other."""
        return self.quotes.spans.take(self.quotes.is_certain).outermost()

    def _entity_table(self) -> Table:
        """How the author's entity appears in and around this quotation and its neighbours."""
        text, profiles, certain = self.text, self.profiles, self._certain()
        entities, is_quoted = np.append(self.entities, -1)[self.author], text.is_quoted[profiles.starts]
        documents = text.documents[self.starts]
        lowest, highest = text.bounds[documents], text.bounds[documents + 1]

        def counter(flags: Flags) -> Callable[[Ints, Ints], Ints]:
            """Counts the entity's flagged mentions that start in a stretch of the document."""
            keys = np.sort((self.entities[flags] << 32) + profiles.starts[flags])

            def count(starts: Ints, ends: Ints) -> Ints:
                low, high = (
                    np.searchsorted(keys, (entities << 32) + np.clip(at, lowest, highest))
                    for at in (starts, ends)
                )
                return np.maximum(high - low, 0)

            return count

        as_self, as_you = counter(self.is_self & is_quoted), counter(profiles.persons == 2)
        as_third, narrated = counter((profiles.persons == 3) & is_quoted), counter(~is_quoted)
        says = counter(~is_quoted & (profiles.speaks > 0))
        is_set_off = np.append(text.is_punctuation, True)
        called = counter(
            is_quoted
            & (profiles.kinds != PRONOUN)
            & is_set_off[profiles.ends]
            & is_set_off[profiles.starts - 1]
        )

        def role(starts: Ints, ends: Ints) -> Ints:
            opening = text.sentence_starts[np.clip(starts, 0, text.n_tokens - 1)]
            is_tagged = (says(ends, ends + _BESIDE) > 0) | (
                says(np.maximum(opening, starts - 2 * _BESIDE), starts) > 0
            )
            tests = [
                as_self(starts, ends) > 0,
                as_you(starts, ends) + called(starts, ends) > 0,
                is_tagged,
                as_third(starts, ends) > 0,
            ]
            return np.select(tests, [1, 2, 3, 4], 0)

        roles = (
            "absent",
            "speaks of itself",
            "addressed",
            "beside a speech verb",
            "spoken of",
            "no such quotation",
        )
        table = {"entity.role[0]": named(role(self.starts, self.ends), *roles)}
        before, after = (
            np.searchsorted(certain.ends, self.starts, "right"),
            np.searchsorted(certain.starts, self.ends),
        )
        starts, ends = np.append(certain.starts, -1), np.append(certain.ends, -1)
        for offset in (-3, -2, -1, 1, 2, 3):
            other = np.clip(before + offset if offset < 0 else after + offset - 1, -1, len(certain))
            exists = (starts[other] >= lowest) & (starts[other] < highest)
            table[f"entity.role[{offset}]"] = named(
                np.where(exists, role(starts[other], ends[other]), 5), *roles
            )
            if abs(offset) == 1:
                gap = (ends[other], self.starts) if offset < 0 else (self.ends, starts[other])
                table[f"quote.gap[{offset}]"] = binned(
                    np.where(exists, gap[1] - gap[0], 1 << 20), (1, 4, 8, 20, 60)
                )
                table[f"entity.in_gap[{offset}]"] = binned(narrated(*gap) * exists, COUNTS)
        sentence = (text.sentence_starts[self.starts], self.starts)
        return table | {
            "entity.says_after": yes_no(says(self.ends, self.ends + _BESIDE) > 0),
            "entity.says_before": yes_no(says(*sentence) > 0),
            "entity.in_sentence": yes_no(narrated(*sentence) > 0),
            "entity.says_nearby": binned(says(self.starts - _NEARBY, self.ends + _NEARBY), COUNTS),
            "entity.speaks_nearby": binned(as_self(self.starts - _NEARBY, self.ends + _NEARBY), COUNTS),
            "entity.addressed_nearby": binned(as_you(self.starts - _NEARBY, self.ends + _NEARBY), COUNTS),
            "entity.narrated": binned(narrated(lowest, highest)),
        }

    def rule_scores(self) -> Ints:
        """The baseline: each likely quotation takes the nearest mention that is beside a speech verb."""
        is_beside = np.append(
            np.isin(self.profiles.speaks, (1, 2)) & ~self.text.is_quoted[self.profiles.starts], False
        )
        is_outside = (self.side <= AFTER) & np.append(self.mentions.is_certain, False)[self.author]
        tier = np.where(is_outside, 2 + 2 * is_beside[self.author], 1 + (self.side == NO_AUTHOR) / 2)
        return (tier + 1 / (2 + self.gap_ends - self.gap_starts)) * self.quotes.is_certain[self.quote]
