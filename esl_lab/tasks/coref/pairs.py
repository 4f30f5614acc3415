"""The basic features of a mention and an antecedent, as comparisons of keys, and the candidate arcs."""

from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of
from esl_lab.decoders.antecedents import ROOT
from esl_lab.features.rows import BasicFeature
from esl_lab.tasks.coref.keys import mention_keys
from esl_lab.tasks.coref.problem import (
    DISTANCE,
    EQUAL,
    LATEST,
    OVERLAP,
    SIZE,
    TOTAL,
    UNION,
    FirstKeys,
    Graph,
    PairColumns,
    sieve,
)
from esl_lab.tasks.documents.profiles import PRONOUN, Profiles, first_known
from esl_lab.tasks.documents.tables import DISTANCES, bin_names, binned
from esl_lab.tasks.documents.text import running

# Each feature's way of comparing, the mention's key and the antecedent's.
COMPARISONS = {
    **{
        f"same_{key}": (EQUAL, key, key)
        for key in [
            "string",
            "core",
            "up_to_head",
            "head",
            "first_name",
            "prefix",
            "gender",
            "number",
            "person",
            "animacy",
            "entity_type",
            "speaker",
            "turn",
            "voice",
            "governor",
            "governor_word",
            "role",
            "head_token",
            "first_word",
            "possessor",
        ]
    },
    "head_is_first_name": (EQUAL, "head", "first_name"),
    "first_name_is_head": (EQUAL, "first_name", "head"),
    "abbreviates": (EQUAL, "letters", "initials"),
    "spells_out": (EQUAL, "initials", "letters"),
    "depends_on": (EQUAL, "governor", "head_token"),
    "governs": (EQUAL, "head_token", "governor"),
    "is_subject": (EQUAL, "subject", "head_token"),
    "addresses": (EQUAL, "addressee", "speaker"),
    "was_addressed": (EQUAL, "speaker", "addressee"),
    "quoted_from": (EQUAL, "turn", "speaks_turn"),
    "speaks_quote": (EQUAL, "speaks_turn", "turn"),
    **{f"shared_{key}": (OVERLAP, key, key) for key in ("words", "modifiers", "names", "numerals")},
    "head_in_antecedent": (OVERLAP, "head_word", "words"),
    "antecedent_head_in": (OVERLAP, "words", "head_word"),
    "speaker_is_named": (OVERLAP, "speaker_words", "head_word"),
    "names_speaker": (OVERLAP, "head_word", "speaker_words"),
    **{f"{key}s_apart": (DISTANCE, key, key) for key in ("sentence", "mention", "name")},
    "turns_apart": (DISTANCE, "turn_number", "turn_number"),
    "tokens_apart": (DISTANCE, "start", "end"),
}
# The same against the antecedent's entity: all the mentions that have been linked to it so far.
ENTITY_COMPARISONS = {
    **{
        f"entity.same_{key}": (EQUAL, key, f"entity.{key}")
        for key in ("gender", "number", "animacy", "voice")
    },
    "entity.same_head": (EQUAL, "noun_head", "entity.noun_head"),
    "entity.same_name": (EQUAL, "name_head", "entity.name_head"),
    "entity.same_pronoun": (EQUAL, "third_person", "entity.third_person"),
    "entity.shared_words": (OVERLAP, "words", "entity.words"),
    "entity.speaker_is_named": (OVERLAP, "speaker_words", "entity.words"),
    "entity.sentences_apart": (DISTANCE, "sentence", "entity.sentence"),
    "entity.mentions_apart": (DISTANCE, "mention", "entity.mention"),
    "entity.size": (SIZE, "one", "entity.one"),
    "entity.names": (SIZE, "one", "entity.is_name"),
}
_INHERITED = {"words": UNION, "one": TOTAL, "is_name": TOTAL}
_VALUES = {
    EQUAL: ["unknown", "no", "yes"],
    OVERLAP: ["unknown", "none", "some", "all of its own", "all of the antecedent's", "all"],
    DISTANCE: bin_names(DISTANCES),
    SIZE: bin_names(DISTANCES),
}
_DERIVED = PairColumns(
    agrees=BasicFeature("agrees", ["no", "yes"]),
    nested=BasicFeature("nested", ["no", "yes", "same start"]),
    nearer_agreeing=BasicFeature("nearer_agreeing", bin_names(DISTANCES)),
    nearer_same_head=BasicFeature("nearer_same_head", bin_names(DISTANCES)),
)


def _comparisons(with_entities: bool) -> dict[str, tuple[int, str, str]]:
    return COMPARISONS | (ENTITY_COMPARISONS if with_entities else {})


def pair_features(with_entities: bool) -> list[BasicFeature]:
    compared = [BasicFeature(name, _VALUES[how]) for name, (how, _, _) in _comparisons(with_entities).items()]
    return [*compared, *_DERIVED]


def _previous(strings: Ints, documents: Ints) -> Ints:
    """For each entry of (mentions, strings), the flat place of the last equal one in its document."""
    flat = strings.ravel()
    places = np.flatnonzero(flat)
    keys = flat[places] + documents[places // strings.shape[1]]
    order = np.argsort(keys, kind="stable")
    repeats = np.diff(keys[order]) == 0
    previous = np.full(len(flat), -1)
    previous[places[order[1:][repeats]]] = places[order[:-1][repeats]]
    return previous.reshape(strings.shape)


@dataclass(frozen=True, eq=False)
class Arcs:
    """All that a `Graph` needs but the coded features of single mentions."""

    keys: Ints
    comparisons: Ints
    inherited: Ints
    offsets: Ints
    antecedents: Ints
    first_guess: Ints
    """Each mention's parent by a rule: the last mention with the same words."""

    @classmethod
    def of(
        cls, mentions: Profiles, with_entities: bool, window: int, n_agreeing: int, n_matching: int
    ) -> "Arcs":
        own, compared = mention_keys(mentions), list(_comparisons(with_entities).values())
        own = {name: own[name] for name in FirstKeys._fields} | own
        of_entities = list(dict.fromkeys(theirs for _, _, theirs in compared if theirs not in own))
        place = [*own, *of_entities].index
        keys = np.zeros((len(mentions), len(own) + len(of_entities)), np.int64)
        for number, column in enumerate(own.values()):
            keys[:, number] = column
        sources = [name.partition(".")[2] for name in of_entities]
        inherited = [(_INHERITED.get(name, LATEST), place(name), place(f"entity.{name}")) for name in sources]

        def unless(key: str, other: str) -> Ints:
            return own[key] * (own[key] != own[other])

        # Each kind of string is shifted apart from the others, but for those that should meet.
        strings = [
            (own["core"] + (1 << 20)) * (own["core"] != 0),
            own["noun_head"],
            unless("first_name", "head"),
            first_known(own["letters"], own["initials"]),
            (own["voice"] + (2 << 20)) * (own["voice"] != 0),
        ]
        previous = _previous(np.column_stack(strings), mentions.documents)
        firsts = np.searchsorted(mentions.documents, mentions.documents)
        offsets, antecedents = sieve(
            keys, firsts, mentions.kinds == PRONOUN, previous, window, n_agreeing, n_matching
        )
        return cls(
            keys,
            np.array(
                [(how, place(mine), place(theirs), theirs not in own) for how, mine, theirs in compared],
                np.uint32,
            ),
            np.array(inherited, np.uint32).reshape(-1, 3),
            offsets,
            antecedents,
            np.where(previous[:, 0] < 0, ROOT, previous[:, 0] // len(strings)),
        )

    def graph(self, attributes: Ints) -> Graph:
        bins = binned(np.arange(DISTANCES[-1] + 1)).codes
        return Graph(
            attributes,
            self.keys.copy(),
            self.comparisons,
            self.inherited,
            bins,
            self.offsets,
            self.antecedents,
            self.antecedents.copy(),
            *np.zeros((2, len(attributes)), np.int64),
        )

    def within(self, entities: Ints) -> Flags:
        """Whether each arc joins two mentions of one entity. -1 is no entity."""
        own = entities[owners_of(self.offsets)]
        return (own == entities[self.antecedents]) & (own >= 0)

    def is_closest(self, is_right: Flags) -> Flags:
        """Whether each arc leads to its mention's nearest right antecedent."""
        counts = running(is_right)
        return is_right & (counts[:-1] == counts[self.offsets[owners_of(self.offsets)]])

    def closest(self, is_right: Flags) -> Ints:
        """Each mention's nearest right antecedent, or `ROOT`."""
        parents, chosen = np.full(len(self.keys), ROOT), self.is_closest(is_right)
        parents[owners_of(self.offsets)[chosen]] = self.antecedents[chosen]
        return parents
