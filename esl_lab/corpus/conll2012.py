"""CoNLL-2012 files: documents between `#begin document` and `#end document`, with coreference last."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Flags, Ints, offsets_of
from esl_lab.corpus.fields import AT_EACH_TAB, Lines
from esl_lab.corpus.formats import MAX_COLUMNS, assemble
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError

FULL_COLUMNS = (
    *("document", "part", "id", "word", "pos", "parse", "lemma", "frameset", "sense", "speaker", "ner"),
    *("arguments", "coref"),
)
_PARSE, _SPEAKER, _NER, _ARGUMENTS = map(FULL_COLUMNS.index, ("parse", "speaker", "ner", "arguments"))
_CORREF_PT_COLUMNS = ("id", "word", "lemma", "pos", "feats", "np_head", "coref")
_TAB, _NEWLINE, _SPACE = b"\t\n "
_INNER_GAP, _ABSENT = "\x1f", "\0"


def parse(text: str, name: str) -> Corpus:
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
        return replace(Corpus.from_sentences([], ["word", "coref"]), name=name, format="conll2012")

    has_tabs = 2 * sum("\t" in lines[line] for line in tokens[:20]) > len(tokens[:20])
    names, table = _as_table(text, lines, tokens, has_tabs, name)
    columns = dict(zip(names, table.columns(np.arange(len(tokens)), AT_EACH_TAB, len(names)), strict=True))
    # The closing line belongs with the sentence before it, so that a document can be moved whole.
    filled = np.flatnonzero(~lines.is_blank)
    next_filled = filled[np.minimum(np.searchsorted(filled, np.arange(len(lines))), len(filled) - 1)]
    corpus = assemble(lines, tokens, columns, begins, (lines.is_blank & ~ends[next_filled]) | begins, name)
    if (ends[:-2] & lines.is_blank[1:-1] & begins[2:]).any():
        # `render` takes away the blank line that a sentence's end puts after `#end document`.
        after = corpus.note("after")
        corpus.notes["after"] = after.with_values(
            [note + "\n" * ("end document" in note) for note in after.values]
        )
    return replace(corpus, format="conll2012", separator="\t" if has_tabs else " ")


def _check_documents(begins: Flags, ends: Flags, is_token: Flags, name: str) -> None:
    marks = np.flatnonzero(begins | ends)
    last_mark = marks[np.searchsorted(marks, np.arange(len(begins)), "right") - 1]
    outside = np.flatnonzero(is_token & ~begins[last_mark])
    if len(outside):
        raise EslError(f"{name}, line {outside[0] + 1}: a token after #end document, with no #begin document")


def _as_table(text: str, lines: Lines, tokens: Ints, has_tabs: bool, name: str) -> tuple[list[str], Lines]:
    """The columns' names, and the token lines with one tab between those columns and nowhere else."""
    source = np.frombuffer(text.encode() + b"\n", np.uint8)
    edges = np.zeros(len(source) + 1, np.int8)
    edges[lines.starts[tokens]] += 1
    edges[lines.ends[tokens] + 1] -= 1
    data = source[np.cumsum(edges[:-1], dtype=np.int8).view(bool)]
    data[np.cumsum(lines.ends[tokens] + 1 - lines.starts[tokens]) - 1] = _NEWLINE
    if not has_tabs:
        is_gap = (data == _SPACE) | (data == _TAB)
        data[is_gap] = _TAB
        data = data[~(is_gap & np.roll(is_gap, 1))]
    gaps, line_ends = np.flatnonzero(data == _TAB), np.flatnonzero(data == _NEWLINE)
    widths = np.diff(np.searchsorted(gaps, line_ends), prepend=0) + 1
    first_gaps = offsets_of(widths - 1)[:-1]
    first = data[: line_ends[0]].tobytes().decode().split("\t")
    if widths.max() > MAX_COLUMNS:
        raise EslError(f"{name}, line {tokens[widths.argmax()] + 1}: over {MAX_COLUMNS:,} columns")

    def refuse(is_odd: Flags, expected: int) -> None:
        if is_odd.any():
            odd = int(is_odd.argmax())
            raise EslError(
                f"{name}, line {tokens[odd] + 1}: {widths[odd]} columns where other lines have {expected}: "
                f"{lines[tokens[odd]][:80]!r}"
            )

    def join(first_gap: int, n_gaps: Ints) -> None:
        ranks = np.arange(len(gaps)) - np.repeat(first_gaps, widths - 1) - first_gap
        data[gaps[(ranks >= 0) & (ranks < np.repeat(n_gaps, widths - 1))]] = _SPACE

    usual = int(np.bincount(widths).argmax())
    is_full = len(first) > _NER and first[2].isdecimal()
    if is_full and ("*" in first[_PARSE] or first[_NER].startswith(("*", "("))):
        # Each predicate of a sentence adds a column.
        has_answers = len(first) > _ARGUMENTS and "*" not in first[-1]
        n_arguments = widths - _ARGUMENTS - has_answers
        sentences = np.cumsum(np.diff(tokens, prepend=-2) > 1) - 1
        widest = np.maximum.reduceat(widths, np.flatnonzero(np.diff(sentences, prepend=-1)))[sentences]
        refuse((widths < widest) | (n_arguments < 0), max(widest[(widths < widest).argmax()], _ARGUMENTS + 1))
        join(_ARGUMENTS, n_arguments - 1)
        if has_answers:
            data = np.insert(data, gaps[first_gaps[n_arguments == 0] + _NER], _TAB)
        names = list(FULL_COLUMNS[: None if has_answers else -1])
    else:
        # With tabs, an empty last column may have been trimmed. With spaces, a speaker's name may hold some.
        is_ragged = (
            has_tabs and widths.max() == usual + 1 and _ends_in_brackets(lines, tokens[widths > usual])
        )
        width = usual + is_ragged
        refuse((widths < usual) | ((widths > width) & (has_tabs or not is_full)), usual)
        names = _short_names(first, width)
        if is_full:
            n_arguments = np.full(len(widths), width - _ARGUMENTS - 1)
            join(_SPEAKER, widths - width)
            ranks = first_gaps + np.maximum(widths - width, 0) + _ARGUMENTS
            for extra in range(n_arguments[0] - 1):
                data[gaps[ranks + extra]] = _SPACE
            names = [*FULL_COLUMNS[: min(max(width - 1, _ARGUMENTS), _ARGUMENTS + 1)], "coref"][:width]
    return names, Lines(data.tobytes().decode())


def _ends_in_brackets(lines: Lines, chosen: Ints) -> bool:
    return all(re.search(r"\t\S*[()]\S*$", lines[line]) for line in chosen[:50])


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


def render(corpus: Corpus, render_columns: Callable[[Corpus], str]) -> str:
    columns = dict(corpus.columns)
    for name, column in columns.items():
        if name == "arguments":
            columns[name] = column.with_values([v.replace(" ", _INNER_GAP) or _ABSENT for v in column.values])
        elif name == "speaker" and corpus.separator == " ":
            columns[name] = column.with_values([value.replace(" ", _INNER_GAP) for value in column.values])
    text = render_columns(replace(corpus, columns=columns))
    text = text.replace(corpus.separator + _ABSENT, "").replace(_INNER_GAP, corpus.separator)
    return re.sub(r"(\n# ?end document.*\n)\n", r"\1", text)
