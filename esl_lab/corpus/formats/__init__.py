"""File formats. Each is a class that recognises, reads and writes it, listed once in `FORMATS`."""

import re
from dataclasses import replace

from esl_lab.advice import option
from esl_lab.corpus.formats.base import Format, sample_of
from esl_lab.corpus.formats.certainty import with_certainty
from esl_lab.corpus.formats.conll2009 import Conll2009, PredicateColumns
from esl_lab.corpus.formats.conll2012 import Conll2012
from esl_lab.corpus.formats.conllu_plus import ConlluPlus
from esl_lab.corpus.formats.delimited import Table
from esl_lab.corpus.formats.frames import from_table, to_table
from esl_lab.corpus.formats.globoquotes import GloboQuotes
from esl_lab.corpus.formats.headers import usual_name
from esl_lab.corpus.formats.jsonl import JsonLines
from esl_lab.corpus.formats.named import NamedColumns
from esl_lab.corpus.formats.plain import PlainColumns
from esl_lab.corpus.formats.quotrees import QuoTrees
from esl_lab.corpus.formats.text_spans import TextSpans, annotations_of, language_of
from esl_lab.corpus.formats.treebank import TREEBANK_ALIASES, TREEBANK_COLUMNS, Treebank, as_corefud
from esl_lab.corpus.formats.unread import refuse_unread_layouts
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.files import PathLike, read_text

__all__ = [
    "FORMATS",
    "TREEBANK_ALIASES",
    "TREEBANK_COLUMNS",
    "annotations_of",
    "as_corefud",
    "as_plain",
    "as_treebank",
    "from_table",
    "headers_of",
    "language_of",
    "parse_corpus",
    "read_as",
    "read_corpus",
    "recognise_format",
    "refuse_nul_bytes",
    "render_corpus",
    "to_table",
    "usual_name",
    "with_certainty",
]

FORMATS: list[type[Format]] = [
    Conll2012,
    NamedColumns,
    QuoTrees,
    GloboQuotes,
    TextSpans,
    JsonLines,
    ConlluPlus,
    Table,
    Conll2009,
    PredicateColumns,
    Treebank,
    PlainColumns,
]
"""In the order in which they are tried."""


def read_corpus(path: PathLike, encoding: str = "utf-8", language: str | None = None) -> Corpus:
    """Read a corpus from a file, whose format is recognised from its contents.

    Parameters
    ----------
    path
        A plain or gzipped file.
    encoding
        The file's text encoding.
    language
        For text with character spans, the code of the tokeniser that cuts it, such as "en".

    Examples
    --------
    >>> Path("tiny.txt").write_text("We PRP\\nleft VBD\\n")
    16
    >>> read_corpus("tiny.txt").sentences("1")
    [['We', 'left']]
    """
    return parse_corpus(read_text(path, encoding), str(path), language)


def parse_corpus(text: str, name: str = "the corpus", language: str | None = None) -> Corpus:
    """Read text whose lines end in `\\n`, as `esl_lab.files.decode_text` gives it."""
    dialect = recognise_format(text, name)
    if isinstance(dialect, TextSpans):
        dialect = replace(dialect, language=language)
    return read_as(dialect, text, name)


def recognise_format(text: str, name: str) -> Format:
    """The format and dialect of a file, from its whole text or from more than `SAMPLE_CHARACTERS` of it."""
    sample = sample_of(text)
    refuse_nul_bytes(sample, name)
    # A record's text may look like anything, such as words joined to tags.
    if not re.match(r"\s*" + JsonLines.opening, sample):
        refuse_unread_layouts(sample, name)
    return next(filter(None, (kind.recognise(sample, name) for kind in FORMATS)))


def read_as(dialect: Format, text: str, name: str) -> Corpus:
    """Read a text whose format is known."""
    refuse_nul_bytes(text, name)
    return dialect.read(text, name)


def refuse_nul_bytes(text: str, name: str, lines_before: int = 0) -> None:
    if "\0" in text:
        line = lines_before + text.count("\n", 0, text.index("\0")) + 1
        raise EslError(
            f"{name}, line {line}: a NUL byte. If the file is UTF-16, use {option('encoding', 'utf-16')}."
        )


def render_corpus(corpus: Corpus) -> str:
    """The corpus as the text of a file in its own format."""
    return (corpus.format if isinstance(corpus.format, Format) else PlainColumns()).write(corpus)


def headers_of(corpus: Corpus) -> tuple[str, ...]:
    """A table's header as the user wrote it, in the order of `file_columns`. Other formats have none."""
    return (corpus.format.header or ()) if isinstance(corpus.format, Table) else ()


def as_plain(corpus: Corpus) -> Corpus:
    """The same columns, to be taken and written as plain ones."""
    return replace(corpus, format=PlainColumns())


def as_treebank(corpus: Corpus) -> Corpus:
    """The same columns, to be taken and written as a treebank's."""
    return replace(corpus, format=Treebank(), separator="\t")
