"""Treebanks in CoNLL-X and CoNLL-U."""

import re
from dataclasses import replace
from typing import Self

import numpy as np

from esl_lab.arrays import owners_of
from esl_lab.corpus.fields import AT_BLANKS, AT_EACH_TAB, Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.token_lines import assemble, choose_cut, common_width, render_columns
from esl_lab.corpus.table import Corpus, as_numbers
from esl_lab.errors import EslError

TREEBANK_COLUMNS = ("id", "word", "lemma", "pos", "xpos", "feats", "head", "deprel", "deps", "misc")
TREEBANK_ALIASES = {"form": "word", "upos": "pos", "cpostag": "pos", "postag": "xpos"}

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_TREEBANK_LINE = re.compile(r"\d+([-.]\d+)?\s")


class Treebank(Format):
    description = "CoNLL-U or CoNLL-X"
    is_treebank = True

    @classmethod
    def recognise(cls, text: str) -> Self | None:
        return cls() if _is_treebank(Lines(text)) else None

    def read(self, text: str, name: str) -> Corpus:
        lines = Lines(text)
        rows = np.flatnonzero(~lines.is_blank & ~lines.starting_with("#"))
        (ids,) = lines.columns(rows, AT_BLANKS, 1)
        tokens = rows[np.array([not _NOT_A_WORD.fullmatch(value) for value in ids.values])[ids.codes]]
        cut, widths = choose_cut(lines, tokens, AT_EACH_TAB)
        width = common_width(lines, tokens, widths, name)
        names = [*TREEBANK_COLUMNS, *(f"col{number + 1}" for number in range(len(TREEBANK_COLUMNS), width))]
        columns = dict(zip(names, lines.columns(tokens, cut, width), strict=False))
        corpus = assemble(lines, tokens, columns, lines.starting_with("# newdoc"), lines.is_blank, name)

        expected = np.arange(corpus.n_tokens) - corpus.offsets[owners_of(corpus.offsets)] + 1
        wrong = np.flatnonzero(as_numbers(corpus["id"]) != expected)
        if len(wrong):
            found = corpus["id"].values[corpus["id"].codes[wrong[0]]]
            hint = " A blank line must end each sentence." if found == "1" else ""
            raise EslError(f"{corpus.locate(wrong[0])}: the ID is {found!r}, not {expected[wrong[0]]}.{hint}")
        return replace(corpus, format=self)

    def write(self, corpus: Corpus) -> str:
        return render_columns(corpus)


def _is_treebank(lines: Lines) -> bool:
    """Whether most of the first tokens are numbered, and the first has a treebank's many columns."""
    first = [lines[line] for line in np.flatnonzero(~lines.is_blank & ~lines.starting_with("#"))[:10]]
    numbered = [line for line in first if _TREEBANK_LINE.match(line)]
    return 2 * len(numbered) > len(first) and (
        max(len(line.split()) for line in numbered) >= 8
        # CoNLL-X's blind test files stop after FEATS.
        or (first[0].startswith("1\t") and first[0].count("\t") == 5)
    )
