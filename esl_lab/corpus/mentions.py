"""Mentions of entities, and the brackets that spell them: `(7`, `7)` and `(7)`, in a column or in MISC."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from esl_lab.arrays import Flags, Ints, members_of, offsets_of, owners_of
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError

NOTHING = "-"
MISC = "misc"
PLACEHOLDERS = ("-", "_", "", "O", "na")

Bracket = tuple[str, str, bool]
"""What pairs it with its partner, its span's label, and whether it opens."""

_BRACKET = re.compile(r"\(([^()|\s]+)(\)?)|([^()|\s]+)\)")
ENTITY = "Entity="
ON_EMPTY_NODE = re.compile(r"^(\d+\.\d+\s.*\s)(\S*Entity=\S*)$", re.MULTILINE)
# Parts the brackets that were moved from an empty node, as `|` would end the attribute.
_MOVED = "¦"
_TREE_CELL = re.compile(r"((?:\([^()*\s]+)*)\*?(\)*)")
_OTHER_FIELD_FIRST = re.compile(r"# ?global\.Entity ?= ?\S+-(eid|GRP)\b.*")
_LATER_PART = re.compile(r".*\[(?!1/)\d+/\d+\]")


@dataclass(frozen=True, eq=False)
class Mentions:
    """Distinct spans in reading order, outer ones first. No entity's number recurs in another document."""

    starts: Ints
    ends: Ints
    entities: Ints

    @classmethod
    def of(cls, starts: Ints, ends: Ints, entities: Ints | None = None) -> "Mentions":
        """A span that is listed twice stays with its lowest entity. By default each is its own entity."""
        order = np.lexsort((-ends, starts) if entities is None else (entities, -ends, starts))
        order = order[(np.diff(starts[order], prepend=-1) != 0) | (np.diff(ends[order], prepend=-1) != 0)]
        numbers = np.arange(len(order)) if entities is None else entities[order]
        return cls(*(array.astype(np.int64) for array in (starts[order], ends[order], numbers)))

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Ints | Flags) -> "Mentions":
        return Mentions(self.starts[chosen], self.ends[chosen], self.entities[chosen])

    def find(self, starts: Ints, ends: Ints) -> Ints:
        """The number of the mention with each of these spans, or -1."""
        keys = np.append((self.starts << 32) - self.ends, np.iinfo(np.int64).max)
        wanted = (starts.astype(np.int64) << 32) - ends
        places = np.searchsorted(keys, wanted)
        return np.where(keys[places] == wanted, places, -1)

    def entities_at(self, starts: Ints, ends: Ints) -> Ints:
        """The entity of each of these spans, or -1."""
        return np.append(self.entities, -1)[self.find(starts, ends)]

    def outermost(self) -> "Mentions":
        """Those that overlap no earlier one."""
        return self.take(self.starts >= np.maximum.accumulate(np.append(0, self.ends))[:-1])

    @property
    def is_singleton(self) -> Flags:
        return np.bincount(self.entities)[self.entities] == 1


def document_bounds(corpus: Corpus) -> Ints:
    """Each document's first token, and the number of tokens. A corpus without marks is one document."""
    return corpus.offsets[[0, -1] if corpus.documents is None else corpus.documents].astype(np.int64)


def in_order_of_appearance(keys: Ints) -> Ints:
    """Equal keys get equal numbers, counted from 0 as they first appear."""
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[which]


def read_labelled(corpus: Corpus, name: str) -> Spans:
    """The spans of a column of brackets, in order of opening, with their labels as types."""
    if name != MISC:
        return _paired(corpus, name, _labelled_brackets)
    _check_entity_header(corpus)
    return _paired(corpus.with_columns({MISC: _moved_off_empty_nodes(corpus)}), MISC, _entity_brackets)


def _check_entity_header(corpus: Corpus) -> None:
    """Entities are told apart by a bracket's first field, so it must be their id."""
    for note in corpus.note("before").values:
        if "global.Entity" in note and (found := _OTHER_FIELD_FIRST.search(note)):
            raise EslError(
                f"{corpus.name} has `{found[0]}`, but an entity's id must come first, as in CorefUD. "
                "Convert it with udapi, or use a later release of the corpus."
            )


def _moved_off_empty_nodes(corpus: Corpus) -> Column:
    """MISC, with the brackets of empty nodes on the nearest words inside. Mentions with no word are lost."""
    misc = corpus[MISC]
    opened: dict[int, list[str]] = defaultdict(list)
    closed: dict[int, list[str]] = defaultdict(list)
    for side, shift in (("before", 0), ("after", 1)):
        notes = corpus.note(side)
        for token in np.flatnonzero(flagged(notes, _has_empty_node_entity)).tolist():
            for _, cell in ON_EMPTY_NODE.findall(notes.values[notes.codes[token]]):
                for label, _, opens in _entity_brackets(cell) or ():
                    if opens:
                        opened[token + shift].append(label)
                    elif label in opened[token + shift]:
                        opened[token + shift].remove(label)
                    else:
                        closed[token + shift - 1].append(label)
    cells = {}
    for token in {*opened, *closed} - {-1, corpus.n_tokens}:
        own = _entity_brackets(misc.values[misc.codes[token]]) or ()
        spelt = [f"({label}" for label in opened[token]]
        spelt += [f"({label}" if opens else f"{label})" for label, _, opens in own]
        cells[token] = ENTITY + _MOVED.join(spelt + [f"{label})" for label in closed[token]])
    return with_cells(misc, cells) if cells else misc


def _has_empty_node_entity(note: str) -> bool:
    return ENTITY in note and bool(ON_EMPTY_NODE.search(note))


def read_tree(corpus: Corpus, name: str) -> Spans:
    """The spans of a column such as `(S(NP*`, `*`, `*))`, in order of opening."""
    return _paired(corpus, name, _tree_brackets)


def read_mentions(corpus: Corpus, name: str) -> Mentions:
    spans = read_labelled(corpus, name)
    labels = spans.types
    if name == MISC:
        # A discontinuous mention is known by its first part.
        spans = spans.take(np.flatnonzero(~flagged(labels, _LATER_PART.fullmatch)))
        labels = spans.types.with_values([label.partition("[")[0] for label in spans.types.values])
    documents = np.searchsorted(document_bounds(corpus), spans.starts, "right")
    entities = in_order_of_appearance(documents * len(labels.values) + labels.codes)
    return Mentions.of(spans.starts, spans.ends, entities)


def mention_repairs(corpus: Corpus, name: str) -> list[str]:
    """A note for each kind of mention that `read_mentions` drops or cuts short, with its first place."""
    spans, notes = read_labelled(corpus, name), []

    def report(place: str, count: int, problem: str) -> None:
        notes.append(f"{place}: {problem} ({count:,} in all)")

    if name == MISC:
        if zeros := _zero_mentions(corpus):
            report(zeros[0], len(zeros), "a mention that has only empty nodes is dropped, and not scored")
        is_later = flagged(spans.types, _LATER_PART.fullmatch)
        if is_later.any():
            problem = "a later part of a discontinuous mention is dropped, and only the first is scored"
            report(corpus.locate(spans.starts[is_later.argmax()]), int(is_later.sum()), problem)
        spans = spans.take(np.flatnonzero(~is_later))
    is_repeat = np.ones(len(spans), bool)
    is_repeat[np.unique((spans.starts.astype(np.int64) << 32) + spans.ends, return_index=True)[1]] = False
    if is_repeat.any():
        problem = "a repeated mention is dropped, and its span stays with the entity that appears first"
        report(corpus.locate(spans.starts[is_repeat.argmax()]), int(is_repeat.sum()), problem)
    return notes


def _zero_mentions(corpus: Corpus) -> list[str]:
    """The place of each mention that opens and closes on empty nodes, with no word between."""
    places = []
    for side in ("before", "after"):
        notes = corpus.note(side)
        for token in np.flatnonzero(flagged(notes, _has_empty_node_entity)).tolist():
            note, opened = notes.values[notes.codes[token]], []
            for node in ON_EMPTY_NODE.finditer(note):
                for label, _, opens in _entity_brackets(node[2]) or ():
                    if opens:
                        opened.append(label)
                    elif label in opened:
                        opened.remove(label)
                        above = note.count("\n", 0, node.start())
                        places.append((token, above - note.count("\n") if side == "before" else above))
    if corpus.lines is None:
        return [corpus.locate(token) for token, _ in sorted(places)]
    return [f"{corpus.name}, line {corpus.lines[token] + shift}" for token, shift in sorted(places)]


def flagged(column: Column, test: Callable[[str], object]) -> Flags:
    """Whether each token's string passes a test, which runs once for each distinct string."""
    return np.array([bool(test(value)) for value in column.values], bool)[column.codes]


def _labelled_brackets(cell: str) -> list[Bracket] | None:
    if cell in PLACEHOLDERS:
        return []
    if _BRACKET.sub("", cell).strip("|"):
        return None
    brackets = []
    for opened, closed_at_once, closed in _BRACKET.findall(cell):
        label = opened or closed
        brackets += [(label, label, True)] * bool(opened) + [(label, label, False)] * bool(
            closed_at_once or closed
        )
    return brackets


def _entity_brackets(misc: str) -> list[Bracket] | None:
    """An opening bracket may carry attributes after its entity, as in `(7-person-new`."""
    cell = next((item[len(ENTITY) :] for item in misc.split("|") if item.startswith(ENTITY)), "")
    return _labelled_brackets(re.sub(r"-[^()]*", "", cell).replace(_MOVED, "|"))


def _tree_brackets(cell: str) -> list[Bracket] | None:
    if not (match := _TREE_CELL.fullmatch(cell)):
        return [] if cell in PLACEHOLDERS else None
    return [("", label, True) for label in match[1].split("(")[1:]] + [("", "", False)] * len(match[2])


def _paired(corpus: Corpus, name: str, parse: Callable[[str], list[Bracket] | None]) -> Spans:
    column = corpus[name]

    def fault(token: int, problem: str) -> EslError:
        return EslError(f"{corpus.locate(token)}: {column.values[column.codes[token]]!r} {problem}")

    parsed = [parse(value) for value in column.values]
    is_bad = np.array([cell is None for cell in parsed], bool)[column.codes]
    if is_bad.any():
        example = "(NP* or *)" if parse is _tree_brackets else "(7, 7) or (7)"
        raise fault(
            int(is_bad.argmax()), f"in the {name} column is neither brackets such as {example}, nor -"
        )
    listed = [bracket for cell in parsed for bracket in cell or ()]
    offsets = offsets_of([len(cell or ()) for cell in parsed])
    which = members_of(offsets, column.codes)
    tokens = np.repeat(np.arange(corpus.n_tokens), np.diff(offsets)[column.codes])
    partners = Column.from_strings([bracket[0] for bracket in listed])
    steps = np.array([1 if bracket[2] else -1 for bracket in listed], np.int64)[which]
    groups = owners_of(document_bounds(corpus))[tokens] * len(partners.values) + partners.codes[which]

    # Sorted by group and depth, each opening bracket stands just before its partner.
    order = np.argsort(groups, kind="stable")
    depths = np.cumsum(steps[order])
    ends_group = np.diff(groups[order], append=-1) != 0
    unbalanced = np.flatnonzero((depths < 0) | (ends_group & (depths > 0)))
    if len(unbalanced):
        at = int(unbalanced[0])
        if depths[at] < 0:
            raise fault(tokens[order[at]], "closes a bracket that is not open")
        opening = np.flatnonzero(depths[:at] == 0).max(initial=-1) + 1
        raise fault(tokens[order[opening]], "opens a bracket that its document never closes")
    pairs = order[np.lexsort((depths + (steps[order] < 0), groups[order]))].reshape(-1, 2)
    opens, closes = pairs[np.argsort(pairs[:, 0])].T
    labels = Column.from_strings([bracket[1] for bracket in listed])
    return Spans(tokens[opens], tokens[closes] + 1, labels.take(which[opens]))


def spell_brackets(
    starts: Ints, ends: Ints, labels: Sequence[str], joint: str = "|", attributes: Sequence[str] | None = None
) -> dict[int, str]:
    """The cell of each token that has brackets, for spans in reading order with outer ones first.

    A span's `attributes` follow its label in the opening bracket only.
    """
    closing: dict[int, list[str]] = defaultdict(list)
    opening: dict[int, list[str]] = defaultdict(list)
    spans = zip(starts.tolist(), ends.tolist(), labels, attributes or [""] * len(labels), strict=True)
    for start, end, label, own in spans:
        opening[start].append(f"({label}{own})" if end == start + 1 else f"({label}{own}")
        if end > start + 1:
            closing[end - 1].insert(0, f"{label})")
    cells = {}
    for token in sorted({*opening, *closing}):
        opened, closed = opening[token], closing[token]
        # A span that goes on must open after the closings, or one of them could be taken for its own.
        goes_on = bool(opened) and not opened[0].endswith(")")
        cells[token] = joint.join(closed + opened if goes_on else opened + closed)
    return cells


def with_cells(column: Column, cells: dict[int, str]) -> Column:
    """The column with other strings for some tokens."""
    codes = column.codes.copy()
    codes[list(cells)] = len(column.values) + np.arange(len(cells))
    return Column(codes, []).with_values([*column.values, *cells.values()])


def empty_column(n_tokens: int, value: str = NOTHING) -> Column:
    return Column(np.zeros(n_tokens, np.int32), [value])


def numbers_in_documents(mentions: Mentions, corpus: Corpus) -> Ints:
    """Each mention's entity, counted from 1 in each document, so that it reads the same among others."""
    numbers = in_order_of_appearance(mentions.entities)
    bounds = document_bounds(corpus)
    firsts = np.searchsorted(mentions.starts, bounds[np.searchsorted(bounds, mentions.starts, "right") - 1])
    return numbers - numbers[firsts] + 1


def write_mentions(mentions: Mentions, corpus: Corpus) -> Column:
    """A column with these mentions' brackets. For MISC, see `esl_lab.corpus.corefud`."""
    labels = list(map(str, numbers_in_documents(mentions, corpus).tolist()))
    return with_cells(empty_column(corpus.n_tokens), spell_brackets(mentions.starts, mentions.ends, labels))
