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
from esl_lab.tasks.spans.task import SpanSettings, SpanTask

_LEARNER = {"epochs": 15, "margin": 30, "filter_margin": 60}
_COUNTED = ("finite", "infinitive", "relative", "comma", "conjunction", "quote")


class ClauseTask(SpanTask):
    name = "clause"
    settings_class = SpanSettings
    column_defaults = ColumnDefaults(target="clause", treebank_inputs=("word", "pos"))
    defaults: ClassVar = {
        "basic": {"learner": {"epochs": 15}},
        "manual": {"learner": _LEARNER},
        "efg": {"learner": _LEARNER, "features": {"damping": 0.7, "max_templates": 80}},
        "kernel": {"learner": _LEARNER, "features": {"scale": 0.2}},
    }
    nests = True
    max_words = 1000
    named_closers: bool

    def default_window(self) -> dict[str, Any]:
        word, *others = self.settings.inputs
        return dict.fromkeys([f"{word}.lower", *others], "-2..2")

    def default_gap_features(self) -> list[str]:
        counted = _COUNTED if self.settings.markers is None else self.markers
        return [
            *(
                f"before.{name}"
                for name in ("markers[-1]", "markers.last2", "markers.last3", "markers.pattern")
            ),
            *(
                f"after.{name}"
                for name in ("markers[0]", "markers.first2", "markers.first3", "markers.pattern")
            ),
            *(
                f"before.{name}"
                for name in ("units[-1]", "units.last2", "units.last3", "heads[-1]", "verbs[-1]")
            ),
            *(
                f"after.{name}"
                for name in ("units[0]", "units.first2", "units.first3", "heads[0]", "verbs[0]")
            ),
            *(f"{side}.markers.count.{name}" for side in ("before", "after") for name in counted),
        ]

    def default_span_features(self, of_words: Sequence[str]) -> list[str]:
        word, *others = self.settings.inputs
        near = {"first": (-1, 0, 1), "last": (0, 1, 2)}
        windows = [
            f"{side}.{a}[{o}]" for side in near for a in [f"{word}.lower", *others] for o in near[side]
        ]
        outside = [
            "markers[-1]",
            "markers.last2",
            "units[-1]",
            "units.last2",
            "verbs[-1]",
            "markers.count.finite",
        ]
        beyond = [
            "markers[0]",
            "markers.first2",
            "units[0]",
            "units.first2",
            "verbs[0]",
            "markers.count.finite",
        ]
        return [
            *(name for name in windows if name.partition(".")[2] in of_words),
            *(f"first.before.{name}" for name in outside if f"before.{name}" in of_words),
            *(f"last.after.{name}" for name in beyond if f"after.{name}" in of_words),
            *(
                f"inside.markers{name}"
                for name in ("[0]", "[-1]", ".first2", ".last2", ".first3", ".last3", ".pattern")
            ),
            *(
                f"inside.units{name}"
                for name in ("[0]", "[-1]", ".first2", ".last2", ".first3", ".last3", ".pattern", ".length")
            ),
            *(f"inside.markers.count.{name}" for name in self.markers),
            "inside.verbs[0]",
            "inside.verbs[-1]",
            "inside.spans.length",
        ]

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        self.named_closers = names_closers(train[self.settings.target])
        super().fit(train, dev, training)

    def read(self, corpus: Corpus) -> Spans:
        return read_brackets(corpus, self.settings.target)

    def write(self, spans: Spans, corpus: Corpus) -> Column:
        return write_brackets(spans, corpus.n_tokens, self.named_closers)

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        return score_spans(self.read(gold), self.read(predicted), gold.offsets)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"named_closers": self.named_closers}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.named_closers = bool(state["named_closers"])
