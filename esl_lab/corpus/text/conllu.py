"""The sentences of raw text as CoNLL-U."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of
from esl_lab.corpus.contents import flags_of
from esl_lab.corpus.formats import TREEBANK_COLUMNS, as_treebank
from esl_lab.corpus.formats.token_lines import joined, sparse_note
from esl_lab.corpus.keys import split_key, write_key
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.tokeniser import Tokens
from esl_lab.corpus.trees import write_heads

_SPACE_AFTER = ("_", "SpaceAfter=No")


def as_conllu(tokens: Tokens, answers: Mapping[str, Column], numbers: Sequence[int]) -> Corpus:
    """A treebank with a paragraph for each text, whose sentences have ids such as `7-2` for its number.

    `answers` are named as a treebank's columns, or as keys such as `misc:NER`.
    """
    offsets = tokens.sentence_offsets
    ids = np.arange(len(tokens)) - offsets[owners_of(offsets)] + 1
    forms = _on_one_line(tokens.forms or tokens.words)
    # A token of two words has a line of its own above them, which takes its `SpaceAfter`.
    is_second = flags_of(forms, "".__eq__)
    is_first, touches_next = np.roll(is_second, -1), np.roll(tokens.touches_last, -1)
    columns = dict.fromkeys(TREEBANK_COLUMNS, Column(np.zeros(len(tokens), np.int32), ["_"])) | {
        "id": write_heads(ids.astype(np.int32)),
        "word": _on_one_line(tokens.words),
        "misc": Column((touches_next & ~is_first & ~is_second).astype(np.int32), list(_SPACE_AFTER)),
    }
    for name, column in answers.items():
        if key := split_key(name):
            columns[key[0]] = write_key(columns[key[0]], key[1], column, "_", key[0] == "feats")
        else:
            columns[name] = column
    comments = _comments(tokens, _sentence_texts(forms, touches_next, offsets), numbers)
    before = defaultdict(str, zip(offsets.tolist(), comments, strict=False))
    firsts = np.flatnonzero(is_first)
    ranges = (
        firsts.tolist(),
        ids[firsts].tolist(),
        forms.take(firsts).strings(),
        touches_next[firsts + 1].tolist(),
    )
    for word, number, form, touches in zip(*ranges, strict=True):
        before[word] += f"{number}-{number + 1}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{_SPACE_AFTER[touches]}\n"
    return as_treebank(Corpus(columns, offsets, notes={"before": sparse_note(before, len(tokens))}))


def _on_one_line(words: Column) -> Column:
    """A token that came with a file may hold a tab or a line break, which no cell can."""
    return words.with_values([" ".join(word.split()) for word in words.values])


def _sentence_texts(forms: Column, touches_next: Flags, offsets: Ints) -> list[str]:
    """Each sentence as its forms and `SpaceAfter` spell it, which is what a validator compares."""
    gaps = touches_next.astype(np.int32)
    gaps[offsets[1:] - 1] = 2
    return joined([forms, Column(gaps, [" ", "", "\n"])]).split("\n")[:-1]


def _comments(tokens: Tokens, texts: Sequence[str], numbers: Sequence[int]) -> list[str]:
    bounds = np.searchsorted(tokens.sentence_offsets, tokens.text_offsets).tolist()
    comments = []
    for number, (first, last) in zip(numbers, pairwise(bounds), strict=True):
        for count, text in enumerate(texts[first:last], start=1):
            opening = "# newpar\n" if count == 1 else ""
            comments.append(f"{opening}# sent_id = {number}-{count}\n# text = {text}\n")
    return comments
