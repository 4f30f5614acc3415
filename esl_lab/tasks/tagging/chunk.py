"""The `chunk` task: flat typed spans, such as phrases or named entities."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from esl_lab.arrays import Flags, Ints
from esl_lab.corpus.schemes import (
    SCHEMES,
    all_tags,
    checked_tags,
    legal_pairs,
    read_spans,
    recognise_scheme,
    well_formed,
    write_spans,
)
from esl_lab.corpus.table import Column, Corpus
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.metrics.spans import score_spans
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.tagging.task import TaggingSettings, TaggingTask


class ChunkSettings(TaggingSettings):
    method: Literal["viterbi"] = "viterbi"
    """`filter_rank` and `greedy` are other learners, with settings of their own."""
    scheme: Literal["iob2", "ioe2", "bioes"] = "bioes"
    """How the model spells spans for itself. Predictions come back in the training file's scheme."""
    strict: bool = False
    """In scoring, drop predicted spans that the gold file's scheme would spell otherwise."""


class ChunkTask(TaggingTask):
    name = "chunk"
    settings_class: ClassVar[type[TaggingSettings]] = ChunkSettings
    column_defaults = ColumnDefaults(target="chunk", treebank_inputs=("word", "pos"))
    defaults: ClassVar = {
        "basic": {"learner": {"epochs": 15, "margin": 15}},
        "manual": {"learner": {"epochs": 15, "margin": 30}},
        "efg": {"learner": {"epochs": 15, "margin": 50}, "features": {"damping": 0.5, "max_templates": 80}},
        "kernel": {"learner": {"epochs": 15, "margin": 50}, "features": {"scale": 0.3}},
    }
    file_scheme: str

    def default_window(self) -> dict[str, Any]:
        return chunk_window(self.settings.inputs)

    def learn_tags(self, train: Corpus) -> Ints:
        given = checked_tags(train, self.settings.target)
        self.file_scheme = recognise_scheme(given, train.offsets)
        spans = read_spans(given, train.offsets)
        self.tags = all_tags(sorted(spans.types.values), self.settings.scheme)
        own = write_spans(spans, train.offsets, self.settings.scheme)
        return own.codes_in({tag: number for number, tag in enumerate(self.tags)})

    def allowed_pairs(self) -> Flags:
        return legal_pairs(self.tags, self.settings.scheme)

    def written(self, tags: Column, corpus: Corpus) -> Column:
        if self.file_scheme == self.settings.scheme:
            return tags
        return write_spans(read_spans(tags, corpus.offsets), corpus.offsets, self.file_scheme)

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        return evaluate_chunks(gold, predicted, self.settings.target, self.settings.strict)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"file_scheme": self.file_scheme}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.file_scheme = state["file_scheme"]
        if self.file_scheme not in SCHEMES:
            raise ValueError("the tag scheme is unknown")


def chunk_window(inputs: Sequence[str]) -> dict[str, Any]:
    word, *others = inputs
    spelling = {"lower": "-2..2", "shape": "-1..1", "suffix2": 0, "suffix3": 0, "prefix3": 0}
    return {f"{word}.{name}": span for name, span in spelling.items()} | dict.fromkeys(others, "-2..2")


def evaluate_chunks(gold: Corpus, predicted: Corpus, target: str, strict: bool) -> Evaluation:
    offsets = gold.offsets
    gold_tags, predicted_tags = (checked_tags(corpus, target) for corpus in (gold, predicted))
    found = read_spans(predicted_tags, offsets)
    if strict:
        found = well_formed(found, predicted_tags, offsets, recognise_scheme(gold_tags, offsets))
    evaluation = score_spans(read_spans(gold_tags, offsets), found, offsets)
    evaluation.details["accuracy"] = float(percent(gold_tags.equals(predicted_tags).sum(), gold.n_tokens))
    return evaluation
