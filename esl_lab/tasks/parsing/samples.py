"""The training rows of arcs, siblings and grandparents, for choosing templates and counting features."""

from collections.abc import Sequence

import numpy as np

from esl_lab.arrays import Flags, Ints
from esl_lab.decoders.arc_graph import arcs_of, tree_parts
from esl_lab.features.rows import Family, Rows, TrainingRows, concat_rows
from esl_lab.tasks.parsing.features import ARCS, GRANDPARENTS, SIBLINGS
from esl_lab.tasks.parsing.problem import PartReader, Parts


def training_rows(
    reader: PartReader, family: Family, heads: Ints, guesses: Sequence[Ints] = ()
) -> TrainingRows:
    """Every candidate part or, given `guesses` at the heads, the parts in which each differs from gold.

    Over all candidates, the best templates for triples only tell good arcs from bad. Against a first-order
    model's guesses, they must tell what the arcs cannot.
    """
    offsets, kind = reader.sentences.offsets, (ARCS, SIBLINGS, GRANDPARENTS).index(family.name)

    def in_tree(parts: Parts, tree: Ints) -> Flags:
        sizes = [len(rows.values) for rows in (parts.arcs, parts.siblings, parts.grandparents)]
        flags = np.zeros(sum(sizes), bool)
        flags[tree_parts(parts.graph, arcs_of(parts.graph, tree), kind > 0)] = True
        return flags[sum(sizes[:kind]) :][: sizes[kind]]

    def rows_of(chosen: Ints) -> tuple[Rows, Ints]:
        blocks, classes = [], []
        for sentence in chosen.tolist():
            parts, start = reader.read(sentence), offsets[sentence]
            rows = (parts.arcs, parts.siblings, parts.grandparents)[kind]
            is_gold = in_tree(parts, heads[start:])
            if guesses:
                kept = np.concatenate([np.flatnonzero(in_tree(parts, g[start:]) != is_gold) for g in guesses])
                rows, is_gold = Rows(rows.values[kept], rows.members), is_gold[kept]
            blocks.append(rows)
            classes.append(is_gold)
        return concat_rows(blocks, family.set_flags), np.concatenate(classes).astype(np.int32)

    return TrainingRows(rows_of, len(offsets) - 1, len(heads))
