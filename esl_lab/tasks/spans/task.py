"""What the tasks that filter and rank share, whether their spans nest or lie side by side."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from esl_lab.arrays import Floats, Ints, owners_of
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.ablation import check_without
from esl_lab.features.rows import Family
from esl_lab.learners.binary import Votes, check_voting, refuse_to_explain_votes
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.filtering_ranking import ENDS, FUNCTIONS, SPANS, STARTS, FilterRankSettings, SpanProblem
from esl_lab.learners.recognizer import Annotation, Describer, Recognizer, Space
from esl_lab.learners.span_passes import CANDIDATES_ROW, ENDS_ROW, STARTS_ROW, recognize_block
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import pooled_f1, precision_recall_f1
from esl_lab.metrics.spans import score_spans
from esl_lab.tasks.base import Task
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.dense import with_positions
from esl_lab.tasks.lexicon import Lexicon
from esl_lab.tasks.settings import Names, Settings
from esl_lab.tasks.spans.layout import FeatureNames, Layout
from esl_lab.tasks.spans.markers import DEFAULT_MARKERS, DERIVED, Markers, derive_columns, readable_inputs
from esl_lab.tasks.spans.rivals import span_decisions, spans_with_leads
from esl_lab.tasks.windows import Offsets, window_of
from esl_lab.tasks.written_templates import user_templates

MAX_TYPES = 1000


class SpanSettings(Settings):
    learner: FilterRankSettings = FilterRankSettings()
    basic_features: dict[str, Offsets] | None = Field(default=None, min_length=1)
    """A word's window: each attribute's offsets, such as `{word.lower: -2..2}`."""
    gap_features: Names | None = None
    """The basic features of what lies before and after a boundary, such as `after.markers[0]`."""
    span_features: Names | None = Field(default=None, min_length=1)
    """The basic features of a span, such as `first.pos[-1]` and `inside.markers.pattern`."""
    markers: dict[str, list[dict[str, str]]] | None = None
    """The words that make a sentence's skeleton, such as `{finite: [{pos: VBD VBZ}]}`."""
    candidates_per_word: int = Field(default=20, ge=1, le=1000)
    """Where the filters would leave a sentence more candidates than this, only the likeliest words pass."""


class SpanTask(Task):
    defaults_with_vectors: ClassVar = {}
    nests: ClassVar[bool]
    max_words: ClassVar[int | None] = None
    """The most words that a sentence may have."""
    settings: SpanSettings
    lexicon: Lexicon
    types: list[str]
    stacks: bool
    max_length: int
    derived_from: list[str]
    markers: Markers
    of_words: list[str]
    of_spans: list[str]
    votes: dict[str, Votes]

    @abstractmethod
    def read(self, corpus: Corpus) -> Spans:
        """The spans of the target column."""

    @abstractmethod
    def write(self, spans: Spans, corpus: Corpus) -> Column:
        """The target column for spans that are in order, outermost first."""

    @abstractmethod
    def default_window(self) -> dict[str, Any]:
        """As `basic_features` would give it."""

    @abstractmethod
    def default_span_features(self, of_words: Sequence[str]) -> list[str]:
        """They may copy any of the words' features."""

    def default_gap_features(self) -> list[str]:
        return []

    def check(self, train: Corpus) -> None:
        """Choose the basic features, which finds the faults of the settings that name them."""
        settings = self.settings
        check_voting(settings.learner, settings.features, settings.has_vectors)
        if settings.learner.feedback == "svm" and not settings.features.has_explicit_features:
            raise SettingsError("features.solver", "SVMs need explicit features, not the dual solver")
        self.markers = DEFAULT_MARKERS if settings.markers is None else settings.markers
        self.derived_from = readable_inputs(train, settings.input_columns)
        self._choose_features()
        check_without(settings.without, self.of_words + self.of_spans)

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        settings = self.settings
        self.check(train)
        gold = self.read(train)
        self.types = sorted(gold.types.values)
        if not 0 < len(self.types) <= MAX_TYPES:
            raise EslError(
                f"{train.name} has {len(self.types):,} types of span in its {settings.target!r} column, "
                f"and a model needs from 1 to {MAX_TYPES:,}"
            )
        annotation = self._annotation(gold, train)
        self.stacks = len(np.unique(gold.starts * np.int64(train.n_tokens + 1) + gold.ends)) < len(
            annotation.spans
        )
        self.max_length = self.max_words or 2 * int((gold.ends - gold.starts).max())

        def encode() -> tuple[Lexicon, Ints]:
            columns = self._with_derived(train)
            lexicon = Lexicon.learn(columns, self._names.attributes, [*settings.input_columns, *DERIVED])
            return lexicon, lexicon.encode(columns)

        names = (tuple(self.of_words), tuple(self.of_spans))
        self.lexicon, codes = training.reuse(("codes", names), encode)
        families = self.families()
        describer = self._describer(codes, train)
        problem = SpanProblem(describer, annotation, self._space, families, training)
        score_dev = None
        if dev is not None:
            dev_gold = self.read(dev)
            dev_codes, dev_annotation = self._encode(dev), self._annotation(dev_gold, dev)

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                scorers = [frozen[name].scorer_with(dev.vectors) for name in FUNCTIONS]
                found, tallies = self._recognize(scorers, dev, dev_codes, dev_annotation)
                evaluation = score_spans(dev_gold, found, dev.offsets)
                curves = {name: evaluation.details[name] for name in ("precision", "recall")}
                return evaluation.score, curves | _filter_curves(tallies, len(dev_gold))

        generators = {f.name: self.generator(f, problem.training_rows(f), training) for f in families}
        stage = Stage(
            problem, generators, np.arange(len(train)), settings.learner, score_dev, vectors=train.vectors
        )
        yield stage
        self.votes = stage.votes

    def _choose_features(self) -> None:
        """Those that the settings list, and any other that a user's own template names."""
        settings = self.settings
        for name, rules in (settings.markers or {}).items():
            columns = ["word", *settings.input_columns[1:]]
            if unknown := [column for rule in rules for column in rule if column not in columns]:
                hint = suggestion(unknown[0], columns)
                raise SettingsError(f"markers.{name}", f"{unknown[0]!r} is not an input column. {hint}")
        offsets = window_of(settings.basic_features or self.default_window())
        window = [f"{attribute}[{offset}]" for attribute, offset in offsets]
        gaps = self.default_gap_features() if settings.gap_features is None else settings.gap_features
        self.of_words = window + gaps
        self.of_spans = list(settings.span_features or self.default_span_features(self.of_words))
        sources: list[tuple[str, Sequence[str], Sequence[str]]] = [
            ("basic_features", window, []),
            ("gap_features", gaps, []),
            ("span_features", [], self.of_spans),
        ]
        for key, of_words, of_spans in sources:
            try:
                FeatureNames.parse(of_words, of_spans).check(settings.input_columns, self.markers)
            except EslError as error:
                raise SettingsError(key, str(error)) from None
        for template in user_templates(settings):
            named = ((), template.features) if template.family == SPANS else (template.features, ())
            try:
                FeatureNames.parse(*named).check(settings.input_columns, self.markers)
            except EslError as error:
                raise EslError(f"{template.place}: {error}") from None
            self.of_words += named[0]
            self.of_spans += named[1]

    @cached_property
    def _names(self) -> FeatureNames:
        return FeatureNames.parse(self.of_words, self.of_spans)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._names, self.lexicon, self.types, self.nests, self.settings.vector_window)

    @property
    def _space(self) -> Space:
        return Space(
            len(self.types), self.nests, self.stacks, self.max_length, self.settings.candidates_per_word
        )

    def families(self) -> list[Family]:
        words, spans = self._layout.word_features, self._layout.span_features
        return [
            Family(STARTS, words, self.types),
            Family(ENDS, words, self.types),
            Family(SPANS, spans, self.types),
        ]

    def _with_derived(self, corpus: Corpus) -> Corpus:
        """The input columns, and those derived from them unless an input has the same name."""
        lengths = np.diff(corpus.offsets)
        if self.max_words and lengths.max(initial=0) > self.max_words:
            sentence = int(np.argmax(lengths > self.max_words))
            raise EslError(
                f"{corpus.locate(corpus.offsets[sentence])}: a sentence of {lengths[sentence]:,} words, "
                f"over the limit of {self.max_words:,} for nested spans. A blank line must end each sentence."
            )
        inputs = self.settings.input_columns
        is_needed = any(attribute.partition(".")[0] in DERIVED for attribute in self._names.attributes)
        derived = derive_columns(corpus, self.derived_from, self.markers) if is_needed else {}
        return Corpus(derived | {name: corpus[name] for name in inputs}, corpus.offsets, name=corpus.name)

    def _encode(self, corpus: Corpus) -> Ints:
        return self.lexicon.encode(self._with_derived(corpus))

    def _annotation(self, spans: Spans, corpus: Corpus) -> Annotation:
        """The distinct spans of known types, in ascending order."""
        types = spans.types.codes_in({name: number for number, name in enumerate(self.types)})
        table = np.column_stack((spans.starts, spans.ends, types)).astype(np.int64)[types >= 0]
        table = table[np.lexsort(table.T[::-1])]
        table = table[np.diff(table, axis=0, prepend=-1).any(axis=1)]
        offsets = np.searchsorted(table[:, 0], corpus.offsets)
        table[:, :2] -= corpus.offsets[owners_of(offsets), None]
        return Annotation(table, offsets)

    def _describer(self, codes: Ints, corpus: Corpus) -> Describer:
        if self.settings.has_vectors:
            codes = with_positions(codes)
        return self._layout.describer(codes, corpus.offsets)

    def _recognizer(self, scorers: Sequence[Any], corpus: Corpus, codes: Ints) -> Recognizer:
        starts, ends, spans = scorers
        return Recognizer.of(self._describer(codes, corpus), starts, ends, spans, self._space)

    def _recognize(
        self, scorers: Sequence[Any], corpus: Corpus, codes: Ints, gold: Annotation | None = None
    ) -> tuple[Spans, Ints]:
        recognizer = self._recognizer(scorers, corpus, codes)
        gold = gold or Annotation(np.zeros((0, 3), np.int64), np.zeros(len(corpus) + 1, np.int64))
        tallies = np.zeros((3, 3), np.int64)
        blocks = [recognize_block(recognizer, gold, *block, tallies) for block in timed_blocks(len(corpus))]
        sentences, first, end, types = np.concatenate([np.zeros(0, np.int64), *blocks]).reshape(-1, 4).T
        shifts = corpus.offsets[sentences]
        return Spans(shifts + first, shifts + end, Column(types.astype(np.int32), self.types)), tallies

    @cached_property
    def _voters(self) -> list[Any]:
        return [self.votes[name].scorer(self.generators[name]) for name in FUNCTIONS]

    def _predictors(self, corpus: Corpus) -> list[Any]:
        if self.votes:
            return self._voters
        return [self.generators[name].scorer_with(corpus.vectors) for name in FUNCTIONS]

    def find(self, corpus: Corpus) -> Spans:
        """The predicted spans of a corpus whose columns are named, in order and outermost first."""
        return self._recognize(self._predictors(corpus), corpus, self._encode(corpus))[0]

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        return {self.settings.target_column: self.write(self.find(corpus), corpus)}

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        refuse_to_explain_votes(self.settings.learner)
        alone = corpus.select([sentence])
        recognizer = self._recognizer(self._predictors(alone), alone, self._encode(alone))
        words = alone[self.settings.input_columns[0]].strings()
        return span_decisions(recognizer, words, self.types, int(corpus.offsets[sentence]))

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        """A span's lead is at its first token. Where several start together, the least certain counts."""
        leads, blocks = np.full(corpus.n_tokens, np.nan), [np.zeros((0, 3), np.int64)]
        recognizer = self._recognizer(self._predictors(corpus), corpus, self._encode(corpus))
        for sentence, first in enumerate(corpus.offsets[:-1].tolist()):
            found, own_leads = spans_with_leads(recognizer, sentence)
            found[:, :2] += first
            np.fmin.at(leads, found[:, 0], own_leads)
            blocks.append(found)
        starts, ends, types = np.concatenate(blocks).T
        spans = Spans(starts, ends, Column(types.astype(np.int32), self.types))
        return {self.settings.target_column: self.write(spans, corpus)}, leads

    def to_state(self) -> dict[str, Any]:
        return {
            "lexicon": self.lexicon.to_state(),
            "types": self.types,
            "stacks": self.stacks,
            "max_length": self.max_length,
            "derived_from": self.derived_from,
            "markers": list(self.markers.items()),
            "word_features": self.of_words,
            "span_features": self.of_spans,
            "votes": {name: votes.to_state() for name, votes in self.votes.items()},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.lexicon = Lexicon.from_state(state["lexicon"])
        self.types = [str(name) for name in state["types"]]
        self.stacks, self.max_length = bool(state["stacks"]), int(np.int32(state["max_length"]))
        self.derived_from, self.markers = list(state["derived_from"]), dict(state["markers"])
        self.of_words, self.of_spans = list(state["word_features"]), list(state["span_features"])
        if not 0 < len(self.types) <= MAX_TYPES:
            raise ValueError("the number of types is out of range")
        self.votes = {
            family.name: Votes.from_state(state["votes"][family.name], family)
            for family in (self.families() if self.settings.learner.vote else ())
        }


def _filter_curves(tallies: Ints, n_gold: int) -> dict[str, float]:
    """The upper bound is the F1 of a ranker that picks just the gold spans among the candidates."""
    reachable, n_candidates, _ = tallies[CANDIDATES_ROW]
    curves = {
        f"{side}_{name}": precision_recall_f1(tallies[row])[name]
        for side, row in (("start", STARTS_ROW), ("end", ENDS_ROW))
        for name in ("precision", "recall")
    }
    upper_bound = pooled_f1(np.array([reachable, reachable, n_gold]))
    return curves | {"candidates": float(n_candidates), "upper_bound": float(upper_bound)}
