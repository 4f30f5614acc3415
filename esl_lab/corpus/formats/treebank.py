"""Treebanks in CoNLL-X and CoNLL-U."""

import re
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of
from esl_lab.corpus.corefud import with_entity_headers, with_file_ids
from esl_lab.corpus.fields import AT_BLANKS, AT_EACH_TAB, Lines
from esl_lab.corpus.formats.base import Format, first_rows
from esl_lab.corpus.formats.token_lines import assemble, choose_cut, common_width, render_columns
from esl_lab.corpus.table import Column, Corpus, as_numbers
from esl_lab.errors import EslError

TREEBANK_COLUMNS = ("id", "word", "lemma", "pos", "xpos", "feats", "head", "deprel", "deps", "misc")
TREEBANK_ALIASES = {"form": "word", "upos": "pos", "cpostag": "pos", "postag": "xpos"}

NOT_A_WORD = re.compile(r"\d+[-.]\d+")
"""The ID of a multiword token, or of an empty node."""
_TREEBANK_LINE = re.compile(r"\d+([-.]\d+)?\s")


@dataclass(frozen=True)
class Treebank(Format):
    description = "CoNLL-U or CoNLL-X"
    is_treebank = True

    has_new_entities: bool = False
    """Whether the entities in MISC were predicted, and so still need the ids that CorefUD asks for."""

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        """Most of the first tokens are numbered, and have a treebank's many columns."""
        first = first_rows(sample, 10)
        numbered = [line for line in first if _TREEBANK_LINE.match(line)]
        if 2 * len(numbered) <= len(first):
            return None
        # CoNLL-X's blind test files stop after FEATS.
        is_blind = first[0].startswith("1\t") and first[0].count("\t") == 5
        return cls() if is_blind or max(len(line.split()) for line in numbered) >= 8 else None

    def read(self, text: str, name: str) -> Corpus:
        lines = Lines(text)
        tokens = word_lines(lines, ~lines.is_blank & ~lines.starting_with("#"))
        cut, widths = choose_cut(lines, tokens, AT_EACH_TAB)
        width = common_width(lines, tokens, widths, name)
        columns = dict(zip(padded(TREEBANK_COLUMNS, width), lines.columns(tokens, cut, width), strict=False))
        return self.assemble(lines, tokens, columns, name)

    def assemble(self, lines: Lines, tokens: Ints, columns: dict[str, Column], name: str) -> Corpus:
        """The corpus of these token lines, once its IDs are known to count each sentence's words."""
        corpus = assemble(lines, tokens, columns, lines.starting_with("# newdoc"), lines.is_blank, name)
        if "id" in columns:
            _check_ids(corpus)
        return replace(corpus, format=self)

    def write(self, corpus: Corpus) -> str:
        return render_columns(
            with_file_ids(corpus, self.documents_before) if self.has_new_entities else corpus
        )


def as_corefud(corpus: Corpus) -> Corpus:
    """A treebank with predicted entities in MISC, to be written as CorefUD's tools want it."""
    dialect = replace(cast(Treebank, corpus.format), has_new_entities=corpus.n_tokens > 0)
    return replace(with_entity_headers(corpus), format=dialect)


def padded(names: tuple[str, ...], width: int) -> list[str]:
    """The names, and then `col11` and so on for any further columns."""
    return [*names, *(f"col{number + 1}" for number in range(len(names), width))]


def word_lines(lines: Lines, is_row: Flags, id_position: int = 0) -> Ints:
    """Those of the rows that are words, and not multiword tokens or empty nodes."""
    rows = np.flatnonzero(is_row)
    ids = lines.columns(rows, AT_EACH_TAB if id_position else AT_BLANKS, id_position + 1)[-1]
    return rows[np.array([not NOT_A_WORD.fullmatch(value) for value in ids.values], bool)[ids.codes]]


def _check_ids(corpus: Corpus) -> None:
    expected = np.arange(corpus.n_tokens) - corpus.offsets[owners_of(corpus.offsets)] + 1
    wrong = np.flatnonzero(as_numbers(corpus["id"]) != expected)
    if len(wrong):
        found = corpus["id"].values[corpus["id"].codes[wrong[0]]]
        hint = " A blank line must end each sentence." if found == "1" else ""
        raise EslError(f"{corpus.locate(wrong[0])}: the ID is {found!r}, not {expected[wrong[0]]}.{hint}")
