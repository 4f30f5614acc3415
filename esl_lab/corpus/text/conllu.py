"""The sentences of raw text as CoNLL-U."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.formats import TREEBANK_COLUMNS, as_treebank
from esl_lab.corpus.formats.token_lines import joined, sparse_note
from esl_lab.corpus.keys import split_key, write_key
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.tokeniser import Tokens
from esl_lab.corpus.trees import write_heads


def as_conllu(tokens: Tokens, answers: Mapping[str, Column], numbers: Sequence[int]) -> Corpus:
    """A treebank with a paragraph for each text, whose sentences have ids such as `7-2` for its number.

    `answers` are named as a treebank's columns, or as keys such as `misc:NER`.
    """
    offsets = tokens.sentence_offsets
    ids = np.arange(len(tokens)) - offsets[owners_of(offsets)] + 1
    touches_next = np.roll(tokens.touches_last, -1)
    columns = dict.fromkeys(TREEBANK_COLUMNS, Column(np.zeros(len(tokens), np.int32), ["_"])) | {
        "id": write_heads(ids.astype(np.int32)),
        "word": _on_one_line(tokens.words),
        "misc": Column(touches_next.astype(np.int32), ["_", "SpaceAfter=No"]),
    }
    for name, column in answers.items():
        if key := split_key(name):
            columns[key[0]] = write_key(columns[key[0]], key[1], column, "_", key[0] == "feats")
        else:
            columns[name] = _on_one_line(column)
    comments = _comments(tokens, _sentence_texts(columns["word"], touches_next, offsets), numbers)
    notes = {"before": sparse_note(dict(zip(offsets.tolist(), comments, strict=False)), len(tokens))}
    return as_treebank(Corpus(columns, offsets, notes=notes))


def _on_one_line(column: Column) -> Column:
    """No cell may be empty, or hold a tab or a line break."""
    return column.with_values([" ".join(value.split()) or "_" for value in column.values])


def _sentence_texts(words: Column, touches_next: np.ndarray, offsets: np.ndarray) -> list[str]:
    """Each sentence as its words and `SpaceAfter` spell it, which is what a validator compares."""
    gaps = touches_next.astype(np.int32)
    gaps[offsets[1:] - 1] = 2
    return joined([words, Column(gaps, [" ", "", "\n"])]).split("\n")[:-1]


def _comments(tokens: Tokens, texts: Sequence[str], numbers: Sequence[int]) -> list[str]:
    bounds = np.searchsorted(tokens.sentence_offsets, tokens.text_offsets).tolist()
    comments = []
    for number, (first, last) in zip(numbers, pairwise(bounds), strict=True):
        for count, text in enumerate(texts[first:last], start=1):
            opening = "# newpar\n" if count == 1 else ""
            comments.append(f"{opening}# sent_id = {number}-{count}\n# text = {text}\n")
    return comments
