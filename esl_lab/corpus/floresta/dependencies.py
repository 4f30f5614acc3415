"""Turning one of Bosque's constituency trees into dependencies, as the CoNLL-X shared task did.

docs/corpora.md states the rules.
"""

from typing import NamedTuple

from esl_lab.corpus.floresta.trees import Node, Sentence

_AUXILIARIES = ("AUX", "PAUX")
_MAIN_VERBS = ("MV", "PMV")
# Coordinated predicates that share a subject have no function in these trees, so we give them this one.
_PREDICATES = "predicates"
# A constituent's head is its first child with a function in the earliest of these groups that it has.
# Failing those, it is the first child that is no punctuation.
_HEAD_FUNCTIONS = (("H", "P"), _AUXILIARIES, _MAIN_VERBS, ("CJT", "PCJT"), (_PREDICATES,))
# These go to a verb group's first auxiliary, and the rest of the clause goes to its main verb.
_OF_THE_AUXILIARY = ("SUBJ", "SUB", "PUNC")


class Arc(NamedTuple):
    head: int
    """Counted from 1, with 0 for the root."""
    relation: str


class _Heads(NamedTuple):
    """The tokens by which a constituent is attached to. They differ only in a verb group."""

    head: Node
    main_verb: Node


def dependencies_of(sentence: Sentence) -> list[Arc]:
    """An arc for each token. They form a tree with one root, whose relation is the sentence's type."""
    conversion = _Conversion(sentence.tree)
    top = _head_child(conversion.children[sentence.tree])
    root = conversion.attach_within(sentence.tree).head
    numbers = {token: number for number, token in enumerate(sentence.tokens, start=1)}
    arcs = {token: Arc(numbers[head], relation) for token, (head, relation) in conversion.arcs.items()}
    arcs[root] = Arc(0, _relation_of(top))
    return [arcs[token] for token in sentence.tokens]


class _Conversion:
    def __init__(self, tree: Node) -> None:
        self.children = _rejoined(tree)
        self.arcs: dict[Node, tuple[Node, str]] = {}

    def attach_within(self, node: Node) -> _Heads:
        """Give a head to every token of the constituent but its own head."""
        if node.word:
            return _Heads(node, node)
        children = self.children[node]
        heads = {child: self.attach_within(child) for child in children}
        head_child = _head_child(children)
        head, main_verb = heads[head_child]
        role = _role_of(head_child)
        if role in _AUXILIARIES:
            verbs = [child for child in children if _role_of(child) in (*_MAIN_VERBS, _PREDICATES)]
            main_verb = heads[verbs[0]].main_verb if verbs else main_verb
        elif role != "P":
            main_verb = head
        last_verb = head
        for child in children:
            if child is head_child:
                continue
            relation = _relation_of(child)
            if role in _AUXILIARIES and _role_of(child) in (*_AUXILIARIES, *_MAIN_VERBS, _PREDICATES):
                governor, last_verb = last_verb, heads[child].head
            elif relation.startswith("PRT-AUX"):
                governor = last_verb
            elif relation in _OF_THE_AUXILIARY and node.category != "vp":
                governor = head
            else:
                governor = main_verb
            self.arcs[heads[child].head] = (governor, relation)
        return _Heads(head, main_verb)


def _role_of(node: Node) -> str:
    return _PREDICATES if (node.function, node.category) == ("?", "cu") else node.function


def _relation_of(node: Node) -> str:
    if node.is_punctuation:
        return "PUNC"
    # Where the annotators saw two readings, as in `ADVL/N<[+1]`, the tree shows the first.
    return node.function.partition("/")[0].partition("[")[0] or "?"


def _head_child(children: list[Node]) -> Node:
    for functions in _HEAD_FUNCTIONS:
        for child in children:
            if _role_of(child) in functions:
                return child
    return next((child for child in children if not child.is_punctuation), children[0])


def _rejoined(tree: Node) -> dict[Node, list[Node]]:
    """Each constituent's children, once the parts of discontinuous ones are joined. None is left empty."""
    children: dict[Node, list[Node]] = {tree: []}
    unfinished: list[Node] = []

    def visit(node: Node, parent: Node) -> None:
        if node.word:
            children[parent].append(node)
            return
        earlier = [part for part in unfinished if part.function == node.function]
        if node.is_continuation and earlier:
            whole = earlier[-1]
            unfinished.remove(whole)
        else:
            whole = node
            children[whole] = []
            children[parent].append(whole)
        for child in node.children:
            visit(child, whole)
        if node.is_continued:
            unfinished.append(whole)
        if not children[whole] and whole in children[parent]:
            children[parent].remove(whole)

    for child in tree.children:
        visit(child, tree)
    return children
