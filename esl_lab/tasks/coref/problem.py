"""Coreference in compiled code: the sieves, the rows of arcs, and the latent tree's side of training."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints
from esl_lab.compiled.kernels import inlined, kernel, unsigned
from esl_lab.compiled.memory import grown
from esl_lab.compiled.structs import Struct
from esl_lab.decoders.antecedents import ROOT, best_arc
from esl_lab.features.rows import Rows, column_numbers
from esl_lab.features.scorer import Scorer
from esl_lab.learners.problem import weighted_score

# How a key of the mention is set against a key of the antecedent.
EQUAL, OVERLAP, DISTANCE, SIZE = range(4)
# How an entity's key follows from its latest mention's and from that mention's antecedent's.
LATEST, UNION, TOTAL = range(3)
# The columns of `Graph.comparisons`, and those of `Graph.inherited`.
_HOW, _MINE, _THEIRS, _OF_ENTITY = range(4)
_RULE, _OWN_KEY, _ENTITY_KEY = range(3)
_PRONOUN_REACH = 200

Scored = tuple[Rows, Floats, Rows, Floats]
T = TypeVar("T")


class FirstKeys(NamedTuple):
    """The keys that kernels read by name. Two mentions agree if none from `gender` to `animacy` clash."""

    end: int
    start: int
    head: int
    gender: int
    number: int
    person: int
    animacy: int


class PairColumns(NamedTuple, Generic[T]):
    """The last columns of an arc's row, which are not comparisons of two keys. `pairs.py` describes them."""

    agrees: T
    nested: T
    nearer_agreeing: T
    nearer_same_head: T


_KEY: FirstKeys = column_numbers(FirstKeys)
_DERIVED: PairColumns[int] = column_numbers(PairColumns)


@inlined
def _agree(mine: Ints, theirs: Ints) -> bool:
    clash = False
    for key in range(_KEY.gender, _KEY.animacy + 1):
        clash |= (mine[key] != theirs[key]) & (mine[key] != 0) & (theirs[key] != 0)
    return not clash


@kernel
def sieve(
    keys: Ints, firsts: Ints, is_pronoun: Flags, previous: Ints, window: int, n_agreeing: int, n_matching: int
) -> tuple[Ints, Ints]:
    """Each mention's candidate antecedents, nearest first: offsets, and the candidates.

    `firsts` has the first mention of each one's document. `previous`, of shape (mentions, strings), has
    the flat place of the last earlier entry with the same string, or -1.
    """
    n_mentions, n_strings = previous.shape
    offsets, found = np.zeros(n_mentions + 1, np.int64), np.empty(1024, np.int32)
    taken_by = np.full(n_mentions, -1)
    count = 0
    for mention in range(n_mentions):
        found = grown(found, count + window + n_agreeing + n_strings * n_matching)
        first, wanted = count, n_agreeing if is_pronoun[mention] else 0
        taken_by[mention] = mention
        for other in range(mention - 1, max(firsts[mention], mention - window - _PRONOUN_REACH) - 1, -1):
            if mention - other > window:
                if wanted == 0:
                    break
                if not _agree(keys[mention], keys[other]):
                    continue
                wanted -= 1
            found[count], taken_by[other] = other, mention
            count += 1
        for string in range(n_strings):
            entry = previous[mention, string]
            for _ in range(n_matching):
                if entry < 0:
                    break
                other = entry // n_strings
                if taken_by[other] != mention:
                    taken_by[other], place = mention, count
                    while place > first and found[place - 1] < other:
                        found[place] = found[place - 1]
                        place -= 1
                    found[place] = other
                    count += 1
                entry = previous[other, entry % n_strings]
        offsets[mention + 1] = count
    return offsets, found[:count]


class Graph(Struct):
    """Mentions and the arcs that passed the sieves."""

    attributes: Ints
    """(mentions, features): the coded features of each mention alone."""
    keys: Ints
    """(mentions, keys). Those of entities change as arcs are chosen."""
    comparisons: Ints
    """(features, 4): how to compare, the mention's key, the antecedent's, and whether that is an entity's."""
    inherited: Ints
    """(entity keys, 3): how it is inherited, the mention's own key, and the entity's."""
    bins: Ints
    offsets: Ints
    antecedents: Ints
    newest: Ints
    """For each arc, the mention that holds the keys of the antecedent's entity as the arc finds it."""
    entities: Ints
    """Each mention's entity, as its first mention."""
    latest: Ints
    """Each entity's last mention so far."""

    @kernel
    def arc_rows(self, first: int, last: int) -> Rows:
        """For a run of mentions: the features of both ends, the comparisons, and the derived features."""
        attributes, keys, comparisons, bins = self.attributes, self.keys, self.comparisons, self.bins
        offsets, antecedents, newest = self.offsets, self.antecedents, self.newest
        n_own, farthest = attributes.shape[1], len(bins) - 1
        derived = 2 * n_own + len(comparisons)
        values = np.empty((offsets[last] - offsets[first], derived + len(_DERIVED)), np.int32)
        for mention in range(first, last):
            mine = keys[mention]
            n_agreeing = n_same_head = 0
            for arc in range(offsets[mention], offsets[mention + 1]):
                other, row = unsigned(antecedents[arc]), unsigned(arc - offsets[first])
                theirs, entity = keys[other], unsigned(newest[arc])
                for feature in range(n_own):
                    values[row, unsigned(feature)] = attributes[unsigned(mention), unsigned(feature)]
                    values[row, unsigned(n_own + feature)] = attributes[other, unsigned(feature)]
                for feature in range(len(comparisons)):
                    how = comparisons[feature, _HOW]
                    a = mine[comparisons[feature, _MINE]]
                    holder = entity if comparisons[feature, _OF_ENTITY] else other
                    b = keys[holder, comparisons[feature, _THEIRS]]
                    # Arithmetic stands in for branches here, which the processor could not predict.
                    is_known = (a != 0) & (b != 0)
                    if how == EQUAL:
                        value = is_known * (1 + (a == b))
                    elif how == OVERLAP:
                        shared = a & b
                        value = is_known * (
                            1 + (shared & (shared - 1) != 0) + (shared == a) + 2 * (shared == b)
                        )
                    else:
                        value = bins[min(abs(b - a * (how == DISTANCE)), farthest)]
                    values[row, unsigned(2 * n_own + feature)] = value
                agrees = _agree(mine, theirs)
                values[row, derived + _DERIVED.agrees] = agrees
                start = mine[_KEY.start]
                nesting = (start < theirs[_KEY.end]) + (start == theirs[_KEY.start])
                values[row, derived + _DERIVED.nested] = nesting
                values[row, derived + _DERIVED.nearer_agreeing] = bins[min(n_agreeing, farthest)]
                values[row, derived + _DERIVED.nearer_same_head] = bins[min(n_same_head, farthest)]
                n_agreeing += agrees
                n_same_head += mine[_KEY.head] == theirs[_KEY.head]
        return Rows(values, np.empty(0, np.int32))

    @kernel
    def root_rows(self, first: int, last: int) -> Rows:
        return Rows(self.attributes[first:last], np.empty(0, np.int32))

    @kernel
    def inherit(self, parents: Ints, first: int, last: int) -> None:
        """Let the entity keys of a run of mentions describe the entities that these parents build."""
        keys, inherited, entities, latest = self.keys, self.inherited, self.entities, self.latest
        offsets, antecedents, newest = self.offsets, self.antecedents, self.newest
        for mention in range(first, last):
            before = parents[mention]
            entity = entities[mention] = mention if before == ROOT else entities[before]
            if before != ROOT:
                before = latest[entity]
            latest[entity] = mention
            if mention + 1 < len(keys):
                for arc in range(offsets[mention + 1], offsets[mention + 2]):
                    newest[arc] = latest[entities[antecedents[arc]]]
            for index in range(len(inherited)):
                how, key = inherited[index, _RULE], inherited[index, _ENTITY_KEY]
                own = keys[mention, inherited[index, _OWN_KEY]]
                earlier = 0 if before == ROOT else keys[before, key]
                if how == TOTAL:
                    keys[mention, key] = own + earlier
                elif how == UNION:
                    keys[mention, key] = own | earlier
                else:
                    keys[mention, key] = own if own else earlier


class Linker(Struct):
    graph: Graph
    arcs: Scorer
    roots: Scorer

    @kernel
    def score(self, first: int, last: int) -> Scored:
        arc_rows, root_rows = self.graph.arc_rows(first, last), self.graph.root_rows(first, last)
        return arc_rows, self.arcs.score(arc_rows).ravel(), root_rows, self.roots.score(root_rows).ravel()

    @kernel
    def link(self, first: int, last: int, parents: Ints) -> None:
        """Choose parents from left to right, so that each mention sees the entities built so far."""
        graph = self.graph
        for mention in range(first, last):
            _, arc_scores, _, root_scores = self.score(mention, mention + 1)
            arc = best_arc(root_scores[0], arc_scores, np.zeros(len(arc_scores), np.bool_), 0.0, 0.0)
            parents[mention] = ROOT if arc == ROOT else graph.antecedents[graph.offsets[mention] + arc]
            graph.inherit(parents, mention, mention + 1)


class TreeProblem(Struct):
    """An example is a run of mentions. A part is an arc's row, or, below 0, a mention's link to the root."""

    linker: Linker
    examples: Ints
    is_right: Flags
    """For each arc, whether its ends are in one gold entity."""
    is_latent: bool
    root_loss: float
    false_link_loss: float
    parents: Ints
    """What the model chose for each mention when it last saw it."""

    @kernel
    def score(self, example: int) -> Scored:
        return self.linker.score(self.examples[example], self.examples[example + 1])

    @kernel
    def gold(self, example: int, scored: Scored) -> Ints:
        return self._tree(example, scored, -np.inf, not self.is_latent)

    @kernel
    def decode(self, example: int, scored: Scored, margin: float) -> Ints:
        return self._tree(example, scored, margin, False)

    @kernel
    def _tree(self, example: int, scored: Scored, margin: float, takes_closest: bool) -> Ints:
        """A margin of minus infinity forbids every wrong arc."""
        offsets, antecedents = self.linker.graph.offsets, self.linker.graph.antecedents
        first, last = self.examples[example], self.examples[example + 1]
        parts = np.empty(last - first, np.int64)
        n_roots, n_arcs, arcs = 0, 0, np.empty(last - first, np.int64)
        for mention in range(first, last):
            start, end = offsets[mention], offsets[mention + 1]
            scores, root_score = (
                scored[1][start - offsets[first] : end - offsets[first]],
                scored[3][mention - first],
            )
            is_right = self.is_right[start:end]
            closest = ROOT
            for arc in range(end - start - 1, -1, -1):
                closest = arc if is_right[arc] else closest
            if margin < 0:
                is_fixed = takes_closest or closest == ROOT
                best = closest if is_fixed else best_arc(root_score, scores, is_right, margin, margin)
                own = best_arc(root_score, scores, is_right, 0.0, 0.0)
                self.parents[mention] = ROOT if own == ROOT else antecedents[start + own]
            elif closest == ROOT:
                best = best_arc(root_score, scores, is_right, 0.0, margin * self.false_link_loss)
            else:
                if not self.is_latent:
                    is_right = np.zeros(end - start, np.bool_)
                    is_right[closest] = True
                best = best_arc(root_score, scores, is_right, margin * self.root_loss, margin)
            if best == ROOT:
                parts[n_roots] = mention - last
                n_roots += 1
            else:
                arcs[n_arcs] = start - offsets[first] + best
                n_arcs += 1
        for index in range(n_arcs):
            parts[n_roots + index] = arcs[index]
        return parts

    @kernel
    def update(self, example: int, scored: Scored, parts: Ints, amounts: Floats, step: int) -> None:
        rows, n_roots = _rows_by_family(scored, parts)
        labels = np.zeros(len(parts), np.int64)
        self.linker.roots.update(scored[2], rows[:n_roots], labels[:n_roots], amounts[:n_roots], step)
        self.linker.arcs.update(scored[0], rows[n_roots:], labels[n_roots:], amounts[n_roots:], step)

    @kernel
    def weigh(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        rows, n_roots = _rows_by_family(scored, parts)
        labels = np.zeros(len(parts), np.int64)
        of_roots = weighted_score(self.linker.roots, scored[2], rows[:n_roots], labels, amounts)
        return of_roots + weighted_score(
            self.linker.arcs, scored[0], rows[n_roots:], labels, amounts[n_roots:]
        )

    @kernel
    def loss(self, example: int, scored: Scored, parts: Ints, amounts: Floats) -> float:
        """The sum of the wrong links' losses, as `decode` counts them."""
        offsets, mention, total = self.linker.graph.offsets, self.examples[example], 0.0
        first_arc = offsets[mention]
        for index, part in enumerate(parts):
            if amounts[index] > 0:
                continue
            if part < 0:
                total += self.root_loss
            elif not (self.is_latent and self.is_right[first_arc + part]):
                while offsets[mention + 1] <= first_arc + part:
                    mention += 1
                has_antecedent = self.is_right[offsets[mention] : offsets[mention + 1]].any()
                total += 1.0 if has_antecedent else self.false_link_loss
        return total


@kernel
def _rows_by_family(scored: Scored, parts: Ints) -> tuple[Ints, int]:
    """Each part's row in its family, and how many of the first parts are links to the root."""
    rows, n_roots = np.empty(len(parts), np.int64), 0
    for index, part in enumerate(parts):
        rows[index] = part + len(scored[3]) if part < 0 else part
        n_roots += part < 0
    return rows, n_roots
