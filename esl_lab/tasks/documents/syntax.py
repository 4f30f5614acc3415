"""What a dependency tree says about a mention: its dependents, its governor and its clause."""

import numpy as np

from esl_lab.arrays import Ints
from esl_lab.corpus.table import Column
from esl_lab.tasks.documents.profiles import Profiles
from esl_lab.tasks.documents.tables import COUNTS, Table, binned, picked
from esl_lab.tasks.documents.text import Text

_MOST_LEVELS = 6


def _first_dependents(text: Text, *relations: str) -> Ints:
    """Each token's first dependent with one of these relations, or -1. The last entry serves the token -1."""
    found, tokens = np.full(text.n_tokens + 1, -1), np.flatnonzero(text.has_relation(*relations))[::-1]
    found[text.dependencies[0][tokens]] = tokens
    found[-1] = -1
    return found


def subjects_above(mentions: Profiles) -> Ints:
    """The nearest subject of a clause around each mention, other than itself; -1 for none."""
    text, found, node = mentions.text, np.full(len(mentions), -1), mentions.heads
    if text.is_parsed:
        heads, subjects = np.append(text.dependencies[0], -1), _first_dependents(text, "nsubj")
        for _ in range(_MOST_LEVELS):
            found = np.where((found < 0) & (subjects[node] != mentions.heads), subjects[node], found)
            node = heads[node]
    return found


def syntax_table(mentions: Profiles) -> Table:
    """The relations on either side of a span's edges tell the phrases of one head apart."""
    text, own = mentions.text, mentions.heads
    (heads, depths, _, _), relations = text.dependencies, text.columns["deprel"]
    dependents = np.flatnonzero((heads >= 0) & ~text.is_punctuation)
    dependents = np.append(dependents[np.argsort(heads[dependents], kind="stable")], -1)
    places = heads[dependents[:-1]] * text.n_tokens + dependents[:-1]

    def at(column: Column, tokens: Ints) -> Column:
        return picked(column, tokens, tokens >= 0)

    def around(tokens: Ints) -> Ints:
        """The head's last dependent before each of these tokens, and its first from there on."""
        following = np.searchsorted(places, own * text.n_tokens + tokens)
        found = dependents[np.array([following - 1, following])]
        return np.where(heads[found] == own, found, -1)

    before, modifier, (last, after) = around(mentions.starts)[0], around(own)[0], around(mentions.ends)
    return {
        "dependent_before": at(relations, before),
        "modifier": picked(relations, modifier, modifier >= mentions.starts),
        "last_dependent": picked(relations, last, last > own),
        "dependent_after": at(relations, after),
        "preposition": at(text.lower, _first_dependents(text, "case")[own]),
        "subject": at(text.classes, _first_dependents(text, "nsubj", "expl")[own]),
        "governor_tag": at(text.tags, mentions.governors),
        "tree_depth": binned(depths[own], COUNTS),
    }
