"""The `pos` task: one label for each token."""

from typing import Any, ClassVar

import numpy as np

from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.metrics.accuracy import count_correct, universal_features
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.tagging.partial import KnownTags, is_unlabelled
from esl_lab.tasks.tagging.task import UNLABELLED, TaggingSettings, TaggingTask, tagger_defaults_with_vectors

_LEARNER = {"epochs": 8, "dropout": 0.05}


class PosTask(TaggingTask):
    name = "pos"
    settings_class: ClassVar[type[TaggingSettings]] = TaggingSettings
    column_defaults = ColumnDefaults(target="pos", treebank_inputs=("word",), plain_inputs=("word",))
    defaults: ClassVar = {
        "basic": {"learner": _LEARNER | {"margin": 30}},
        "manual": {"learner": _LEARNER | {"margin": 40}},
        "efg": {
            "learner": {"epochs": 7, "margin": 35, "dropout": 0.08, "pruning": {"keep": 0.25}},
            "features": {"select": True, "damping": 0.5, "max_templates": 28, "max_rows": 150_000},
        },
        "kernel": {"learner": _LEARNER | {"margin": 70}, "features": {"scale": 0.3}},
    }
    defaults_with_vectors: ClassVar = tagger_defaults_with_vectors(
        {"epochs": 5, "margin": 50, "dropout": 0.05}
    )

    def default_window(self) -> dict[str, Any]:
        word, *others = self.settings.input_columns
        windows = {"lower": "-2..2", "tags": "-2..2", "shape": "-1..1", "suffix2": "-1..1"}
        affixes = dict.fromkeys(["suffix1", "suffix3", "suffix4", "prefix3", "prefix5", "length"], 0)
        own = {f"{word}.{name}": span for name, span in (windows | affixes).items()}
        return own | dict.fromkeys(others, "-1..1")

    def learn_tags(self, train: Corpus, marker: str | None) -> None:
        given = set(train[self.settings.target_column].values)
        unlabelled = {marker, ""} if marker else set()
        if given <= {UNLABELLED, *unlabelled}:
            raise EslError(
                f"{train.name} has no answers: its {self.settings.target!r} column is all {given.pop()!r}"
            )
        self.tags = sorted(given.union(self.start.tags if self.start else ()) - unlabelled)

    def known_tags(self, corpus: Corpus, marker: str | None) -> KnownTags:
        numbers = {tag: number for number, tag in enumerate(self.tags) if tag != marker}
        return KnownTags.exactly(corpus[self.settings.target_column].codes_in(numbers), len(self.tags))

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        answers, tags = gold[self.settings.target_column], predicted[self.settings.target_column]
        correct = answers.equals(tags)
        scored = ~is_unlabelled(answers, self.marker_in(gold))
        if not scored.any():
            raise EslError(f"{gold.name} has no answers in its {self.settings.target_column!r} column")
        details = {}
        if self.settings.target_column == "feats" and any(universal_features(answers).values):
            details["exact_accuracy"] = float(percent((correct & scored).sum(), scored.sum()))
            correct = universal_features(answers).equals(universal_features(tags))
            details["ufeats"] = float(percent((correct & scored).sum(), scored.sum()))
        evaluation = Evaluation("accuracy", count_correct(correct, gold.offsets, scored), details)
        word = self.settings.input_columns[0]
        if hasattr(self, "lexicon") and self.lexicon.reads(word):
            unknown = scored & ~self.lexicon.is_known(gold, word)
            evaluation.details["unknown_words"] = int(np.count_nonzero(unknown))
            evaluation.details["unknown_accuracy"] = float(percent((correct & unknown).sum(), unknown.sum()))
        return evaluation
