"""CoNLL-2012 files: documents between `#begin document` and `#end document`, with coreference last."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of, positions_in
from esl_lab.corpus.fields import AT_EACH_TAB, Lines
from esl_lab.corpus.formats.base import Format
from esl_lab.corpus.formats.token_lines import assemble, render_columns
from esl_lab.corpus.table import MAX_COLUMNS, Corpus
from esl_lab.errors import EslError

FULL_COLUMNS = (
    *("document", "part", "id", "word", "pos", "parse", "lemma", "frameset", "sense", "speaker", "ner"),
    *("arguments", "coref"),
)
_PARSE, _SPEAKER, _NER, _ARGUMENTS = map(FULL_COLUMNS.index, ("parse", "speaker", "ner", "arguments"))
_CORREF_PT_COLUMNS = ("id", "word", "lemma", "pos", "feats", "np_head", "coref")
_TAB, _NEWLINE, _SPACE = b"\t\n "
_LAST_HAS_BRACKETS = re.compile(r"\t\S*[()]\S*$")
_INNER_GAP, _ABSENT = "\x1f", "\0"


class Conll2012(Format):
    description = "CoNLL-2012"
    opening = r"(#.*\n\s*){0,20}?# ?begin document"

    def read(self, text: str, name: str) -> Corpus:
        lines = Lines(text)
        begins, ends = (
            lines.starting_with(f"#{word} document") | lines.starting_with(f"# {word} document")
            for word in ("begin", "end")
        )
        is_token = ~lines.is_blank & ~begins & ~ends
        # `#` is also a word, in the layouts that start with one.
        for line in np.flatnonzero(is_token & lines.starting_with("#")).tolist():
            is_token[line] = bool(re.fullmatch(r"#\S*\s(.*\s)?([-_]|\S*[()]\S*)", lines[line]))
        tokens = np.flatnonzero(is_token)
        _check_documents(begins, ends, is_token, name)
        if len(tokens) == 0:
            return replace(Corpus.from_sentences([], ["word", "coref"]), name=name, format=self)

        fields = _Fields(text, lines, tokens, name)
        names = fields.regroup()
        table = Lines(fields.data.tobytes().decode())
        columns = dict(
            zip(names, table.columns(np.arange(len(tokens)), AT_EACH_TAB, len(names)), strict=True)
        )
        # The closing line belongs with the sentence before it, so that a document can be moved whole.
        filled = np.flatnonzero(~lines.is_blank)
        next_filled = filled[np.minimum(np.searchsorted(filled, np.arange(len(lines))), len(filled) - 1)]
        corpus = assemble(
            lines, tokens, columns, begins, (lines.is_blank & ~ends[next_filled]) | begins, name
        )
        if (ends[:-2] & lines.is_blank[1:-1] & begins[2:]).any():
            # `write` takes away the blank line that a sentence's end puts after `#end document`.
            after = corpus.note("after")
            corpus.notes["after"] = after.with_values(
                [note + "\n" * ("end document" in note) for note in after.values]
            )
        return replace(corpus, format=self, separator="\t" if fields.has_tabs else " ")

    def write(self, corpus: Corpus) -> str:
        columns = dict(corpus.columns)
        for name, column in columns.items():
            if name == "arguments":
                columns[name] = column.with_values(
                    [v.replace(" ", _INNER_GAP) or _ABSENT for v in column.values]
                )
            elif name == "speaker" and corpus.separator == " ":
                columns[name] = column.with_values(
                    [value.replace(" ", _INNER_GAP) for value in column.values]
                )
        text = render_columns(replace(corpus, columns=columns))
        text = text.replace(corpus.separator + _ABSENT, "").replace(_INNER_GAP, corpus.separator)
        return re.sub(r"(\n# ?end document.*\n)\n", r"\1", text)

    def next_cut(self, text: str, start: int, by_document: bool) -> int | None:
        """Tokens are legal only inside a document, so a stream is never cut there."""
        return super().next_cut(text, start, by_document=True)


def _check_documents(begins: Flags, ends: Flags, is_token: Flags, name: str) -> None:
    marks = np.flatnonzero(begins | ends)
    last_mark = marks[np.searchsorted(marks, np.arange(len(begins)), "right") - 1]
    outside = np.flatnonzero(is_token & ~begins[last_mark])
    if len(outside):
        raise EslError(f"{name}, line {outside[0] + 1}: a token after #end document, with no #begin document")


class _Fields:
    """The token lines as bytes with a tab between fields, to be regrouped into a fixed number of columns."""

    def __init__(self, text: str, lines: Lines, tokens: Ints, name: str) -> None:
        self.lines, self.tokens, self.name = lines, tokens, name
        self.has_tabs = 2 * sum("\t" in lines[line] for line in tokens[:20]) > len(tokens[:20])
        source = np.frombuffer(text.encode() + b"\n", np.uint8)
        edges = np.zeros(len(source) + 1, np.int8)
        edges[lines.starts[tokens]] += 1
        edges[lines.ends[tokens] + 1] -= 1
        data = source[np.cumsum(edges[:-1], dtype=np.int8).view(bool)]
        data[np.cumsum(lines.ends[tokens] + 1 - lines.starts[tokens]) - 1] = _NEWLINE
        if not self.has_tabs:
            is_gap = (data == _SPACE) | (data == _TAB)
            data[is_gap] = _TAB
            data = data[~(is_gap & np.roll(is_gap, 1))]
        self.data, self.gaps, line_ends = data, np.flatnonzero(data == _TAB), np.flatnonzero(data == _NEWLINE)
        self.widths = np.diff(np.searchsorted(self.gaps, line_ends), prepend=0) + 1
        self.first_gaps = offsets_of(self.widths - 1)[:-1]
        self.first = [field.strip() for field in data[: line_ends[0]].tobytes().decode().split("\t")]
        if self.widths.max() > MAX_COLUMNS:
            raise EslError(f"{name}, line {tokens[self.widths.argmax()] + 1}: over {MAX_COLUMNS:,} columns")

    def regroup(self) -> list[str]:
        """The names of the columns that `data` then has."""
        first = self.first
        is_full = len(first) > _NER and first[2].isdecimal()
        if is_full and ("*" in first[_PARSE] or first[_NER].startswith(("*", "("))):
            return self._with_predicates()
        return self._of_one_width(is_full)

    def _with_predicates(self) -> list[str]:
        """Each predicate of a sentence adds a column. Together they become `arguments`."""
        widths, has_answers = self.widths, len(self.first) > _ARGUMENTS and "*" not in self.first[-1]
        n_arguments = widths - _ARGUMENTS - has_answers
        starts_sentence = np.diff(self.tokens, prepend=-2) > 1
        widest = np.maximum.reduceat(widths, np.flatnonzero(starts_sentence))[np.cumsum(starts_sentence) - 1]
        expected = np.maximum(widest, _ARGUMENTS + has_answers)
        self._refuse(widths < expected, expected)
        self._join(_ARGUMENTS, n_arguments)
        if has_answers:
            self.data = np.insert(self.data, self.gaps[self.first_gaps[n_arguments == 0] + _NER], _TAB)
        return list(FULL_COLUMNS[: None if has_answers else -1])

    def _of_one_width(self, is_full: bool) -> list[str]:
        """With tabs, an empty last column may be missing. With spaces, a speaker's name may hold some."""
        widths = self.widths
        width = usual = int(np.bincount(widths).argmax())
        wider = self.tokens[widths > usual][:50]
        if (
            self.has_tabs
            and len(wider)
            and all(_LAST_HAS_BRACKETS.search(self.lines[line]) for line in wider)
        ):
            width += 1
        is_odd = (widths < usual) | ((widths > width) & (self.has_tabs or not is_full))
        self._refuse(is_odd, np.full(len(widths), usual))
        if not is_full:
            return _short_names(self.first, width)
        surplus = np.maximum(widths - width, 0)
        self._join(_SPEAKER, surplus + 1)
        self._join(_ARGUMENTS + surplus, width - _ARGUMENTS - 1)
        return [*FULL_COLUMNS[: _ARGUMENTS + (width > _ARGUMENTS + 1)], "coref"][:width]

    def _join(self, first: Ints | int, n_fields: Ints | int) -> None:
        """On each line, make one field of several."""
        lowest = self.first_gaps + first
        self.data[self.gaps[positions_in(lowest, lowest + np.maximum(n_fields - 1, 0))]] = _SPACE

    def _refuse(self, is_odd: Flags, expected: Ints) -> None:
        if is_odd.any():
            odd = int(is_odd.argmax())
            raise EslError(
                f"{self.name}, line {self.tokens[odd] + 1}: {self.widths[odd]} columns where other lines "
                f"have {expected[odd]}: {self.lines[self.tokens[odd]][:80]!r}"
            )


def _short_names(first: list[str], width: int) -> list[str]:
    """The layouts that leave columns out, told apart by where the token's number stands."""
    if width >= 4 and first[1].isdecimal() and first[2].isdecimal():
        leading = list(FULL_COLUMNS[:_ARGUMENTS])
    elif first[0].isdecimal() and width in (6, 7):
        return list(_CORREF_PT_COLUMNS[:width])
    else:
        leading = ["id", "word", "pos"] if first[0] in ("0", "1") and width > 1 else ["word", "pos"]
    names = [*leading, *(f"col{number + 1}" for number in range(len(leading), width))][:width]
    return names if names[-1] == "word" else [*names[:-1], "coref"]
