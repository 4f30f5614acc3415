"""Writing coreference into CoNLL-U as CorefUD's tools want it."""

import re
from dataclasses import replace

import numpy as np

from esl_lab.arrays import Ints, offsets_of, owners_of, positions_in
from esl_lab.corpus.mentions import (
    ENTITY,
    MISC,
    ON_EMPTY_NODE,
    Mentions,
    document_bounds,
    empty_column,
    numbers_in_documents,
    read_mentions,
    spell_brackets,
    with_cells,
)
from esl_lab.corpus.table import Column, Corpus, as_numbers

_HEADER = "# global.Entity = eid-etype-head-other\n"
_OLD_HEADER = re.compile(r"^# ?global\.Entity\b.*\n+", re.MULTILINE)
_ABOVE_HEADER = re.compile(r"(?:(?:.*\n)*# (?:newdoc|global\.columns).*\n+)?")
# These name entities by their ids, so they mean nothing beside other entities.
_OF_ENTITIES = (ENTITY, "Bridge=", "SplitAnte=", "Split=")


def write_entities(mentions: Mentions, corpus: Corpus) -> Column:
    """MISC with these mentions, such as `(2)`, in the place of all that it said of entities."""
    labels = list(map(str, numbers_in_documents(mentions, corpus).tolist()))
    return _misc_with(spell_brackets(mentions.starts, mentions.ends, labels, joint=""), corpus)


def with_file_ids(corpus: Corpus, documents_before: int) -> Corpus:
    """The corpus with its mentions spelt such as `(d1.e2--1)`: an id, an empty type, and the head's place.

    An id must be unique in its file, so it holds the document's number, which is known only on writing.
    """
    mentions = read_mentions(corpus, MISC)
    documents = documents_before + np.searchsorted(document_bounds(corpus), mentions.starts, "right")
    numbers = numbers_in_documents(mentions, corpus)
    ids = [f"d{document}.e{own}" for document, own in zip(documents.tolist(), numbers.tolist(), strict=True)]
    attributes = [f"--{head}" for head in _head_positions(mentions, corpus).tolist()]
    cells = spell_brackets(mentions.starts, mentions.ends, ids, joint="", attributes=attributes)
    return corpus.with_columns({MISC: _misc_with(cells, corpus)})


def _misc_with(cells: dict[int, str], corpus: Corpus) -> Column:
    misc = corpus.columns.get(MISC) or empty_column(corpus.n_tokens, "_")
    misc = misc.with_values([_with_entity(value, "") for value in misc.values])
    return with_cells(
        misc, {token: _with_entity(misc.values[misc.codes[token]], cell) for token, cell in cells.items()}
    )


def _head_positions(mentions: Mentions, corpus: Corpus) -> Ints:
    """In each mention, the place from 1 of the first word whose head lies outside it."""
    if "head" not in corpus.columns or len(mentions) == 0:
        return np.ones(len(mentions), np.int64)
    numbers = as_numbers(corpus["head"])
    heads = np.where(numbers > 0, corpus.offsets[owners_of(corpus.offsets)] + numbers - 1, -1)
    lengths = mentions.ends - mentions.starts
    words = positions_in(mentions.starts, mentions.ends)
    starts, ends = np.repeat(mentions.starts, lengths), np.repeat(mentions.ends, lengths)
    is_inner = (starts <= heads[words]) & (heads[words] < ends)
    return np.minimum.reduceat(np.where(is_inner, ends, words + 1) - starts, offsets_of(lengths)[:-1])


def _with_entity(misc: str, cell: str) -> str:
    if not cell and not any(key in misc for key in _OF_ENTITIES):
        return misc
    items = [item for item in misc.split("|") if item != "_" and not item.startswith(_OF_ENTITIES)]
    if cell:
        items.insert(sum(item < ENTITY for item in items), ENTITY + cell)
    return "|".join(items) or "_"


def with_entity_headers(corpus: Corpus) -> Corpus:
    """The corpus with the header of `with_file_ids` on each document, and no entities on its empty nodes.

    Brackets that were left there would be taken for part of a prediction.
    """

    def cleared(note: str) -> str:
        if "Entity" not in note:
            return note
        return ON_EMPTY_NODE.sub(lambda node: node[1] + _with_entity(node[2], ""), _OLD_HEADER.sub("", note))

    if corpus.n_tokens == 0:
        return corpus
    before, after = (
        note.with_values(list(map(cleared, note.values))) for note in map(corpus.note, ("before", "after"))
    )
    headed = {
        token: _ABOVE_HEADER.sub(
            lambda above: above[0] + _HEADER, before.values[before.codes[token]], count=1
        )
        for token in document_bounds(corpus)[:-1].tolist()
    }
    return replace(corpus, notes=corpus.notes | {"before": with_cells(before, headed), "after": after})
