"""A corpus in memory: columns of integer codes, cut into sentences and documents."""

from __future__ import annotations

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from esl_lab.arrays import Ints, members_of, offsets_of, owners_of
from esl_lab.corpus.interning import intern_strings
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.display import html_paragraph, html_table
from esl_lab.errors import EslError, suggestion

MAX_COLUMNS = 1000


def normalised(strings: Sequence[str]) -> list[str]:
    """Composed and decomposed accents are the same word."""
    if unicodedata.is_normalized("NFC", "\n".join(strings)):
        return list(strings)
    return [unicodedata.normalize("NFC", string) for string in strings]


@dataclass(frozen=True, eq=False)
class Column:
    """One string per token, as int32 `codes` into distinct `values`.

    Parameters
    ----------
    codes
        For each token, the position of its string in `values`.
    values
        The distinct strings.

    Examples
    --------
    >>> Column.from_strings(["to", "be", "to"]).values
    ['to', 'be']
    """

    codes: Ints
    values: list[str]

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> Column:
        return cls(*intern_strings(strings))

    @classmethod
    def concat(cls, columns: Sequence[Column]) -> Column:
        merged = cls.from_strings([value for column in columns for value in column.values])
        starts = offsets_of([len(column.values) for column in columns])
        codes = [merged.codes[start + column.codes] for start, column in zip(starts, columns, strict=False)]
        return cls(np.concatenate(codes), merged.values)

    def strings(self) -> list[str]:
        return np.array(self.values, object)[self.codes].tolist()

    def take(self, tokens: Ints) -> Column:
        """Those tokens' strings, with only the values they use, in order of first use."""
        codes = self.codes[tokens]
        first_use = np.full(len(self.values), len(codes))
        np.minimum.at(first_use, codes, np.arange(len(codes)))
        used = np.argsort(first_use)[: np.count_nonzero(first_use < len(codes))]
        renumbered = np.zeros(len(self.values), np.int32)
        renumbered[used] = np.arange(len(used))
        return Column(renumbered[codes], [self.values[code] for code in used.tolist()])

    def with_values(self, values: Sequence[str]) -> Column:
        """The column with each value replaced by its counterpart, which may merge some."""
        merged = Column.from_strings(values)
        return Column(merged.codes[self.codes], merged.values)

    def codes_in(self, index: Mapping[str, int]) -> Ints:
        """Each token's code in another numbering, or -1."""
        return np.array([index.get(value, -1) for value in self.values], np.int32)[self.codes]

    def equals(self, other: Column) -> Ints:
        """Whether each token has the same string in both columns."""
        return self.codes == other.codes_in({value: code for code, value in enumerate(self.values)})


def as_numbers(column: Column) -> Ints:
    """Each token's string as a whole number, or -1 if it is not one."""
    numbers = [int(value) if re.fullmatch("[0-9]{1,9}", value) else -1 for value in column.values]
    return np.array(numbers, np.int32)[column.codes]


@dataclass(frozen=True)
class Conventions:
    """What a file's format says about its columns. `esl_lab.corpus.formats` adds reading and writing.

    The defaults are those of a corpus that was built in memory, which is written as plain columns.
    """

    description: ClassVar[str] = "plain columns"
    is_plain: ClassVar[bool] = True
    is_treebank: ClassVar[bool] = False
    structure: tuple[int, ...] = ()
    """The positions of the file's columns that are only written back, such as a table's index."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences of tokens, each token a row of strings. Make one with `read_corpus` or `from_sentences`.

    Columns of a plain column file are called "1", "2", ... until a task names them. `notes` holds what is
    written back but never learned from: the comment and other lines `before` and `after` a token, and
    whatever else its format needs, such as a table's sentence numbers.

    Examples
    --------
    >>> corpus = Corpus.from_sentences([["We", "left"], ["They", "stayed"]])
    >>> len(corpus), corpus.n_tokens
    (2, 4)
    """

    columns: dict[str, Column]
    offsets: Ints
    """The first token of each sentence, and the number of tokens."""
    documents: Ints | None = None
    """The first sentence of each document, and the number of sentences, where documents are marked."""
    name: str = "the corpus"
    format: Conventions = Conventions()
    separator: str = "\t"
    notes: dict[str, Column] = field(default_factory=dict)
    lines: Ints | None = None
    """Each token's line in the file called `name`."""
    vectors: TokenVectors | None = None
    """A model with a dense block adds these for its task, and takes them away again."""

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[Sequence[str | Sequence[str]]], columns: Sequence[str] | None = None
    ) -> Corpus:
        """A corpus from lists of tokens.

        Parameters
        ----------
        sentences
            Lists of words, or of rows such as `("He", "PRP", "B-NP")`.
        columns
            A name for each column. By default they are numbered.

        Examples
        --------
        >>> corpus = Corpus.from_sentences([[("We", "PRP"), ("left", "VBD")]], ["word", "pos"])
        """
        sentences = list(sentences)
        if any(isinstance(sentence, str) for sentence in sentences):
            raise EslError("each sentence must be a list of tokens, not one string")
        tokens: list[Any] = list(chain.from_iterable(sentences))
        has_words = [issubclass(kind, str) for kind in set(map(type, tokens))]
        widths = {1} if tokens and all(has_words) else set(map(len, tokens))
        if len(set(has_words)) > 1 or len(widths | {len(columns)} if columns else widths) > 1:
            raise EslError("tokens must be all words, or all rows with the same number of columns")
        names = columns or [str(number + 1) for number in range(max(widths, default=1))]
        cells = tokens if all(has_words) else list(chain.from_iterable(tokens))
        try:
            table = {name: Column.from_strings(cells[i :: len(names)]) for i, name in enumerate(names)}
            for column in table.values():
                "".join(column.values)
        except TypeError:
            raise EslError("every column of a token must be a string") from None
        return cls(table, offsets_of([len(sentence) for sentence in sentences]))

    @classmethod
    def concat(cls, corpora: Sequence[Corpus]) -> Corpus:
        """Several corpora as one, in order.

        Parameters
        ----------
        corpora
            Corpora with the same columns.

        Examples
        --------
        >>> len(Corpus.concat([train, dev])) == len(train) + len(dev)
        True
        """
        first = corpora[0]
        if len(corpora) == 1:
            return first
        for other in corpora:
            if list(other.columns) != list(first.columns):
                raise EslError(
                    f"{first.name} has the columns {', '.join(first.columns)}, "
                    f"but {other.name} has {', '.join(other.columns)}"
                )
        has_documents = any(corpus.documents is not None for corpus in corpora)
        return replace(
            first,
            columns={name: Column.concat([corpus[name] for corpus in corpora]) for name in first.columns},
            offsets=offsets_of(np.concatenate([np.diff(corpus.offsets) for corpus in corpora])),
            documents=offsets_of(np.concatenate([np.diff(corpus.units) for corpus in corpora]))
            if has_documents
            else None,
            name=first.name if all(c.name == first.name for c in corpora) else f"{first.name} and others",
            notes={
                name: Column.concat([corpus.note(name) for corpus in corpora])
                for name in dict.fromkeys(name for corpus in corpora for name in corpus.notes)
            },
            lines=None,
            vectors=None,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, name: str) -> Column:
        if name not in self.columns:
            raise EslError(f"{self.name} has no column {name!r}. {suggestion(name, self.columns)}")
        return self.columns[name]

    def __repr__(self) -> str:
        columns = ", ".join(self.columns)
        return f"<Corpus {self.name}: {len(self):,} sentences, {self.n_tokens:,} tokens; {columns}>"

    def _repr_html_(self) -> str:
        """The first sentence, with a row for each column."""
        shown = np.arange(min(self.offsets[min(len(self), 1)], 25))
        rows = [(name, *column.take(shown).strings()) for name, column in self.columns.items()]
        title = f"{self.name}: {len(self):,} sentences, {self.n_tokens:,} tokens"
        return html_paragraph(title) + html_table(rows)

    @property
    def n_tokens(self) -> int:
        return int(self.offsets[-1])

    @property
    def is_named(self) -> bool:
        return "1" not in self.columns

    @property
    def is_plain(self) -> bool:
        """Whether the user chose the columns, so that by default the last is the answer to the others."""
        return self.format.is_plain

    @property
    def is_treebank(self) -> bool:
        """Whether the columns follow CoNLL-U, where `_` is a blank, and FEATS and MISC list attributes."""
        return self.format.is_treebank

    @property
    def format_name(self) -> str:
        """The file's format in words, for messages."""
        return self.format.description

    @property
    def file_columns(self) -> list[str | None]:
        """The columns as a user counts them in the file, with `None` for each that is only written back."""
        names: list[str | None] = list(self.columns)
        for position in self.format.structure:
            names.insert(position, None)
        return names

    @property
    def units(self) -> Ints:
        """Offsets, in sentences, of what a split must keep whole: documents if marked, else sentences."""
        return np.arange(len(self) + 1) if self.documents is None else self.documents

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the tokens and their grouping, whatever the file's spacing, compression or name."""
        digest = hashlib.sha256(self.offsets.astype("<i8").tobytes() + self.units.astype("<i8").tobytes())
        for column in self.columns.values():
            canonical = column.take(np.arange(self.n_tokens))
            digest.update(canonical.codes.astype("<i4").tobytes() + json.dumps(canonical.values).encode())
        return digest.hexdigest()

    def note(self, name: str) -> Column:
        return self.notes.get(name) or Column(np.zeros(self.n_tokens, np.int32), [""])

    def locate(self, token: int) -> str:
        """Where a token is, for messages."""
        if self.lines is not None:
            return f"{self.name}, line {self.lines[token]}"
        sentence = np.searchsorted(self.offsets, token, side="right") - 1
        return f"{self.name}, sentence {sentence + 1}, token {token - self.offsets[sentence] + 1}"

    def sentences(self, column: str) -> list[list[str]]:
        """One column's strings, sentence by sentence.

        Parameters
        ----------
        column
            The column's name.

        Examples
        --------
        >>> Corpus.from_sentences([["We", "left"]], ["word"]).sentences("word")
        [['We', 'left']]
        """
        strings = self[column].strings()
        return [strings[start:end] for start, end in pairwise(self.offsets.tolist())]

    def select(self, sentences: ArrayLike) -> Corpus:
        """The sentences with these numbers, in this order.

        Parameters
        ----------
        sentences
            The sentences' numbers, counted from 0.

        Examples
        --------
        >>> len(train.select([0, 5]))
        2
        """
        chosen = np.asarray(sentences, np.int64)
        tokens = members_of(self.offsets, chosen)
        documents = None
        if self.documents is not None:
            owners = owners_of(self.documents)[chosen]
            documents = np.append(np.flatnonzero(np.diff(owners, prepend=-1)), len(chosen))
        return replace(
            self,
            columns={name: column.take(tokens) for name, column in self.columns.items()},
            offsets=offsets_of(np.diff(self.offsets)[chosen]),
            documents=documents,
            notes={name: column.take(tokens) for name, column in self.notes.items()},
            lines=None if self.lines is None else self.lines[tokens],
            vectors=None if self.vectors is None else self.vectors.take(tokens),
        )

    def split(self, n_folds: int, fold: int) -> tuple[Corpus, Corpus]:
        """The rest, and one of `n_folds` contiguous folds.

        Folds are contiguous because neighbouring sentences share words, which would flatter a score.
        Documents stay whole if there are enough of them.

        Parameters
        ----------
        n_folds
            How many folds to cut the corpus into.
        fold
            Which to hold out, counted from 0.

        Examples
        --------
        >>> rest, held_out = train.split(5, 0)
        """
        if len(self) < n_folds:
            raise EslError(f"{self.name} has {len(self)} sentences, too few to cut into {n_folds} parts")
        units = self.units if len(self.units) > n_folds else np.arange(len(self) + 1)
        start, end = units[(len(units) - 1) * np.array([fold, fold + 1]) // n_folds]
        return self.select(np.r_[0:start, end : len(self)]), self.select(np.arange(start, end))

    def with_columns(self, columns: Mapping[str, Column]) -> Corpus:
        """The corpus with these columns in the place of their namesakes, or added at the end."""
        return self._with_only({**self.columns, **columns})

    def renamed(self, names: Sequence[str]) -> Corpus:
        return self._with_only(dict(zip(names, self.columns.values(), strict=True)))

    def _with_only(self, columns: dict[str, Column]) -> Corpus:
        """As `dataclasses.replace`, whose microseconds count when one sentence is predicted."""
        return Corpus(
            columns,
            self.offsets,
            self.documents,
            self.name,
            self.format,
            self.separator,
            self.notes,
            self.lines,
            self.vectors,
        )
