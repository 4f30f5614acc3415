"""Learned filters that keep likely boundaries and spans, and the span finder made of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints, members_of
from esl_lab.corpus.mentions import Mentions
from esl_lab.corpus.table import Column
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.features.dense import DenseBlock
from esl_lab.features.generator import Generator
from esl_lab.features.generators.efg import Efg
from esl_lab.features.rows import FIRST_POSITION, Family, Rows, TrainingRows
from esl_lab.learners.settings import LearnerSettings
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.tasks.dense import vector_feature
from esl_lab.tasks.documents.filter_problem import ROWS_PER_EXAMPLE, FilterProblem
from esl_lab.tasks.documents.scans import likely_ends
from esl_lab.tasks.documents.tables import (
    COUNTS,
    Table,
    Vocabulary,
    binned,
    named,
    picked,
    plain_rows,
    yes_no,
)
from esl_lab.tasks.documents.text import Text, nearest
from esl_lab.tasks.lexicon import BEFORE

# Every system of a comparison gets the same candidates, so filters have settings and a seed of their own.
FEATURES = Efg(trees=4, max_length=3, max_templates=60, damping=0.7, confidence=None, max_rows=60_000)
LEARNER = LearnerSettings(epochs=4, margin=100)
_DENSE_WEIGHT, _DENSE_DROPOUT = 30.0, 0.1
_MOST_GOLD_WEIGHT = 8.0
_N_FOLDS = 3
_GRADE_SHARES = (0.02, 0.06, 0.15, 0.3, 0.45, 0.6, 0.8)
_N_GRADES = len(_GRADE_SHARES) + 1
# Recall is not bought where fewer candidates than this are right.
_LEAST_YIELD = 0.005
_NEAREST_ENDS, _BEST_ENDS = 2, 4
_ROWS_PER_BLOCK = 64


@dataclass(frozen=True, eq=False)
class Described:
    """The tokens or spans that a filter is to judge."""

    text: Text
    table: Table
    starts: Ints
    lasts: Ints | None = None
    """The last token of each span. Tokens have none."""

    @property
    def vectors(self) -> TokenVectors | None:
        return self.text.corpus.vectors

    def positions(self) -> dict[str, Ints]:
        """If the text has vectors: the positions of each one's ends and of its two neighbours."""
        if self.vectors is None:
            return {}
        starts, lasts = self.starts, self.starts if self.lasts is None else self.lasts
        first, last = FIRST_POSITION + starts, FIRST_POSITION + lasts
        positions = {
            "vector[-1]": np.where(starts > self.text.sentence_starts[starts], first - 1, BEFORE),
            "vector[0]": first,
            "vector[1]": np.where(lasts + 1 < self.text.sentence_ends[lasts], last + 1, BEFORE),
        }
        return positions if self.lasts is None else positions | {"last.vector": last}

    def values(self, vocabulary: Vocabulary) -> Ints:
        codes = vocabulary.encode(self.table)
        if self.vectors is None:
            return codes
        return np.column_stack((codes, *self.positions().values())).astype(np.int32)


def _family(name: str, vocabulary: Vocabulary, vector_names: Sequence[str]) -> Family:
    return Family(name, [*vocabulary.features(), *map(vector_feature, vector_names)])


@dataclass(frozen=True, eq=False)
class Filter:
    name: str
    vocabulary: Vocabulary
    threshold: float
    """Scores below it are dropped."""
    certain: float
    """The threshold with the best F1."""
    grades: list[float]
    """The scores that part one grade from the next."""
    vector_names: Sequence[str] = ()

    @property
    def family(self) -> Family:
        return _family(self.name, self.vocabulary, self.vector_names)

    def scores(self, described: Described, generators: Generators) -> Floats:
        scorer = generators[self.name].scorer_with(described.vectors)
        return scorer.score(plain_rows(described.values(self.vocabulary)))[:, 0]

    def graded(self, scores: Floats) -> Column:
        return named(
            np.searchsorted(self.grades, scores), *(f"{n + 1} of {_N_GRADES}" for n in range(_N_GRADES))
        )


def learn_filter(
    name: str, described: Described, is_gold: Flags, recall: float
) -> tuple[Filter, Generator, Floats]:
    """Also each training row's score from a model that never saw it, for later stages to learn from."""
    documents, vectors = described.text.documents[described.starts], described.vectors
    vocabulary, vector_names = Vocabulary.learn(described.table, documents), list(described.positions())
    values, family = described.values(vocabulary), _family(name, vocabulary, vector_names)
    blocks = np.append(np.arange(0, len(values), _ROWS_PER_BLOCK), len(values))

    def rows_of(chosen: Ints) -> tuple[Rows, Ints]:
        members = members_of(blocks, chosen)
        return plain_rows(values[members]), is_gold[members].astype(np.int32)

    rows = TrainingRows(rows_of, len(blocks) - 1, int(is_gold.sum()))
    design = FEATURES.design_for(family, rows)
    gold_weight = min((len(is_gold) / (is_gold.sum() + 1)) ** 0.5, _MOST_GOLD_WEIGHT)

    def train(chosen: Flags) -> Generator:
        generator = FEATURES.build(family, rows, design)
        if vectors is not None:
            dense = DenseBlock.untrained(family, vectors.table.shape[1], _DENSE_WEIGHT, _DENSE_DROPOUT)
            generator = replace(generator, dense=dense)
        problem = FilterProblem(generator.scorer_with(vectors), values[chosen], is_gold[chosen], gold_weight)
        n_examples = int(chosen.sum()) // ROWS_PER_EXAMPLE + 1
        return Training().fit(Stage(problem, {name: generator}, np.arange(n_examples), LEARNER))[name]

    has_documents = documents.max(initial=0) >= 2 * _N_FOLDS
    folds = (
        documents % _N_FOLDS if has_documents else np.arange(len(values)) * _N_FOLDS // max(len(values), 1)
    )
    scores = np.zeros(len(values), np.float32)
    for fold in range(_N_FOLDS):
        scorer = train(folds != fold).scorer_with(vectors)
        scores[folds == fold] = scorer.score(plain_rows(values[folds == fold]))[:, 0]
    calibrated = replace(_calibrated(name, vocabulary, scores, is_gold, recall), vector_names=vector_names)
    return calibrated, train(np.ones(len(values), bool)), scores


def _calibrated(name: str, vocabulary: Vocabulary, scores: Floats, is_gold: Flags, recall: float) -> Filter:
    lowest = float(np.finfo(np.float32).min)
    if is_gold.all() or not is_gold.any():
        return Filter(
            name, vocabulary, lowest if is_gold.any() else 0.0, lowest if is_gold.any() else 0.0, []
        )
    order = np.argsort(-scores, kind="stable")
    found = np.cumsum(is_gold[order])
    best = int(np.argmax(found / (np.arange(1, len(order) + 1) + found[-1])))
    # Half way to the next score, so that cleanly separated classes are cut in the gap between them.
    cuts = np.append((scores[order][:-1] + scores[order][1:]) / 2, lowest)
    worthwhile = int(np.argmax(found - _LEAST_YIELD * np.arange(len(order))))
    last = max(min(int(np.searchsorted(found, recall * found[-1])), worthwhile), best)
    threshold = float(cuts[last]) if recall < 1 else lowest
    grades = np.quantile(scores[is_gold & (scores >= threshold)], _GRADE_SHARES)
    return Filter(name, vocabulary, threshold, float(cuts[best]), grades.tolist())


def token_table(text: Text) -> Table:
    """What the filters of starts and ends see."""
    tokens, columns = np.arange(text.n_tokens), {"word": text.lower, "class": text.classes}
    columns |= {name: text.columns[name] for name in text.extra_inputs}
    if text.tags is not text.classes:
        columns["tag"] = text.tags
    table = {
        f"{name}[{offset}]": text.near(column, tokens, offset)
        for name, column in columns.items()
        for offset in range(-2, 3)
    }
    before, after = nearest(text.is_listed("speech"))
    far = 1 << 20
    return table | {
        "suffix": text.lower.with_values([word[-3:] for word in text.lower.values]),
        "name": yes_no(text.is_name),
        "quoted": yes_no(text.is_quoted),
        "repeats": binned(np.bincount(text.word_types)[text.word_types] - 1, COUNTS),
        "next_repeats": text.near(
            binned(np.bincount(text.word_types)[text.word_types] - 1, COUNTS), tokens, 1
        ),
        "to_sentence_end": binned(text.sentence_ends - tokens - 1, COUNTS),
        "speech_in_sentence": named(
            (before >= text.sentence_starts) + 2 * (after < text.sentence_ends),
            "no",
            "before",
            "after",
            "both",
        ),
        "since_speech": binned(np.where(before >= text.sentence_starts, tokens - before, far)),
        "until_speech": binned(np.where(after < text.sentence_ends, after - tokens, far)),
    }


@dataclass(frozen=True, eq=False)
class Found:
    """The spans that a finder kept, with its opinion of each."""

    spans: Mentions
    scores: Floats
    grades: Column
    is_certain: Flags

    @classmethod
    def given(cls, spans: Mentions) -> "Found":
        """Spans from the input. Their entities are forgotten."""
        bare = Mentions.of(spans.starts, spans.ends)
        return cls(bare, np.zeros(len(bare)), named(np.zeros(len(bare)), "given"), np.ones(len(bare), bool))


Describe = Callable[[Text, Mentions], Table]
Score = Callable[[str, Described, Callable[[Mentions], Flags]], tuple[Filter, Floats]]


class SpanFinder:
    """Filters the spans that rules propose, and perhaps those from likely starts to likely ends."""

    def __init__(self, name: str, describe: Describe, learns_boundaries: bool) -> None:
        self.name, self.describe, self.learns_boundaries = name, describe, learns_boundaries
        self.filters: dict[str, Filter] = {}
        self.longest = 0

    def fit(self, text: Text, proposed: Mentions, gold: Mentions, recall: float) -> tuple[Found, Generators]:
        generators: Generators = {}
        self.longest = int(np.quantile(gold.ends - gold.starts, 0.99, method="higher")) if len(gold) else 0

        def learn(
            name: str, described: Described, is_gold: Callable[[Mentions], Flags]
        ) -> tuple[Filter, Floats]:
            self.filters[name], generators[name], scores = learn_filter(
                name, described, is_gold(gold), recall
            )
            return self.filters[name], scores

        return self._search(text, proposed, learn), generators

    def find(self, text: Text, proposed: Mentions, generators: Generators) -> Found:
        def score(name: str, described: Described, *_: Any) -> tuple[Filter, Floats]:
            return self.filters[name], self.filters[name].scores(described, generators)

        return self._search(text, proposed, score)

    def _search(self, text: Text, proposed: Mentions, score: Score) -> Found:
        spans, opinions = proposed, {}
        if self.learns_boundaries:
            tokens = np.arange(text.n_tokens)
            described = Described(text, token_table(text), tokens)
            first, first_scores = score(
                f"{self.name}_starts", described, lambda gold: np.isin(tokens, gold.starts)
            )
            last, last_scores = score(
                f"{self.name}_ends", described, lambda gold: np.isin(tokens + 1, gold.ends)
            )
            starts = np.flatnonzero(first_scores >= first.threshold)
            limits = np.minimum(text.sentence_ends[starts], starts + self.longest)
            likely = np.where(last_scores >= last.threshold, last_scores, -np.inf)
            ends = likely_ends(starts, limits, likely, _NEAREST_ENDS, _BEST_ENDS)
            starts, ends = starts[np.nonzero(ends)[0]], ends[ends > 0]
            spans = Mentions.of(np.append(proposed.starts, starts), np.append(proposed.ends, ends))
            n_starts, n_ends = (
                np.cumsum(first_scores >= first.certain),
                np.cumsum(last_scores >= last.certain),
            )
            opinions = {
                "start_grade": picked(first.graded(first_scores), spans.starts),
                "end_grade": picked(last.graded(last_scores), spans.ends - 1),
                "inner_starts": binned(n_starts[spans.ends - 1] - n_starts[spans.starts], COUNTS),
                "inner_ends": binned(
                    n_ends[np.maximum(spans.ends - 2, spans.starts)] - n_ends[spans.starts], COUNTS
                ),
            }
        whole, scores = score(
            self.name,
            Described(text, self.describe(text, spans) | opinions, spans.starts, spans.ends - 1),
            lambda gold: gold.find(spans.starts, spans.ends) >= 0,
        )
        kept = scores >= whole.threshold
        return Found(
            spans.take(kept), scores[kept], whole.graded(scores[kept]), scores[kept] >= whole.certain
        )

    def families(self) -> list[Family]:
        return [stage.family for stage in self.filters.values()]

    def to_state(self) -> dict[str, Any]:
        filters = [vars(stage) | {"vocabulary": stage.vocabulary.values} for stage in self.filters.values()]
        return {"learns_boundaries": self.learns_boundaries, "longest": self.longest, "filters": filters}

    @classmethod
    def from_state(cls, name: str, describe: Describe, state: Mapping[str, Any]) -> "SpanFinder":
        finder = cls(name, describe, bool(state["learns_boundaries"]))
        finder.longest = int(state["longest"])
        for stage in state["filters"]:
            finder.filters[stage["name"]] = Filter(**stage | {"vocabulary": Vocabulary(stage["vocabulary"])})
        return finder
