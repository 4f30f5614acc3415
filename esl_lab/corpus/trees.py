"""Dependency trees in a corpus's head column."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Ints, owners_of
from esl_lab.corpus.table import Column, Corpus, as_numbers
from esl_lab.errors import EslError


def read_heads(corpus: Corpus, name: str = "head") -> Ints:
    """Each token's head, counted from 1 in its sentence with 0 for the root, once known to form trees."""
    column = corpus[name]
    if column.values == ["_"]:
        raise EslError(f"{corpus.name} has no answers: its {name!r} column is all '_'")
    heads, sentences = as_numbers(column), owners_of(corpus.offsets)
    lengths = np.diff(corpus.offsets)[sentences]
    for token in np.flatnonzero((heads < 0) | (heads > lengths))[:1]:
        raise EslError(
            f"{corpus.locate(token)}: the head {column.values[column.codes[token]]!r} is out of range: "
            f"it must be a number from 0 to {lengths[token]}"
        )
    # Jumping to the ancestor's ancestor brings every token to the root, or onto a cycle, in log n rounds.
    root = corpus.n_tokens
    ancestors = np.append(np.where(heads == 0, root, corpus.offsets[sentences] + heads - 1), root)
    for _ in range(int(lengths.max(initial=0)).bit_length()):
        ancestors = ancestors[ancestors]
    if (ancestors != root).any():
        raise EslError(f"{corpus.locate(ancestors.min())}: the heads form a cycle through this token")
    return heads


def write_heads(heads: Ints) -> Column:
    return Column(heads, [str(head) for head in range(heads.max(initial=0) + 1)])


def without_other_trees(corpus: Corpus) -> Corpus:
    """A treebank with `_` for CoNLL-U's enhanced graph, or for CoNLL-X's projective tree."""
    if "deps" not in corpus.columns:
        return corpus
    names = ["deps"]
    # CoNLL-X has PHEAD and PDEPREL where CoNLL-U has DEPS and MISC.
    if "misc" in corpus.columns and all(map(str.isdecimal, corpus["deps"].values)):
        names.append("misc")
    blank = Column(np.zeros(corpus.n_tokens, np.int32), ["_"])
    corpus = corpus.with_columns(dict.fromkeys(names, blank))
    position = list(corpus.columns).index("deps")
    on_empty_node = re.compile(rf"^(\d+\.\d+\t(?:[^\t\n]*\t){{{position - 1}}})[^\t\n]*", re.MULTILINE)
    notes = {
        side: note.with_values([on_empty_node.sub(r"\1_", text) for text in note.values])
        for side, note in corpus.notes.items()
    }
    return replace(corpus, notes=notes)


def share_with_several_roots(heads: Ints, offsets: Ints) -> float:
    return float(np.mean(np.bincount(owners_of(offsets), heads == 0) > 1))
