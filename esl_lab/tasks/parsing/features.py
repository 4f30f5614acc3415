"""The parser's basic features: what it learns about tokens, and the names of its rows' columns."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esl_lab.arrays import Ints, owners_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.rows import BasicFeature, Family, pack_sets
from esl_lab.metrics.attachment import is_punctuation
from esl_lab.tasks.dense import vector_feature
from esl_lab.tasks.lexicon import BEFORE, Lexicon
from esl_lab.tasks.parsing.columns import (
    ArcColumns,
    ArcSets,
    ArcWords,
    GrandparentColumns,
    GrandparentWords,
    GuideColumns,
    RelationColumns,
    Relatives,
    SiblingColumns,
    SiblingWords,
    WindowStart,
)
from esl_lab.tasks.parsing.guide import GUIDE_WORDS, LINKS, MOST_CROSSINGS
from esl_lab.tasks.parsing.rows import DIRECTIONS, DISTANCE_LIMITS, MOST_COUNTED, N_TAGS, Sentences
from esl_lab.tasks.windows import Window, window_layout

ARCS, SIBLINGS, GRANDPARENTS, PRUNER, RELATIONS = "arcs", "siblings", "grandparents", "pruner", "relations"

_AGREEING = 31
_FEW_TAGS = 30
# Kinds of word to count between an arc's ends, recognised in UD, Penn, Bosque and most other tag sets.
_KINDS = {
    "verbs": r"v|aux|md$",
    "nouns": r"n(?!um)|prop",
    "prepositions": r"adp|prp$|prep|in$|appr|to$",
    "conjunctions": r"c?conj|sconj|cc$|k",
}
_FINITE = re.compile(r"v-fin|VerbForm=Fin|^VB[DPZ]$|^MD$|FIN$")
_COUNTS = [*map(str, range(MOST_COUNTED)), f"{MOST_COUNTED}+"]
_DISTANCES = [
    f"{direction} {limit}"
    for direction in DIRECTIONS
    for limit in (*(f"<={limit}" for limit in DISTANCE_LIMITS), f">{DISTANCE_LIMITS[-1]}")
]
_ORDERS = ["g m h", "m g h", "m h g", "g h m", "h g m", "h m g"]
# Sorts of punctuation, by character or else by Unicode category.
_MARKS = {
    ",": ",",
    ":": ":",
    ";": ";",
    '"': '"',
    "Ps": "(",
    "Pe": ")",
    "Pi": "«",
    "Pf": "»",
    "Pd": "-",
    "Po": ".",
}
_MARK_BITS = {key: 1 << bit for bit, key in enumerate(_MARKS)}


class TripleFamily(Family):
    """Siblings or grandparents as EFG sees them. Left alone, it would spend its templates on their arcs."""

    def can_decide(self, names: Collection[str]) -> bool:
        roles = {name.partition(".")[0] for name in names}
        return "mod" in roles and not roles.isdisjoint(("sibling", "grandparent"))


def _by_frequency(column: Column) -> list[str]:
    counts = np.bincount(column.codes, minlength=len(column.values))
    return [column.values[code] for code in np.argsort(-counts, kind="stable").tolist()]


def _mark(word: str) -> int:
    return _MARK_BITS.get(word[:1]) or _MARK_BITS.get(unicodedata.category(word[:1] or " "), 0)


def _named_bits(names: Sequence[str]) -> Callable[[int], str]:
    return lambda mask: "|".join(name for bit, name in enumerate(names) if mask >> bit & 1) or "_"


def _members(feats: str) -> list[str]:
    return [member for member in feats.split("|") if member != "_"]


@dataclass(frozen=True, eq=False)
class TokenFeatures:
    """Each family reads a prefix of one window: relatives the shortest, then triples, then arcs."""

    inputs: list[str]
    """The input columns that are not constant in training, words first."""
    tag_column: str
    """The finest column with few values. It is `tag` in features' names."""
    tag_names: list[str]
    morphology: list[str]
    lexicon: Lexicon

    @classmethod
    def learn(cls, train: Corpus, inputs: Sequence[str]) -> "TokenFeatures":
        word = "word" if "word" in inputs else inputs[0]
        used = [word, *(name for name in inputs if name != word and len(train[name].values) > 1)]
        tag_columns: list[str] = [name for name in ("xpos", "pos") if name in used]
        small = [name for name in tag_columns if len(train[name].values) <= _FEW_TAGS]
        tag_column = (small or tag_columns[::-1] or [word])[0]
        feats = _by_frequency(train["feats"]) if "feats" in used else []
        morphology = list(dict.fromkeys(member for value in feats for member in _members(value)))
        attributes = [attribute for attribute, _ in _window(used, tag_column)[0]]
        lexicon = Lexicon.learn(train, attributes, used)
        return cls(used, tag_column, _by_frequency(train[tag_column])[: N_TAGS - 1], morphology, lexicon)

    def extended(self, train: Corpus) -> "TokenFeatures":
        """With the corpus's values too. Known ones keep their codes."""
        feats = _by_frequency(train["feats"]) if "feats" in self.inputs else []
        morphology = dict.fromkeys(
            [*self.morphology, *(member for value in feats for member in _members(value))]
        )
        return replace(self, morphology=list(morphology), lexicon=self.lexicon.extended(train))

    @property
    def widths(self) -> tuple[int, int, int]:
        """The window's width for a relation's relatives, for triples and the pruner, and for arcs."""
        return _window(self.inputs, self.tag_column)[1]

    def encode(self, corpus: Corpus) -> Sentences:
        if (
            corpus[self.tag_column].values == ["_"]
            and "_" not in self.tag_names
            and self.tag_column != self.inputs[0]
        ):
            raise EslError(
                f"the parser reads {self.tag_column!r}, which is all '_' in {corpus.name}. Tag the file "
                "first, or train with the setting predicted.pos.task=pos."
            )
        tags = corpus[self.tag_column].codes_in({name: code for code, name in enumerate(self.tag_names)})
        feats = (
            corpus["feats"] if "feats" in self.inputs else Column(np.zeros(corpus.n_tokens, np.int32), ["_"])
        )
        codes = {member: code for code, member in enumerate(self.morphology)}
        sets = [{codes[member] for member in _members(value) if member in codes} for value in feats.values]
        positions, members = pack_sets([list(members) for members in sets])
        agreement = np.array(
            [sum(1 << code for code in known if code < _AGREEING) for known in sets], np.int32
        )
        window, _ = _window(self.inputs, self.tag_column)
        words, kinds, token_codes = corpus[self.inputs[0]], self._kinds(corpus), self.lexicon.encode(corpus)
        marks = np.zeros(len(words.values), np.int32)
        punctuation = np.unique(words.codes[kinds["punctuation"]])
        marks[punctuation] = [_mark(words.values[code]) for code in punctuation.tolist()]
        # The window's last feature is no neighbour at a fixed offset, so it gets a column of its own.
        layout = window_layout(window, self.lexicon)
        conjunctions = _open_conjunctions(token_codes[:, layout[-1, 0]], kinds, corpus.offsets)
        layout[-1, 0] = token_codes.shape[1]
        return Sentences(
            offsets=corpus.offsets,
            layout=layout,
            codes=np.column_stack((token_codes, conjunctions)),
            kinds=np.column_stack(list(kinds.values())).astype(np.int32),
            marks=marks[words.codes],
            tags=np.where(tags < 0, np.int32(N_TAGS - 1), tags),
            agreement=agreement[feats.codes],
            morphology=positions[feats.codes],
            members=members,
        )

    def _kinds(self, corpus: Corpus) -> dict[str, Ints]:
        def measure(name: str, of: Any) -> Ints:
            return np.array([of(value) for value in corpus[name].values], np.int32)[corpus[name].codes]

        kinds = {"punctuation": is_punctuation(corpus[self.inputs[0]])}
        if "pos" in self.inputs or "xpos" in self.inputs:
            column = "pos" if "pos" in self.inputs else "xpos"
            for kind, pattern in _KINDS.items():
                kinds[kind] = measure(
                    column, lambda tag, pattern=pattern: bool(re.match(pattern, tag.lower()))
                )
            telling = [name for name in ("pos", "xpos", "feats") if name in self.inputs]
            finite = [measure(name, lambda value: bool(_FINITE.search(value))) for name in telling]
            kinds["finite_verbs"] = np.max(finite, axis=0)
        if "chunk" in self.inputs:
            kinds["chunks"] = measure("chunk", lambda tag: tag.startswith("B"))
        if "clause" in self.inputs:
            kinds["clause_starts"] = measure("clause", lambda tag: tag.count("("))
            kinds["clause_ends"] = measure("clause", lambda tag: tag.count(")"))
        return kinds

    def families(
        self, relations: Sequence[str], guided: bool, with_vectors: bool = False
    ) -> dict[str, Family]:
        """Every family that a parser may have, with the columns that `columns.py` declares."""
        window, (shortest, short, full) = _window(self.inputs, self.tag_column)
        names = [self._alias(name) + (f"[{offset}]" if offset else "") for name, offset in window[:-1]]
        names.append("open_conjunction")

        def token(role: str, width: int, is_shared: bool = False) -> list[BasicFeature]:
            return [
                BasicFeature(f"{role}.{name}", self.lexicon.values[attribute], is_shared=is_shared)
                for name, (attribute, _) in zip(names[:width], window, strict=False)
            ]

        def tokens(roles: Sequence[str], width: int) -> list[BasicFeature]:
            return [feature for role in roles for feature in token(role, width)]

        def tag_set(name: str) -> BasicFeature:
            return BasicFeature(
                name, [*self.tag_names, *["<other>"] * (N_TAGS - len(self.tag_names))], is_set=True
            )

        kinds = self._kinds(Corpus.from_sentences([], self.inputs))
        between = [BasicFeature(f"between.{kind}", _COUNTS) for kind in kinds]
        direction, distance = BasicFeature("direction", DIRECTIONS), BasicFeature("distance", _DISTANCES)
        agreement = BasicFeature("agreement", _named_bits(self.morphology[:_AGREEING]))

        def arc(width: int, with_sets: bool, competing: bool) -> list[BasicFeature]:
            """Where a word's arcs are `competing`, they share all the features of that modifier."""
            features: list[BasicFeature] = []
            for role in ArcWords._fields:
                features += token(role, width, is_shared=competing and role == "mod")
            features += between
            features += ArcColumns(
                like_head=BasicFeature("between.like_head", _COUNTS),
                like_mod=BasicFeature("between.like_mod", _COUNTS),
                direction=direction,
                distance=distance,
                agreement=agreement,
                unpaired=BasicFeature("between.unpaired", _named_bits(list(_MARKS.values()))),
                likeness=BasicFeature("likeness", _named_bits(["tag", "lemma", "feats"])),
            )
            if with_sets:
                features += ArcSets(
                    head_morph=BasicFeature("head.morph", self.morphology, is_set=True),
                    mod_morph=BasicFeature("mod.morph", self.morphology, is_set=True, is_shared=competing),
                    between_tags=tag_set("between.tags"),
                )
            return features

        arcs = arc(full, with_sets=True, competing=True)
        if guided:
            arcs += [
                BasicFeature(name, self.lexicon.values[window[column][0]], is_shared=".mod." in name)
                for name, (_, _, column) in GUIDE_WORDS.items()
            ]
            arcs += GuideColumns(
                link=BasicFeature("guide.link", LINKS),
                crossings=BasicFeature("guide.crossings", [*_COUNTS[:MOST_CROSSINGS], f"{MOST_CROSSINGS}+"]),
            )
        siblings = tokens(SiblingWords._fields, short) + between
        siblings += SiblingColumns(
            direction=direction, distance=distance, gap=BasicFeature("gap", _DISTANCES), agreement=agreement
        )
        grandparents = tokens(GrandparentWords._fields, short)
        grandparents += GrandparentColumns(
            order=BasicFeature("order", _ORDERS),
            distance=distance,
            head_distance=BasicFeature("head_distance", _DISTANCES),
            agreement=agreement,
        )
        labelled = arc(full, with_sets=True, competing=False) + tokens(Relatives._fields, shortest)
        labelled += RelationColumns(
            earlier_alike=BasicFeature("earlier_alike", _COUNTS),
            head_children=tag_set("head.children"),
            mod_children=tag_set("mod.children"),
        )
        product = None
        if with_vectors:
            head, mod = (vector_feature(f"{role}.vector") for role in ArcWords._fields)
            arcs += [head, mod]
            labelled += [head, mod]
            product = (head.name, mod.name)
        return {
            ARCS: Family(ARCS, arcs, product=product),
            SIBLINGS: Family(SIBLINGS, siblings),
            GRANDPARENTS: Family(GRANDPARENTS, grandparents),
            PRUNER: Family(PRUNER, arc(short, with_sets=False, competing=True)),
            RELATIONS: Family(RELATIONS, labelled, relations),
        }

    def _alias(self, attribute: str) -> str:
        """Names that do not depend on which columns a treebank fills, so that templates carry over."""
        word = self.inputs[0]
        if attribute == _tag_attribute(self.inputs, self.tag_column):
            return "tag"
        if attribute in ("pos", "xpos"):
            return "other_tag"
        return "word" if attribute == f"{word}.lower" else attribute.removeprefix(f"{word}.")

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"lexicon": self.lexicon.to_state()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "TokenFeatures":
        if len(state["tag_names"]) >= N_TAGS:
            raise ValueError("there are too many tags")
        return cls(**{**state, "lexicon": Lexicon.from_state(state["lexicon"])})


def _open_conjunctions(codes: Ints, kinds: Mapping[str, Ints], offsets: Ints) -> Ints:
    """For each token, the code of the last conjunction, unless punctuation or a finite verb came since."""
    if "conjunctions" not in kinds:
        return np.full(len(codes), BEFORE, np.int32)
    tokens, is_conjunction = np.arange(len(codes)), kinds["conjunctions"] > 0
    matters = is_conjunction | (kinds["punctuation"] + kinds["finite_verbs"] > 0)
    last = np.maximum.accumulate(np.concatenate(([-1], np.where(matters, tokens, -1))))[:-1]
    return np.where(
        is_conjunction[last] & (last >= offsets[owners_of(offsets)]), codes[last], np.int32(BEFORE)
    )


def _tag_attribute(inputs: Sequence[str], tag_column: str) -> str:
    """Without a tag column, a word's ending stands in."""
    return f"{tag_column}.suffix2" if tag_column == inputs[0] else tag_column


def _window(inputs: Sequence[str], tag_column: str) -> tuple[Window, tuple[int, int, int]]:
    word, tag = f"{inputs[0]}.lower", _tag_attribute(inputs, tag_column)
    # Without lemmas, a word's start stands in, as in MSTParser.
    lemma = "lemma" if "lemma" in inputs else f"{inputs[0]}.prefix5"
    others = [name for name in inputs[1:] if name not in (tag_column, "lemma")]
    extra = [name for name in others if name not in ("pos", "xpos", "feats")]
    shortest = WindowStart(tag=(tag, 0), lemma=(lemma, 0))
    short = [*shortest, *((name, 0) for name in others), (tag, -1), (tag, 1)]
    full = [*short, (word, 0), (tag, -2), (tag, 2), (lemma, -1), (lemma, 1)]
    full += [(name, offset) for name in extra for offset in (-1, 1)]
    # The last feature describes the open conjunction, whose morphology may say what it joins.
    full.append(("feats" if "feats" in inputs else lemma, 0))
    return full, (len(shortest), len(short), len(full))
