"""Candidate mentions by rule, from dependencies or from constituency trees and entity tags."""

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.mentions import Mentions, flagged
from esl_lab.tasks.documents.text import Text, nearest, running

# Dependents that belong to a noun's clause or to its place in one, and not to its phrase.
_OUTSIDE = frozenset(
    [
        "case",
        "cc",
        "mark",
        "cop",
        "nsubj",
        "csubj",
        "aux",
        "punct",
        "obl",
        "advcl",
        "parataxis",
        "discourse",
        "vocative",
        "expl",
        "reparandum",
        "orphan",
        "list",
        "dislocated",
        "advmod",
        "ccomp",
        "xcomp",
        "obj",
        "iobj",
    ]
)
_INSIDE_NAMES = frozenset(("flat", "fixed", "goeswith"))
_NUMERIC_ENTITIES = frozenset(("CARDINAL", "ORDINAL", "PERCENT", "QUANTITY", "MONEY"))
_OPENING, _CLOSING, _STRAIGHT = frozenset("([“‘«"), frozenset(")]”’»"), frozenset('"')


def from_dependencies(text: Text) -> Mentions:
    """The phrase of each noun or pronoun: whole, and without conjuncts, appositions or clauses after it."""
    heads, _, subtree_starts, subtree_ends = text.dependencies
    tokens = np.arange(text.n_tokens)
    is_head = text.has_tag("noun", "name", "pronoun") | text.has_relation(
        "nsubj", "obj", "iobj", "obl", "nmod"
    )
    is_head |= text.is_one_of(text.language.pronoun_of) & ~text.has_relation("det", "mark", "case")
    is_head[heads[text.has_relation("det") & (heads >= 0)]] = True
    is_head &= ~text.has_relation(*_INSIDE_NAMES) & ~text.is_punctuation
    is_genitive = text.is_listed("genitive") & text.has_relation("case") & (heads < tokens)
    is_inside = (heads >= 0) & (~text.has_relation(*_OUTSIDE) | is_genitive)
    # A conjunct with a subject or copula of its own is another clause.
    is_clause = np.zeros(text.n_tokens + 1, bool)
    is_clause[heads[text.has_relation("nsubj", "cop", "aux")]] = True
    is_inside &= ~(text.has_relation("conj") & (is_clause[:-1] | text.has_tag("verb")))

    starts = tokens.copy()
    np.minimum.at(starts, heads[is_inside], subtree_starts[is_inside])
    found = []
    for left_out in (set(), {"conj"}, {"conj", "appos"}, {"conj", "appos", "acl"}):
        kept, ends = is_inside & ~text.has_relation(*left_out), tokens + 1
        np.maximum.at(ends, heads[kept], subtree_ends[kept])
        found.append(_trimmed(text, starts[is_head], ends[is_head], is_genitive))
    return Mentions.of(*np.concatenate(found, axis=1))


def _trimmed(text: Text, starts: Ints, ends: Ints, is_kept: Flags) -> Ints:
    """Without punctuation at either end, but for a bracket or mark whose partner is inside."""
    before, after = nearest(~text.is_punctuation | is_kept)
    starts, ends = after[starts], before[ends - 1] + 1
    opening, closing, straight = (
        np.append(text.is_one_of(marks), False) for marks in (_OPENING, _CLOSING, _STRAIGHT)
    )
    depths, n_straight = (
        running(opening.astype(int) - (closing & ~np.append(is_kept, False))),
        running(straight),
    )
    for _ in range(2):
        balance, is_odd = depths[ends] - depths[starts], (n_straight[ends] - n_straight[starts]) % 2 == 1
        grows = (((balance > 0) & closing[ends]) | (is_odd & straight[ends])) & (
            ends < text.sentence_ends[starts]
        )
        opens = ((balance < 0) & opening[starts - 1]) | (is_odd & ~grows & straight[starts - 1])
        starts, ends = starts - (opens & (starts > text.sentence_starts[starts])), ends + grows
    return np.array([starts, ends])


def from_trees(text: Text) -> Mentions:
    """Noun phrases, pronouns, and named entities other than numbers."""
    phrases = text.phrases
    is_nominal = flagged(phrases.types, lambda label: label.partition("-")[0] in ("NP", "NML"))
    pronouns = np.flatnonzero(text.has_tag("pronoun"))
    found = [(phrases.starts[is_nominal], phrases.ends[is_nominal]), (pronouns, pronouns + 1)]
    if "ner" in text.columns:
        names = text.named_entities
        is_kept = ~flagged(names.types, _NUMERIC_ENTITIES.__contains__)
        found.append((names.starts[is_kept], names.ends[is_kept]))
    return Mentions.of(*np.concatenate(found, axis=1))
