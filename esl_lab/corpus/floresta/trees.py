"""Reading Bosque's constituency trees, in the bracketed form that NLTK distributes."""

import re
from dataclasses import dataclass, field

_HEADING = re.compile(r"^#\d+ (\S+)(.*)$", re.MULTILINE)
# A leaf's label and word, a node's label, or a closing bracket. A tree of one leaf is never closed.
_PIECE = re.compile(r"\((?: =+)?([^\s()]++)(?:\)| +([^\s()][^()\n]*)\)?)|\(([^\s()]+)\s*|\)")
_LABEL = re.compile(r"(.*)\+([a-z]+(?:-[a-z]+)?|\?)(-?)")


@dataclass(eq=False, slots=True)
class Node:
    """A constituent or a token. Its label, such as `SUBJ+np`, gives its function and its category.

    A discontinuous constituent is several nodes: `P+vp-` is continued by a later `-P+vp`.
    """

    function: str = ""
    category: str = ""
    """A phrase's type, or a word's POS tag. A punctuation mark is its own category."""
    is_continued: bool = False
    is_continuation: bool = False
    children: list["Node"] = field(default_factory=list)
    word: str = ""
    """Empty for a constituent."""
    is_punctuation: bool = False


@dataclass(frozen=True, eq=False)
class Sentence:
    identifier: str
    """Such as `CP12-3`, the third sentence of the twelfth extract from Público."""
    text: str
    tree: Node
    """A node without a label, as some sentences have several at the top."""
    tokens: list[Node]

    @property
    def extract(self) -> str:
        return self.identifier.partition("-")[0]


def read_sentences(text: str) -> list[Sentence]:
    """Every sentence that has a tree."""
    parts = _HEADING.split(text)
    sentences = map(_read_sentence, parts[1::3], parts[2::3], parts[3::3])
    return [sentence for sentence in sentences if sentence.tokens]


def _read_sentence(identifier: str, text: str, brackets: str) -> Sentence:
    """Brackets that close nothing are ignored, and nodes that are left open end with the sentence."""
    path, tokens = [Node()], []
    for leaf_label, fields, label in _PIECE.findall(brackets):
        # A few punctuation marks stand in the place of a node's label.
        if leaf_label or (label and "+" not in label):
            tokens.append(_token(leaf_label or label, fields.split()))
            path[-1].children.append(tokens[-1])
        if label:
            node = _labelled(label)
            path[-1].children.append(node)
            path.append(node)
        elif not leaf_label and len(path) > 1:
            path.pop()
    return Sentence(identifier, text.strip(), path[0], tokens)


def _labelled(label: str) -> Node:
    match = _LABEL.match(label)
    if match is None:
        return Node()
    function, category, hyphen = match.groups()
    return Node(function.strip("-"), category, bool(hyphen), function.startswith("-"))


def _token(label: str, fields: list[str]) -> Node:
    if not fields:
        return Node(category=label, word=label, is_punctuation=True)
    token = _labelled(label)
    # A few leaves hold stray tags before their word.
    token.word, token.category = fields[-1], token.category or "?"
    return token
