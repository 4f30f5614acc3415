"""Treebanks with semantic roles, where each predicate of a sentence adds a column, as in CoNLL-2009."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from esl_lab.corpus.fields import AT_BLANKS, AT_EACH_TAB, Lines
from esl_lab.corpus.formats.base import first_rows
from esl_lab.corpus.formats.token_lines import refuse_other_widths
from esl_lab.corpus.formats.treebank import TREEBANK_COLUMNS, Treebank, word_lines
from esl_lab.corpus.table import Column, Corpus

_COLUMNS = (
    *("id", "word", "lemma", "plemma", "pos", "ppos", "feats", "pfeats"),
    *("head", "phead", "deprel", "pdeprel", "fillpred", "pred"),
)
_HEAD, _PHEAD, _DEPREL, _FILLPRED = map(_COLUMNS.index, ("head", "phead", "deprel", "fillpred"))
_CONLLU_HEAD, _CONLLU_DEPS = map(TREEBANK_COLUMNS.index, ("head", "deps"))
_SAMPLE_ROWS = 1000
_ABSENT = "\0"


@dataclass(frozen=True)
class Conll2009(Treebank):
    """The predicates' columns are written back, and never read."""

    description = "CoNLL-2009"

    names: tuple[str, ...] = _COLUMNS
    """Those of the columns that every sentence has."""

    @classmethod
    def recognise(cls, sample: str, name: str) -> Self | None:
        if not super().recognise(sample, name):
            return None
        split = (row.split("\t") if "\t" in row else row.split() for row in first_rows(sample, _SAMPLE_ROWS))
        rows = [row for row in split if row[0].isdecimal()]
        names = cls._names_of(rows) if rows else None
        return cls(names=names) if names else None

    @staticmethod
    def _names_of(rows: list[list[str]]) -> tuple[str, ...] | None:
        """The heads stand two columns later than in CoNLL-U, or are left blank to be predicted."""
        width = sorted(map(len, rows))[len(rows) // 10]
        rows = [row for row in rows if len(row) >= width]
        if width < _FILLPRED or any(row[_CONLLU_HEAD].isdecimal() for row in rows):
            return None
        if not all(re.fullmatch(r"\d+|_|-1?", row[column]) for row in rows for column in (_HEAD, _PHEAD)):
            return None
        has_heads = any(row[_HEAD].isdecimal() or row[_PHEAD].isdecimal() for row in rows)
        is_blind = width > _FILLPRED and all(row[_DEPREL] == "_" and row[_FILLPRED] in "Y_" for row in rows)
        return _COLUMNS[:width] if has_heads or is_blind else None

    def read(self, text: str, name: str) -> Corpus:
        lines, n_fixed = Lines(text), len(self.names)
        tokens = word_lines(lines, ~lines.is_blank & ~lines.starting_with("#"))
        cut = AT_EACH_TAB if len(tokens) and "\t" in lines[tokens[0]] else AT_BLANKS
        widths = lines.widths(tokens, cut)
        *fixed, predicates = lines.columns(tokens, cut, n_fixed, with_rest=True)
        corpus = self.assemble(lines, tokens, dict(zip(self.names, fixed, strict=True)), name)
        if len(tokens):
            widest = np.maximum.reduceat(widths, corpus.offsets[:-1]).clip(min=n_fixed)
            refuse_other_widths(lines, tokens, widths, np.repeat(widest, np.diff(corpus.offsets)), name)
        dialect = replace(self, structure=tuple(range(n_fixed, widths.max(initial=0))))
        separator = "\t" if cut == AT_EACH_TAB else " "
        notes = corpus.notes | {"predicates": predicates}
        return replace(corpus, format=dialect, separator=separator, notes=notes)

    def write(self, corpus: Corpus) -> str:
        columns = list(corpus.columns.items())
        predicates = corpus.note("predicates")
        cells = [value.replace(" ", "\t") or _ABSENT for value in predicates.values]
        columns.insert(len(self.names), ("predicates", Column(predicates.codes, cells)))
        text = (
            super().write(replace(corpus, columns=dict(columns), separator="\t")).replace(f"\t{_ABSENT}", "")
        )
        return text if corpus.separator == "\t" else text.replace("\t", " ")


class PredicateColumns(Conll2009):
    """The first ten columns are CoNLL-U's, or its first eight and CoNLL-2009's FILLPRED and PRED."""

    description = "CoNLL-X with predicate columns, as in CoNLL-2009"

    @staticmethod
    def _names_of(rows: list[list[str]]) -> tuple[str, ...] | None:
        n_fixed = len(TREEBANK_COLUMNS)
        if min(map(len, rows)) < n_fixed:
            return None
        if {row[_CONLLU_DEPS] for row in rows} == {"Y", "_"}:
            return (*TREEBANK_COLUMNS[:_CONLLU_DEPS], *_COLUMNS[_FILLPRED:])
        # A width that changes inside a sentence is a slip, and no predicate's doing.
        changes = [after[0] for before, after in pairwise(rows) if len(before) != len(after)]
        return TREEBANK_COLUMNS if set(changes) == {"1"} else None
