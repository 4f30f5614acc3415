"""The files of two Portuguese quotation corpora, QuoTrees and GloboQuotes."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Flags, Ints, owners_of, positions_in
from esl_lab.corpus.fields import AT_BLANKS, AT_EACH_TAB, Lines
from esl_lab.corpus.mentions import Mentions, document_bounds, flagged, write_mentions
from esl_lab.corpus.plain import as_numbers, assemble, render_columns
from esl_lab.corpus.quotations import NOBODY, Quotations, read_quotations, write_quotations
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

_QUOTREES_COLUMNS = ("word", "pos", "dep", "author", "quote", "pattern")
_GLOBO_COLUMNS = (
    "word",
    "pos",
    "np",
    "ne",
    "ck",
    "clause",
    "gpq",
    "coref",
    "gquotestart",
    "gquoteend",
    "gquote",
)
_PIECE = re.compile(r"#(\d{1,9})")


def _runs(values: Ints, inside: Flags, bounds: Ints) -> tuple[Ints, Ints]:
    """The starts and ends of the longest stretches of one value that are inside and cross no bound."""
    joined = np.zeros(len(values) + 1, bool)
    joined[1:-1] = inside[:-1] & inside[1:] & (np.diff(values) == 0)
    joined[bounds] = False
    return np.flatnonzero(inside & ~joined[:-1]), np.flatnonzero(inside & ~joined[1:]) + 1


def _pieces(lines: Lines) -> dict[int, int]:
    """The number on each line such as `#12`."""
    found = (
        (line, _PIECE.fullmatch(lines[line])) for line in np.flatnonzero(lines.starting_with("#")).tolist()
    )
    return {line: int(match[1]) for line, match in found if match}


def _require(corpus: Corpus, name: str, pattern: str) -> None:
    is_bad = ~flagged(corpus[name], re.compile(pattern).fullmatch)
    if is_bad.any():
        token = int(is_bad.argmax())
        value = corpus[name].values[corpus[name].codes[token]]
        raise EslError(f"{corpus.locate(token)}: {value!r} in the {name} column is not of the form {pattern}")


def _token_lines(lines: Lines, is_token: Flags, cut: int, width: int, name: str) -> Ints:
    tokens = np.flatnonzero(is_token)
    widths = lines.widths(tokens, cut)
    if (widths != width).any():
        odd = int(np.argmax(widths != width))
        raise EslError(f"{name}, line {tokens[odd] + 1}: {widths[odd]} columns where {width} are expected")
    return tokens


def parse_quotrees(text: str, name: str) -> Corpus:
    """Each feed is a document. The file has no sentence breaks, so they are guessed."""
    # One line of the published file has a tab inside its POS tag.
    lines = Lines(text.replace("<sam->)\t", "<sam->) "))
    starts_feed = np.zeros(len(lines), bool)
    starts_feed[list(_pieces(lines))] = True
    header = int(np.argmax(~lines.is_blank))
    lines.ends[header] = lines.starts[header]
    is_token = ~lines.is_blank & ~starts_feed & ~lines.starting_with("##")
    tokens = _token_lines(lines, is_token, AT_EACH_TAB, len(_QUOTREES_COLUMNS), name)
    columns = dict(zip(_QUOTREES_COLUMNS, lines.columns(tokens, AT_EACH_TAB, 6), strict=True))
    breaks = starts_feed.copy()
    breaks[tokens[flagged(columns["word"], {".", "!", "?"}.__contains__)] + 1] = True
    # Many feeds have lost their full stops. There, a capital that no name explains starts a sentence.
    is_capital = flagged(columns["word"], lambda word: word.istitle() and "_" not in word)
    is_capital &= flagged(columns["pos"], lambda tag: tag not in ("PROP", "N", "ADJ"))
    breaks[tokens[is_capital & np.roll(flagged(columns["pos"], bool), 1)]] = True
    corpus = assemble(lines, tokens, columns, starts_feed, breaks, name)
    _require(corpus, "author", r"-|\d{1,6}")
    _require(corpus, "quote", r"-|-1|\d{1,6}")

    bounds = document_bounds(corpus)
    found = []
    for column in (columns["quote"], columns["author"]):
        starts, ends = _runs(column.codes, flagged(column, "-".__ne__), bounds)
        found.append(Mentions(starts, ends, (owners_of(bounds)[starts] << 20) + as_numbers(column)[starts]))
    quotes, authors = found
    speakers = np.where(np.isin(quotes.entities, authors.entities), quotes.entities, NOBODY)
    answers = write_quotations(Quotations(replace(quotes, entities=speakers), authors), corpus.n_tokens)
    kept = {key: columns[key] for key in ("word", "pos", "dep", "pattern")}
    return replace(corpus, columns=kept | {"quote": answers}, format="quotrees")


def render_quotrees(corpus: Corpus) -> str:
    quotations = read_quotations(corpus, "quote")
    bounds = document_bounds(corpus)
    # Speakers are numbered from 0 in each feed.
    speakers, firsts = np.unique(quotations.authors.entities, return_index=True)
    feeds = owners_of(bounds)[quotations.authors.starts[firsts]]
    numbers = np.append(np.arange(len(feeds)) - np.searchsorted(feeds, feeds), NOBODY)
    values = ["-", *map(str, range(-1, len(speakers)))]
    columns = dict(corpus.columns)
    for key, spans in (("author", quotations.authors), ("quote", quotations.quotes)):
        codes = np.zeros(corpus.n_tokens, np.int32)
        covered = positions_in(spans.starts, spans.ends)
        own = np.where(spans.entities == NOBODY, NOBODY, numbers[np.searchsorted(speakers, spans.entities)])
        codes[covered] = np.repeat(own + 2, spans.ends - spans.starts)
        columns[key] = Column(codes, values)
    table = replace(corpus, columns={key: columns[key] for key in _QUOTREES_COLUMNS})
    return "\t".join(_QUOTREES_COLUMNS) + "\n" + render_columns(table).replace("\n\n", "\n")


def parse_globo(text: str, name: str) -> Corpus:
    """Written from a description of the files, so everything that it assumes is checked."""
    lines = Lines(text)
    filled = np.flatnonzero(~lines.is_blank)
    declared = tuple(re.findall(r"\w+", lines[filled[0]])[1:])
    if declared != _GLOBO_COLUMNS:
        raise EslError(f"{name}, line {filled[0] + 1}: the header must list {', '.join(_GLOBO_COLUMNS)}")
    pieces = _pieces(lines)
    if len(filled) < 2 or filled[1] not in pieces:
        raise EslError(f"{name}: a line such as #0 must follow the header")
    marks, numbers = np.array(list(pieces)), np.array(list(pieces.values()))
    is_token, starts_feed = ~lines.is_blank, np.zeros(len(lines), bool)
    is_token[
        [filled[0], *marks, *filled[np.minimum(np.searchsorted(filled, marks) + 1, len(filled) - 1)]]
    ] = False
    # A title, with an even number, and the body after it are one feed.
    starts_feed[marks[np.diff(numbers // 2, prepend=-1) != 0]] = True
    tokens = _token_lines(lines, is_token, AT_BLANKS, len(_GLOBO_COLUMNS), name)
    columns = dict(zip(_GLOBO_COLUMNS, lines.columns(tokens, AT_BLANKS, len(_GLOBO_COLUMNS)), strict=True))
    corpus = assemble(lines, tokens, columns, starts_feed, ~is_token, name)
    for key, pattern in (("coref", r"O|ref\d+"), ("gquote", "O|q"), ("gpq", r"O|r[1-9]\d{0,3}[+-]")):
        _require(corpus, key, pattern)

    bounds, entities, pointers = document_bounds(corpus), columns["coref"], columns["gpq"]
    feeds = owners_of(bounds)
    starts, ends = _runs(entities.codes, flagged(entities, "O".__ne__), corpus.offsets)
    mentions = Mentions(starts, ends, feeds[starts] * len(entities.values) + entities.codes[starts])
    is_quoted = flagged(columns["gquote"], "q".__eq__)
    steps = np.array([0 if value == "O" else int(value[-1] + value[1:-1]) for value in pointers.values], int)
    stray = np.flatnonzero((steps[pointers.codes] != 0) & ~is_quoted)
    if len(stray):
        raise EslError(f"{corpus.locate(stray[0])}: gpq names an author outside any quotation")
    starts, ends = _runs(pointers.codes, is_quoted, bounds)
    steps = steps[pointers.codes[starts]]
    before, after = np.searchsorted(mentions.ends, starts, "right"), np.searchsorted(mentions.starts, ends)
    chosen = np.where(steps < 0, before + steps, after + steps - 1).clip(-1, len(mentions))
    is_lost = (steps != 0) & (np.append(feeds[mentions.starts], -1)[chosen] != feeds[starts])
    if is_lost.any():
        raise EslError(f"{corpus.locate(starts[is_lost.argmax()])}: gpq points past the feed's mentions")
    speakers = np.where(steps == 0, NOBODY, np.append(mentions.entities, NOBODY)[chosen])
    quotations = Quotations(Mentions(starts, ends, speakers), mentions.take(np.unique(chosen[steps != 0])))
    kept = {key: columns[key] for key in ("word", "pos", "ne")}
    answers = {
        "coref": write_mentions(mentions, corpus, "coref"),
        "quote": write_quotations(quotations, len(feeds)),
    }
    return as_named(replace(corpus, columns=kept | answers))


def as_named(corpus: Corpus) -> Corpus:
    """The corpus as a file with a `#columns` line would give it, with `-DOCSTART-` before each document."""
    codes = np.zeros(corpus.n_tokens + 1, np.int32)
    codes[document_bounds(corpus)] = 1
    notes = {"before": Column(codes[:-1], ["", "-DOCSTART-\n\n"])}
    return replace(corpus, format="named", separator="\t", notes=notes)
