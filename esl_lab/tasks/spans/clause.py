"""The `clause` task: nested typed spans, such as clauses, mentions or constituents."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from esl_lab.corpus.brackets import names_closers, read_brackets, write_brackets
from esl_lab.corpus.schemes import Spans
from esl_lab.corpus.table import Column, Corpus
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.metrics.spans import score_spans
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.spans.layout import copyable, edge_windows
from esl_lab.tasks.spans.task import SpanSettings, SpanTask

_LEARNER = {"epochs": 15, "margin": 30, "filter_margin": 60}
_COUNTED = ("finite", "infinitive", "relative", "comma", "conjunction", "quote")
_AROUND_A_GAP = """
    before.markers[-1]  before.markers.last2  before.markers.last3  before.markers.pattern
    after.markers[0]    after.markers.first2  after.markers.first3  after.markers.pattern
    before.units[-1]    before.units.last2    before.units.last3    before.heads[-1]  before.verbs[-1]
    after.units[0]      after.units.first2    after.units.first3    after.heads[0]    after.verbs[0]
"""
_AROUND_A_SPAN = """
    first.before.markers[-1]  first.before.markers.last2  first.before.units[-1]  first.before.units.last2
    first.before.verbs[-1]    first.before.markers.count.finite
    last.after.markers[0]     last.after.markers.first2   last.after.units[0]     last.after.units.first2
    last.after.verbs[0]       last.after.markers.count.finite
"""
_INSIDE_A_SPAN = """
    inside.markers[0]   inside.markers.first2  inside.markers.first3  inside.markers.pattern
    inside.markers[-1]  inside.markers.last2   inside.markers.last3
    inside.units[0]     inside.units.first2    inside.units.first3    inside.units.pattern
    inside.units[-1]    inside.units.last2     inside.units.last3     inside.units.length
    inside.verbs[0]     inside.verbs[-1]       inside.spans.length
"""


class ClauseTask(SpanTask):
    name = "clause"
    settings_class = SpanSettings
    column_defaults = ColumnDefaults(target="clause", treebank_inputs=("word", "pos"))
    defaults: ClassVar = {
        "basic": {"learner": {"epochs": 15, "margin": 0}},
        "manual": {"learner": _LEARNER},
        "efg": {"learner": _LEARNER, "features": {"damping": 0.7, "max_templates": 80}},
        "kernel": {"learner": _LEARNER, "features": {"scale": 0.2}},
    }
    nests = True
    max_words = 1000
    named_closers: bool

    def default_window(self) -> dict[str, Any]:
        word, *others = self.settings.input_columns
        return dict.fromkeys([f"{word}.lower", *others], "-2..2")

    def default_gap_features(self) -> list[str]:
        counted = _COUNTED if self.settings.markers is None else self.markers
        counts = [f"{side}.markers.count.{name}" for side in ("before", "after") for name in counted]
        return _AROUND_A_GAP.split() + counts

    def default_span_features(self, of_words: Sequence[str]) -> list[str]:
        word, *others = self.settings.input_columns
        windows = edge_windows([f"{word}.lower", *others], first=(-1, 0, 1), last=(0, 1, 2))
        counts = [f"inside.markers.count.{name}" for name in self.markers]
        return copyable(windows + _AROUND_A_SPAN.split(), of_words) + _INSIDE_A_SPAN.split() + counts

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        self.named_closers = names_closers(train[self.settings.target_column])
        super().fit(train, dev, training)

    def read(self, corpus: Corpus) -> Spans:
        return read_brackets(corpus, self.settings.target_column)

    def write(self, spans: Spans, corpus: Corpus) -> Column:
        return write_brackets(spans, corpus.n_tokens, self.named_closers)

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        return score_spans(self.read(gold), self.read(predicted), gold.offsets)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"named_closers": self.named_closers}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.named_closers = bool(state["named_closers"])
