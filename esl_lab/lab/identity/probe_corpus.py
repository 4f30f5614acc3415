"""Made-up stories with every layer of annotation, on which the probes train.

The text is noisy and ambiguous on purpose. A model that made no mistakes would hide a change to its learner.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import TypeVar

from esl_lab.corpus.formats import parse_corpus
from esl_lab.corpus.table import Corpus

T = TypeVar("T")

# Nouns, verbs and adjectives share these stems, of which many are rare.
_STEMS = [a + b + c for c in ("l", "n", "rt", "m") for a in "bdfgkmpt" for b in ("a", "e", "o", "ui")]
_PEOPLE = [("Tom", "he"), ("Eva", "she"), ("Ben Hill", "he"), ("Ida Hill", "she"), ("Acme Ltd", "it")]
_PREPOSITIONS = ["of", "in", "with", "on"]
_UNIVERSAL_TAGS = {
    **{"DT": "DET", "JJ": "ADJ", "NN": "NOUN", "NNS": "NOUN", "NNP": "PROPN", "PRP": "PRON", "CD": "NUM"},
    **{"VBD": "VERB", "VBZ": "VERB", "IN": "ADP", "CC": "CCONJ", ",": "PUNCT", ".": "PUNCT"},
}
_FEATS = {"NN": "Number=Sing", "NNS": "Number=Plur", "VBZ": "Number=Sing|VerbForm=Fin", "VBD": "VerbForm=Fin"}
_CONFUSED_TAGS = {"NN": "JJ", "JJ": "NN", "NNS": "VBZ", "VBZ": "NNS", "VBD": "JJ"}
_CONFUSED_CHUNKS = {"I-NP": "B-NP", "B-PP": "B-SBAR", "B-VP": "O"}


@dataclass(eq=False)
class _Token:
    word: str
    tag: str
    chunk: str
    head: "_Token | None" = None
    relation: str = "root"
    opened: list[tuple[str, str]] = field(default_factory=list)
    """The layer and label of each span that starts here, outermost first."""
    closed: list[tuple[str, str]] = field(default_factory=list)

    def attach(self, head: "_Token", relation: str) -> None:
        self.head, self.relation = head, relation

    def brackets(self, *layers: str) -> tuple[list[str], list[str]]:
        """The labels of these layers' spans that start here, and of those that end here."""
        opened = [label for layer, label in self.opened if layer in layers]
        return opened, [label for layer, label in self.closed if layer in layers]


class _Story:
    """One document, drawn sentence by sentence."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.tokens: list[_Token] = []
        self.mentioned: list[int] = []
        self.n_quotations = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        """Earlier options come more often. Only `random()` is the same in every version of Python."""
        draw = self.random.random()
        return options[int(len(options) * draw * draw)]

    def add(self, word: str, tag: str, chunk: str) -> _Token:
        if self.chance(0.08):
            tag = _CONFUSED_TAGS.get(tag, tag)
        if self.chance(0.08):
            chunk = _CONFUSED_CHUNKS.get(chunk, chunk)
        self.tokens.append(_Token(word, tag, chunk))
        return self.tokens[-1]

    def mark(self, start: int, layer: str, label: str) -> None:
        """Make a span of the tokens from `start` to the latest."""
        self.tokens[start].opened.insert(0, (layer, label))
        self.tokens[-1].closed.append((layer, label))

    def person(self) -> _Token:
        start = len(self.tokens)
        is_known = bool(self.mentioned) and self.chance(0.5)
        entity = self.pick(self.mentioned[::-1]) if is_known else self.pick(range(len(_PEOPLE)))
        name, pronoun = _PEOPLE[entity]
        words = [pronoun] if is_known else name.split()
        for place, word in enumerate(words):
            self.add(word, "PRP" if is_known else "NNP", "I-NP" if place else "B-NP")
        self.mentioned.append(entity)
        return self.close_noun_phrase(start, entity)

    def thing(self) -> _Token:
        start, stem = len(self.tokens), self.pick(range(len(_STEMS)))
        if self.chance(0.7):
            self.add(*self.pick([("the", "DT"), ("a", "DT"), ("this", "DT"), ("12", "CD")]), "I-NP")
        if self.chance(0.4):
            ending, tag = self.pick([("ish", "JJ"), ("", "NN"), ("ed", "JJ")])
            self.add(self.pick(_STEMS) + ending, tag, "I-NP")
        ending, tag = self.pick([("", "NN"), ("s", "NNS")])
        self.add(_STEMS[stem] + ending, tag, "I-NP")
        self.tokens[start].chunk = "B-NP"
        return self.close_noun_phrase(start, len(_PEOPLE) + stem)

    def close_noun_phrase(self, start: int, entity: int) -> _Token:
        *modifiers, head = self.tokens[start:]
        for modifier in modifiers:
            modifier.attach(head, "det" if modifier.tag == "DT" else "amod")
        self.mark(start, "phrase", "NP")
        if entity < len(_PEOPLE) or self.chance(0.7):
            self.mark(start, "entity", str(entity))
        return head

    def noun_phrase(self) -> _Token:
        return self.person() if self.chance(0.4) else self.thing()

    def clause(self, depth: int = 0) -> _Token:
        start, subject = len(self.tokens), self.noun_phrase()
        ending, tag = self.pick([("ed", "VBD"), ("s", "VBZ")])
        verb = self.add(self.pick(_STEMS) + ending, tag, "B-VP")
        subject.attach(verb, "nsubj")
        heads = [verb, subject]
        if self.chance(0.7):
            heads.insert(0, self.noun_phrase())
            heads[0].attach(verb, "obj")
        if self.chance(0.5):
            preposition, noun = self.add(self.pick(_PREPOSITIONS), "IN", "B-PP"), self.noun_phrase()
            preposition.attach(noun, "case")
            # A phrase that belongs to the subject makes two arcs cross.
            head = self.pick(heads)
            noun.attach(head, "obl" if head is verb else "nmod:poss")
        if depth < 2 and self.chance(0.3):
            link = self.add(*self.pick([("that", "IN", "B-SBAR"), ("and", "CC", "O"), (",", ",", "O")]))
            inner = self.clause(depth + 1)
            link.attach(inner, "mark")
            inner.attach(verb, "ccomp" if link.word == "that" else "conj")
        self.mark(start, "clause", "S")
        return verb

    def quotation(self) -> _Token:
        self.n_quotations += 1
        name, has_marks = f"q{self.n_quotations}", self.chance(0.8)
        marks = [self.add("“", ",", "O")] if has_marks else []
        spoken = self.clause(depth=1)
        marks.append(self.add("”" if has_marks else ",", ",", "O"))
        is_quotation = self.chance(0.85)
        if is_quotation:
            self.mark(0, "quote", f"quote:{name}")
        for mark in marks:
            mark.attach(spoken, "punct")
        start, author = len(self.tokens), self.person()
        # Now and then the author is a second person, who follows the verb.
        is_reported = self.chance(0.25)
        if is_quotation and not is_reported:
            self.mark(start, "quote", f"author:{name}")
        verb = self.add(self.pick(["said", "asked", "went"]), "VBD", "B-VP")
        author.attach(verb, "nsubj")
        if is_reported or self.chance(0.25):
            start = len(self.tokens)
            self.person().attach(verb, "obj")
        if is_quotation and is_reported:
            self.mark(start, "quote", f"author:{name}")
        spoken.attach(verb, "ccomp")
        self.mark(0, "clause", "S")
        return verb

    def sentence(self) -> list[_Token]:
        self.tokens = []
        verb = self.quotation() if self.chance(0.3) else self.clause()
        self.add(".", ".", "O").attach(verb, "punct")
        return self.tokens


def _tree_cell(token: _Token, *layers: str) -> str:
    opened, closed = token.brackets(*layers)
    return "".join(f"({label}" for label in opened) + "*" + ")" * len(closed)


def _span_cell(token: _Token, layer: str) -> str:
    opened, closed = token.brackets(layer)
    starts = [f"({label})" if label in closed else f"({label}" for label in opened]
    return "|".join(starts + [f"{label})" for label in closed if label not in opened]) or "-"


def _treebank_line(token: _Token, sentence: list[_Token]) -> list[str]:
    head = sentence.index(token.head) + 1 if token.head else 0
    entity = _span_cell(token, "entity")
    lemma, feats = token.word.lower().removesuffix("s"), _FEATS.get(token.tag, "_")
    misc = "_" if entity == "-" else f"Entity={entity}"
    described = [token.word, lemma, _UNIVERSAL_TAGS[token.tag], token.tag, feats]
    return [str(sentence.index(token) + 1), *described, str(head), token.relation, "_", misc]


def _lemma_line(token: _Token, sentence: list[_Token]) -> list[str]:
    """A verb's lemma has an ending of its own, so a word that may be a noun too needs its context."""
    lemma = token.word if token.tag == "NNP" else token.word.lower().removesuffix("s")
    if token.tag.startswith("VB"):
        lemma = lemma.removesuffix("ed") + "en"
    return [token.word, token.tag, lemma]


def _entity_line(token: _Token, sentence: list[_Token]) -> list[str]:
    """People are names, and so are some nouns, though their capital letter is no sure sign."""
    if token.tag == "NNP":
        return [token.word, f"{token.chunk[0]}-PER"]
    may_be_place = token.tag in ("NN", "JJ") and "o" in token.word
    word = token.word.capitalize() if may_be_place and len(sentence) % 4 else token.word
    return [word, "B-LOC" if may_be_place and token.tag == "NN" else "O"]


def _conll2012_line(token: _Token, sentence: list[_Token]) -> list[str]:
    place = sentence.index(token)
    tree = "(TOP" * (place == 0) + _tree_cell(token, "clause", "phrase") + ")" * (token is sentence[-1])
    speaker, name = ["Ann", "Bob"][len(sentence) % 2], "(PERSON)" if token.tag == "NNP" else "*"
    described = [token.word, token.tag, tree, "-", "-", "-", speaker, name]
    return ["story", "0", str(place), *described, _span_cell(token, "entity")]


@dataclass(frozen=True)
class _Layout:
    line: Callable[[_Token, list[_Token]], list[str]]
    header: str = ""
    opening: str = ""
    """What stands before each document, with `{}` for its number."""
    closing: str = ""


_LAYOUTS = {
    "tags": _Layout(lambda token, _: [token.word, token.tag]),
    "chunks": _Layout(lambda token, _: [token.word, token.tag, token.chunk]),
    "some chunks": _Layout(
        lambda token, _: [token.word, token.tag, "_" if "o" in token.word else token.chunk]
    ),
    "numbers": _Layout(
        lambda token, sentence: [token.word, token.tag, f"{sentence.index(token) / 7:.2f}", token.chunk],
        header="#columns word pos place chunk\n",
    ),
    "entities": _Layout(_entity_line),
    "lemmas": _Layout(_lemma_line),
    "clauses": _Layout(lambda token, _: [token.word, token.tag, token.chunk, _tree_cell(token, "clause")]),
    "treebank": _Layout(_treebank_line, opening="# newdoc id = story{}\n"),
    "treebank with spans": _Layout(
        lambda token, sentence: [*_treebank_line(token, sentence), token.chunk, _tree_cell(token, "clause")]
    ),
    "conll2012": _Layout(
        _conll2012_line, opening="#begin document (story{}); part 000\n", closing="#end document\n"
    ),
    "stories": _Layout(
        lambda token, _: [token.word, token.tag, _span_cell(token, "entity"), _span_cell(token, "quote")],
        header="#columns word pos coref quote\n",
        opening="-DOCSTART-\n\n",
    ),
}


def probe_text(layout: str, stories: range) -> str:
    """The file that holds these stories, of 15 sentences each, in one of the layouts above."""
    chosen = _LAYOUTS[layout]
    pieces = [chosen.header]
    for number in stories:
        story = _Story(number)
        pieces.append(chosen.opening.format(number))
        for _ in range(15):
            sentence = story.sentence()
            pieces += ["\t".join(chosen.line(token, sentence)) + "\n" for token in sentence]
            pieces.append("\n")
        pieces.append(chosen.closing)
    return "".join(pieces)


@cache
def probe_corpora(layout: str) -> tuple[Corpus, Corpus]:
    """Training and development data. They pass through the readers, so that the probes cover those too."""
    # Only training data may be partly labelled.
    held_out = "chunks" if layout == "some chunks" else layout
    train = parse_corpus(probe_text(layout, range(12)), "the probes' training data")
    return train, parse_corpus(probe_text(held_out, range(12, 20)), "the probes' development data")
