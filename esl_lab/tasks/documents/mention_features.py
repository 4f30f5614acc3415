"""The basic features of a mention alone."""

import re

import numpy as np

from esl_lab.arrays import Ints, offsets_of
from esl_lab.corpus.mentions import flagged
from esl_lab.corpus.table import Column
from esl_lab.tasks.documents.language import DETERMINERS
from esl_lab.tasks.documents.profiles import (
    ANIMACIES,
    GENDERS,
    NAME,
    NOUN,
    NUMBERS,
    Profiles,
    first_known,
    majority,
)
from esl_lab.tasks.documents.syntax import syntax_table
from esl_lab.tasks.documents.tables import COUNTS, Table, binned, named, picked, yes_no
from esl_lab.tasks.documents.text import nearest

_LENGTHS = (2, 3, 4, 5, 7, 10, 15, 25)
_COMMON = 0.03
# Among candidates with one head.
_VARIANTS = [f"{longer} longer{more}" for more in ("", ", some shorter") for longer in ("no", "one", "more")]


def _earlier_and_later(groups: Ints) -> tuple[Ints, Ints]:
    """How many of each item's group come before it, and after it."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    earlier = np.empty(len(groups), np.int64)
    earlier[order] = np.arange(len(groups)) - offsets_of(sizes)[groups[order]]
    return earlier, sizes[groups] - earlier - 1


def _forms(mentions: Profiles) -> Column:
    """A pronoun's citation form, or how a name or noun is introduced."""
    text, names = mentions.text, ["bare", *DETERMINERS, "possessor"]
    listed = [
        place * text.is_listed(name)[mentions.starts] for place, name in enumerate(DETERMINERS, start=1)
    ]
    has_article = flagged(text.lower, re.compile(text.language.article).search)[mentions.heads]
    has_possessor = mentions.sum_of(text.is_listed("genitive"), mentions.heads) > 0
    nouns = first_known(5 * has_possessor, *listed, has_article)
    codes = np.select([mentions.kinds == NOUN, mentions.kinds == NAME], [nouns, 6], 7 + mentions.pronouns)
    return named(codes, *(f"{name} noun" for name in names), "name", "pronoun", *text.language.pronouns)


def _pronouns_after(mentions: Profiles) -> Column:
    """The third-person pronoun that most often comes soon after this head in the document."""
    is_third = (mentions.pronouns > 0) & (mentions.persons == 3)
    following = np.minimum(nearest(is_third)[1], len(mentions) - 1)
    sentences = mentions.text.sentences[mentions.starts]
    is_soon = (following - np.arange(len(mentions)) <= 4) & (sentences[following] - sentences <= 1)
    votes = mentions.pronouns[following] * (
        is_third[following] & is_soon & (mentions.documents[following] == mentions.documents)
    )
    pronouns = mentions.text.language.pronouns
    return named(majority(mentions.head_groups, votes, len(pronouns) + 1), "none", *pronouns)


def _registers(mentions: Profiles) -> Column:
    """A stand-in for genre: whether `I` and `you` are common in the document."""
    sizes = np.maximum(np.bincount(mentions.documents), 1)
    first, second = (
        np.bincount(mentions.documents, mentions.persons == person) / sizes > _COMMON for person in (1, 2)
    )
    return named((first + 2 * second)[mentions.documents], "impersonal", "I", "you", "I and you")


def mention_table(mentions: Profiles) -> Table:
    text, starts, lasts, heads = mentions.text, mentions.starts, mentions.ends - 1, mentions.heads
    words, tags = text.lower, text.tags
    earlier_heads, later_heads = _earlier_and_later(mentions.head_groups)
    earlier_cores, later_cores = _earlier_and_later(text.in_document(mentions.core_keys, starts))
    longer, shorter = _earlier_and_later(np.unique(heads, return_inverse=True)[1])
    order = np.arange(len(mentions))
    table = {
        "kind": named(mentions.kinds, "noun", "name", "pronoun"),
        "form": _forms(mentions),
        "head": picked(words, heads),
        "first": picked(words, starts),
        "last": picked(words, lasts),
        "before": text.near(words, starts, -1),
        "after": text.near(words, lasts, 1),
        "suffix": picked(words.with_values([word[-3:] for word in words.values]), heads),
        "head_tag": picked(tags, heads),
        "first_tag": picked(tags, starts),
        "last_tag": picked(tags, lasts),
        "tag_before": text.near(tags, starts, -1),
        "tag_after": text.near(tags, lasts, 1),
        "role": mentions.roles,
        "length": binned(mentions.ends - starts, _LENGTHS),
        "after_head": binned(lasts - mentions.last_names, COUNTS),
        "gender": named(mentions.genders, "unknown", *GENDERS[1:]),
        "number": named(mentions.numbers, "unknown", *NUMBERS[1:]),
        "animacy": named(mentions.animacies, "unknown", *ANIMACIES[1:]),
        "pronoun_after": _pronouns_after(mentions),
        "register": _registers(mentions),
        "coordinated": yes_no(mentions.is_coordinated),
        "quoted": yes_no(text.is_quoted[starts]),
        "speaks": named(mentions.speaks, "no", "before the verb", "after the verb", "near the verb"),
        "place": binned(order - np.searchsorted(starts, text.sentence_starts[starts]), COUNTS),
        "depth": binned(order - np.searchsorted(np.sort(mentions.ends), starts, "right"), COUNTS),
        "variant": named(np.minimum(longer, 2) + 3 * (shorter > 0), *_VARIANTS),
        "earlier_heads": binned(earlier_heads - longer, COUNTS),
        "later_heads": binned(later_heads - shorter, COUNTS),
        "earlier_strings": binned(earlier_cores, COUNTS),
        "later_strings": binned(later_cores, COUNTS),
    }
    if text.is_tagged:
        table["governor"] = picked(text.stems, mentions.governors, mentions.governors >= 0)
    if text.is_parsed:
        table |= syntax_table(mentions)
    if "ner" in text.columns:
        table["entity_type"] = mentions.entity_types
    return table | {f"head_{name}": picked(text.columns[name], heads) for name in text.extra_inputs}
