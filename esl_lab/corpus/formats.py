"""Telling file formats apart for reading and writing, and the treebanks' own: CoNLL-X and CoNLL-U."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Floats, owners_of
from esl_lab.corpus import conll2012, quote_files
from esl_lab.corpus.fields import AT_BLANKS, AT_EACH_TAB, Lines
from esl_lab.corpus.plain import (
    as_numbers,
    assemble,
    choose_cut,
    common_width,
    parse_columns,
    parse_named,
    render_columns,
)
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike, read_text
from esl_lab.signals import safe_interrupts

TREEBANK_COLUMNS = ("id", "word", "lemma", "pos", "xpos", "feats", "head", "deprel", "deps", "misc")
TREEBANK_ALIASES = {"form": "word", "upos": "pos", "cpostag": "pos", "postag": "xpos"}

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_TREEBANK_LINE = re.compile(r"\d+([-.]\d+)?\s")


def read_corpus(path: PathLike, encoding: str = "utf-8") -> Corpus:
    """Read a plain or gzipped file, whose format is recognised from its contents."""
    return parse_corpus(read_text(path, encoding), str(path))


@safe_interrupts
def parse_corpus(text: str, name: str = "the corpus") -> Corpus:
    """Read text whose lines end in `\\n`, as `esl_lab.files.decode_text` gives it."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise EslError(f"{name}, line {line}: a NUL byte. If the file is UTF-16, use --encoding utf-16.")
    for opening, parse in (
        (r"(#.*\n\s*){0,20}?# ?begin document", conll2012.parse),
        (r"#columns\s", parse_named),
        (r"word\s+pos\s+dep\s+author\s+quote\s+pattern", quote_files.parse_quotrees),
        (r"\[features\s*=.*gpq", quote_files.parse_globo),
    ):
        if re.match(r"\s*" + opening, text):
            return parse(text, name)
    lines = Lines(text)
    return _parse_treebank(lines, name) if _is_treebank(lines) else parse_columns(lines, name)


def _is_treebank(lines: Lines) -> bool:
    """Whether most of the first tokens are numbered, and the first has a treebank's many columns."""
    first = [lines[line] for line in np.flatnonzero(~lines.is_blank & ~lines.starting_with("#"))[:10]]
    numbered = [line for line in first if _TREEBANK_LINE.match(line)]
    return 2 * len(numbered) > len(first) and (
        max(len(line.split()) for line in numbered) >= 8
        # CoNLL-X's blind test files stop after FEATS.
        or (first[0].startswith("1\t") and first[0].count("\t") == 5)
    )


def _parse_treebank(lines: Lines, name: str) -> Corpus:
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
    return replace(corpus, format="treebank")


def render_corpus(corpus: Corpus) -> str:
    """The corpus as the text of a file in its own format."""
    if corpus.format == "conll2012":
        return conll2012.render(corpus)
    if corpus.format == "quotrees":
        return quote_files.render_quotrees(corpus)
    header = f"#columns {' '.join(corpus.columns)}\n" if corpus.format == "named" else ""
    return header + render_columns(corpus)


def with_confidences(corpus: Corpus, confidences: Floats) -> Corpus:
    """As a last column, or in MISC, since CoNLL-U must keep its ten. NaN is written `_`."""
    distinct, codes = np.unique(confidences.round(2) + 0.0, return_inverse=True)
    column = Column(
        codes.astype(np.int32), ["_" if np.isnan(value) else f"{value:.2f}" for value in distinct]
    )
    if "misc" not in corpus.columns:
        return corpus.with_columns({"confidence": column})
    kept = [
        [item for item in misc.split("|") if item != "_" and not item.startswith("Confidence=")]
        for misc in corpus["misc"].values
    ]
    pairs, codes = np.unique(corpus["misc"].codes * np.int64(len(distinct)) + codes, return_inverse=True)
    items = [
        [*kept[misc], f"Confidence={column.values[own]}"]
        for misc, own in zip(*np.divmod(pairs, len(distinct)), strict=True)
    ]
    return corpus.with_columns(
        {"misc": Column(codes.astype(np.int32), []).with_values(list(map("|".join, items)))}
    )
