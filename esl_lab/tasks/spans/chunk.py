"""The `chunk` task with `method: filter_rank`: flat spans, found from their boundaries and not tagged."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from esl_lab.corpus.schemes import Spans, checked_tags, read_spans, recognise_scheme, write_spans
from esl_lab.corpus.spelling import STANDARD, recognise_spelling
from esl_lab.corpus.table import Column, Corpus
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.tasks.spans.layout import copyable, edge_windows
from esl_lab.tasks.spans.task import SpanSettings, SpanTask
from esl_lab.tasks.tagging.chunk import ChunkTask, chunk_window, evaluate_chunks, stored_tags, tag_state
from esl_lab.tasks.tagging.dictionary import SUFFIX
from esl_lab.tasks.tagging.entities import ENTITIES, PresetName, entity_window

_LEARNER = {"epochs": 12, "margin": 5, "filter_margin": 15}


class SpanChunkSettings(SpanSettings):
    method: Literal["filter_rank"] = "filter_rank"
    """How chunks are found: `viterbi`, `filter_rank` or `greedy`."""
    preset: PresetName = "phrases"
    """Which basic features of words to start from."""
    strict: bool = False
    """In scoring, drop predicted spans that the gold file's scheme would spell otherwise."""


class SpanChunkTask(SpanTask):
    name = "chunk_filter_rank"
    """Its built-in templates are filed under this name."""
    settings_class = SpanChunkSettings
    column_defaults = ChunkTask.column_defaults
    defaults: ClassVar = {
        "basic": {"learner": {"epochs": 12, "margin": 0}},
        "manual": {"learner": _LEARNER},
        "efg": {"learner": _LEARNER, "features": {"damping": 0.5, "max_templates": 60}},
        "kernel": {"learner": _LEARNER, "features": {"scale": 0.2}},
    }
    nests = False
    settings: SpanChunkSettings
    file_scheme: str
    spelling = STANDARD

    def default_window(self) -> dict[str, Any]:
        inputs = self.settings.input_columns
        if self.settings.preset != ENTITIES:
            return chunk_window(inputs)
        # Only taggers keep a dictionary of each word's tags.
        return {name: span for name, span in entity_window(inputs).items() if name != inputs[0] + SUFFIX}

    def default_span_features(self, of_words: Sequence[str]) -> list[str]:
        word, *others = self.settings.input_columns
        tag = others[0] if others else f"{word}.shape"
        windows = edge_windows([f"{word}.lower", *others], first=(-2, -1, 0, 1), last=(-1, 0, 1, 2))
        spelling = edge_windows([f"{word}.shape", f"{word}.suffix3"], first=(0,), last=(0,))
        return [
            *copyable(windows + spelling, of_words),
            *(f"inside.{tag}.{name}" for name in ("pattern", "length", "ngrams1", "ngrams2")),
            f"inside.{word}.lower.ngrams1",
            f"left.{tag}[-1]",
            f"left.{tag}[-2]",
            f"left.{word}.lower[-1]",
            "left.spans[-1]",
            "left.spans.last2",
        ]

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        self.spelling = recognise_spelling(train[self.settings.target_column])
        self.file_scheme = recognise_scheme(checked_tags(train, self.settings.target_column), train.offsets)
        super().fit(train, dev, training)

    def read(self, corpus: Corpus) -> Spans:
        return read_spans(checked_tags(corpus, self.settings.target_column, self.spelling), corpus.offsets)

    def write(self, spans: Spans, corpus: Corpus) -> Column:
        return self.spelling.spelt(write_spans(spans, corpus.offsets, self.file_scheme))

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        return evaluate_chunks(
            gold, predicted, self.settings.target_column, self.settings.strict, self.spelling
        )

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | tag_state(self.file_scheme, self.spelling)

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.file_scheme, self.spelling = stored_tags(state)
