"""The `chunk` task: flat typed spans, such as phrases or named entities."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, ValidationError, field_validator

from esl_lab.arrays import Flags, Floats, Ints, positions_in
from esl_lab.corpus.schemes import (
    SCHEMES,
    all_tags,
    checked_tags,
    legal_pairs,
    read_spans,
    recognise_scheme,
    span_repairs,
    tag_for_tag,
    tags_of_same_type,
    well_formed,
    write_spans,
)
from esl_lab.corpus.spelling import OUTSIDE, STANDARD, Spelling, recognise_spelling
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.text.character_spans import with_unreachable
from esl_lab.decoders.forward_backward import Posterior, Potentials
from esl_lab.learners.monitor import MAIN_STAGE
from esl_lab.learners.stage import Generators
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.metrics.spans import correct_spans, score_spans
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.presets import Preset
from esl_lab.tasks.tagging.entities import ENTITIES, ENTITY_PRESET, PresetName, are_entities, entity_window
from esl_lab.tasks.tagging.partial import KnownTags, is_unlabelled, known_span_tags, without_marker
from esl_lab.tasks.tagging.problem import pair_rows
from esl_lab.tasks.tagging.span_bonus import ScoredSentences, span_marks
from esl_lab.tasks.tagging.span_probabilities import span_probabilities
from esl_lab.tasks.tagging.task import PAIRS, TaggingSettings, TaggingTask, tagger_defaults_with_vectors

# Under dropout the development score rises slowly, and a short patience would stop at a lucky epoch.
_LEARNER = {"epochs": 20, "patience": 8, "dropout": 0.15}
_LARGEST_BONUS = 1_000_000
_SPAN_BONUS = "span_bonus"
_TOKENS_FOR_USUAL_BONUS = 20_000


class ChunkSettings(TaggingSettings):
    method: Literal["viterbi"] = "viterbi"
    """How chunks are found: `viterbi`, `filter_rank` or `greedy`."""
    preset: PresetName = "phrases"
    """Which basic features, built-in templates and defaults to start from."""
    scheme: Literal["iob2", "ioe2", "bioes"] = "bioes"
    """How the model spells spans for itself. Predictions come back in the training file's scheme."""
    strict: bool = False
    """In scoring, drop predicted spans that the gold file's scheme would spell otherwise."""


class ViterbiSettings(ChunkSettings):
    sharing: float = Field(default=0.0, ge=0, lt=1)
    """The share of an update to `B-NP` that also goes to `I-NP` and `S-NP`. `E-NP` gets its square."""
    span_bonus: float | Literal["auto"] = 0.0
    """What each span gains in the trained model's score. `auto` chooses it on the development data."""

    @field_validator("span_bonus", mode="wrap")
    @classmethod
    def _is_a_bonus(cls, value: Any, validate: Any) -> Any:
        try:
            bonus = None if isinstance(value, bool) else validate(value)
        except ValidationError:
            bonus = None
        if bonus is None or (bonus != "auto" and abs(bonus) > _LARGEST_BONUS):
            raise ValueError(f"give auto, or a number within ±{_LARGEST_BONUS:,}, not {value!r}")
        return bonus


class ChunkTask(TaggingTask):
    name = "chunk"
    settings_class: ClassVar[type[TaggingSettings]] = ViterbiSettings
    column_defaults = ColumnDefaults(target="chunk", treebank_inputs=("word", "pos"), no_answer=OUTSIDE)
    defaults: ClassVar = {
        "basic": {"sharing": 0.5, "learner": _LEARNER | {"margin": 8, "dropout": 0.05}},
        "manual": {"sharing": 0.5, "learner": _LEARNER | {"margin": 15}},
        "efg": {
            "sharing": 0.5,
            "learner": _LEARNER | {"epochs": 10, "margin": 15, "dropout": 0.13, "pruning": {"keep": 0.5}},
            "features": {
                "select": True,
                "damping": 0.8,
                "max_templates": 40,
                "max_rows": 100_000,
                "min_count": 2,
                "spare_singles": True,
            },
        },
        "kernel": {"sharing": 0.5, "learner": _LEARNER | {"margin": 20}, "features": {"scale": 0.35}},
    }
    # On development data, twice the templates and more epochs gave the CRF nothing for twice the time.
    defaults_for_learner: ClassVar = {
        "crf with efg": {
            "features": {"max_templates": 30},
            "learner": {"epochs": 4, "dropout": 0.1},
        }
    }
    defaults_with_vectors: ClassVar = tagger_defaults_with_vectors(
        {"epochs": 8, "margin": 40, "dropout": 0.15}
    )
    presets: ClassVar[Mapping[str, Preset]] = {ENTITIES: ENTITY_PRESET}
    settings: ViterbiSettings
    file_scheme: str
    spelling = STANDARD
    """That of the training file's tags, in which predictions are written."""
    span_bonus = 0.0
    """The number that the setting gives, or that was chosen."""

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        super().fit(train, dev, training)
        self.span_bonus = self.final_bonus(train, training)

    def score_dev(self, dev: Corpus, codes: Ints, frozen: Generators) -> tuple[float, dict[str, float]]:
        """Each epoch is scored with its own best bonus, since the weights' scale changes as they learn."""
        bonus, target = self.settings.span_bonus, self.settings.target_column
        if bonus == 0:
            return super().score_dev(dev, codes, frozen)
        scored, curves = self._scored(dev, codes, frozen), {}
        if bonus == "auto":
            gold = read_spans(checked_tags(dev, target, self.spelling), dev.offsets)
            bonus = curves[_SPAN_BONUS] = scored.best_bonus(gold)
        predicted = dev.with_columns({target: self.written(scored.best_tags(bonus), dev)})
        return self.evaluate(dev, predicted).score, curves

    def final_bonus(self, train: Corpus, training: Training) -> float:
        """The bonus of the model that has just been trained."""
        if self.settings.span_bonus != "auto":
            return self.settings.span_bonus
        # A refit has no development data, but its history begins with the fit that had.
        kept = (MAIN_STAGE, training.best_epochs[MAIN_STAGE])
        for epoch in training.history:
            if (epoch.stage, epoch.number) == kept and _SPAN_BONUS in epoch.extra:
                return epoch.extra[_SPAN_BONUS]
        if self.start:
            return self.start.span_bonus
        sample = train.select(np.arange(0, len(train), max(train.n_tokens // _TOKENS_FOR_USUAL_BONUS, 1)))
        return self._scored(sample, self.encode(sample), self.generators).usual_bonus()

    def _scored(self, corpus: Corpus, codes: Ints, generators: Generators) -> ScoredSentences:
        blocks = self._scores_by(self._tagger(generators, corpus.vectors), corpus, codes)
        size = len(self.tags) + 1
        return ScoredSentences(
            self.tags,
            self.settings.scheme,
            np.concatenate([scores for scores, _ in blocks]),
            corpus.offsets,
            self.allowed_pairs(),
            generators[PAIRS].scorer.score(pair_rows(np.arange(size)))[:, :size],
        )

    def tag_bonuses(self) -> Floats:
        return np.float32(self.span_bonus) * span_marks(self.tags, self.settings.scheme)

    def default_window(self) -> dict[str, Any]:
        window = entity_window if self.settings.preset == ENTITIES else chunk_window
        return window(self.settings.input_columns)

    @property
    def templates_name(self) -> str:
        return ENTITIES if self.settings.preset == ENTITIES else self.name

    def preset_for(self, train: Corpus) -> str | None:
        marker = self.marker_in(train)
        labelled = np.flatnonzero(~is_unlabelled(train[self.settings.target_column], marker))
        tags = train[self.settings.target_column].take(labelled)
        spelling = recognise_spelling(tags)
        standard = tags.with_values([spelling.standard(tag) or "" for tag in tags.values])
        return ENTITIES if are_entities(standard) else None

    def _given_tags(self, corpus: Corpus, marker: str | None) -> Column:
        target = self.settings.target_column
        return checked_tags(
            corpus.with_columns({target: without_marker(corpus[target], marker)}), target, self.spelling
        )

    def learn_tags(self, train: Corpus, marker: str | None) -> None:
        unlabelled = is_unlabelled(train[self.settings.target_column], marker)
        labelled = train[self.settings.target_column].take(np.flatnonzero(~unlabelled))
        self.spelling = recognise_spelling(labelled, self.start.spelling if self.start else STANDARD)
        given = self._given_tags(train, marker)
        # Beside an unlabelled token, a tag says nothing of the scheme.
        telling = ~(unlabelled | np.roll(unlabelled, 1) | np.roll(unlabelled, -1))
        self.file_scheme = recognise_scheme(given, train.offsets, telling)
        if self.start:
            # A few new sentences may fit several schemes.
            as_before = write_spans(read_spans(given, train.offsets), train.offsets, self.start.file_scheme)
            if as_before.equals(given)[telling].all():
                self.file_scheme = self.start.file_scheme
        tags = [*given.values, *(self.start.tags if self.start else ())]
        self.tags = all_tags(sorted({tag[2:] for tag in tags if tag != OUTSIDE}), self.settings.scheme)

    def known_tags(self, corpus: Corpus, marker: str | None) -> KnownTags:
        unlabelled = is_unlabelled(corpus[self.settings.target_column], marker)
        schemes = (self.file_scheme, self.settings.scheme)
        return known_span_tags(
            self._given_tags(corpus, marker), unlabelled, corpus.offsets, *schemes, self.tags
        )

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        """The tokens of a span share the lead of its least certain one."""
        predicted, leads = super().predict_with_confidence(corpus)
        tags = checked_tags(corpus.with_columns(predicted), self.settings.target_column, self.spelling)
        spans = read_spans(tags, corpus.offsets)
        if len(spans):
            bounds = np.column_stack((spans.starts, spans.ends)).ravel()
            least = np.minimum.reduceat(np.append(leads, np.inf), bounds)[::2]
            leads[positions_in(spans.starts, spans.ends)] = np.repeat(least, spans.ends - spans.starts)
        return predicted, leads

    def answer_probabilities(
        self, posterior: Posterior, potentials: Potentials, tags: Ints, offsets: Ints
    ) -> Floats:
        """The tokens of a span share the probability of that very span, with its type and both its ends."""
        found = super().answer_probabilities(posterior, potentials, tags, offsets)
        spans = read_spans(Column(tags, self.tags), offsets)
        of_spans = span_probabilities(
            posterior, potentials, Column(tags, self.tags), spans, offsets, self.settings.scheme
        )
        found[positions_in(spans.starts, spans.ends)] = np.repeat(of_spans, spans.ends - spans.starts)
        return found

    def marked_answers(self, gold: Corpus, predicted: Corpus) -> tuple[Ints, Flags]:
        right, found = (
            read_spans(checked_tags(corpus, self.settings.target_column, self.spelling), gold.offsets)
            for corpus in (gold, predicted)
        )
        return found.starts, correct_spans(right, found)

    def written_marginals(self, posterior: Posterior) -> tuple[list[str], Floats]:
        """Where a file's tag depends on its neighbours, as in IOB1, the model's own tags are given."""
        if self._file_tags is None:
            return super().written_marginals(posterior)
        is_written_as = np.eye(len(self._file_tags.values))[self._file_tags.codes]
        return self._file_tags.values, posterior.marginals @ is_written_as

    def allowed_pairs(self) -> Flags:
        return legal_pairs(self.tags, self.settings.scheme)

    def related_tags(self) -> tuple[Ints, Floats]:
        related, differences = tags_of_same_type(self.tags, self.settings.scheme)
        return related, (self.settings.sharing**differences).astype(np.float32)

    @cached_property
    def _file_tags(self) -> Column | None:
        tags = tag_for_tag(self.tags, self.settings.scheme, self.file_scheme)
        return tags and self.spelling.spelt(tags)

    def written(self, tags: Column, corpus: Corpus) -> Column:
        if self._file_tags:
            return Column(self._file_tags.codes.take(tags.codes), self._file_tags.values)
        return self.spelling.spelt(
            write_spans(read_spans(tags, corpus.offsets), corpus.offsets, self.file_scheme)
        )

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        return evaluate_chunks(
            gold, predicted, self.settings.target_column, self.settings.strict, self.spelling
        )

    def to_state(self) -> dict[str, Any]:
        state = super().to_state() | tag_state(self.file_scheme, self.spelling)
        return state | {_SPAN_BONUS: self.span_bonus} if self.span_bonus else state

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.file_scheme, self.spelling = stored_tags(state)
        self.span_bonus = float(state.get(_SPAN_BONUS, 0))
        if not np.isfinite(self.span_bonus):
            raise ValueError("the span bonus is no number")


def chunk_window(inputs: Sequence[str]) -> dict[str, Any]:
    word, *others = inputs
    spelling = {"lower": "-2..2", "shape": "-1..1", "suffix2": 0, "suffix3": 0, "prefix3": 0}
    return {f"{word}.{name}": span for name, span in spelling.items()} | dict.fromkeys(others, "-2..2")


def evaluate_chunks(
    gold: Corpus, predicted: Corpus, target: str, strict: bool, expected: Spelling
) -> Evaluation:
    """Span F1, however each corpus spells its tags. `expected` is the model's spelling."""
    offsets = gold.offsets
    gold_spelling = recognise_spelling(gold[target], expected)
    gold_tags = checked_tags(gold, target, expected)
    predicted_tags = checked_tags(predicted, target, expected if expected.bare else gold_spelling)
    predicted_spelling = recognise_spelling(predicted[target], gold_spelling)
    if predicted_spelling.lower_case != gold_spelling.lower_case:
        predicted_tags = _in_case_of(gold_tags, predicted_tags)
    found, scheme = read_spans(predicted_tags, offsets), recognise_scheme(gold_tags, offsets)
    notes = span_repairs(gold, gold_tags, scheme)
    if strict:
        found = well_formed(found, predicted_tags, offsets, scheme)
    elif not predicted_spelling.bare:
        # Predictions may have a scheme of their own, but beside IOB2 a stray `I` is a slip, not IOB1.
        is_iob = scheme == "iob2" and all(tag[0] in "OBI" for tag in predicted_tags.values)
        own = scheme if is_iob else recognise_scheme(predicted_tags, offsets)
        notes += span_repairs(predicted, predicted_tags, own)
    evaluation = score_spans(with_unreachable(read_spans(gold_tags, offsets), gold), found, offsets)
    evaluation.details["accuracy"] = float(percent(gold_tags.equals(predicted_tags).sum(), gold.n_tokens))
    return replace(evaluation, notes=list(dict.fromkeys(notes)))


def _in_case_of(gold: Column, predicted: Column) -> Column:
    """The predicted tags with the gold ones' letter case, so that `b-per` matches `B-PER`."""
    types = {tag[1:].casefold(): tag[1:] for tag in gold.values}
    return predicted.with_values(
        [tag[0] + types.get(tag[1:].casefold(), tag[1:]) for tag in predicted.values]
    )


def tag_state(scheme: str, spelling: Spelling) -> dict[str, Any]:
    """What a model stores about its training file's tags. The standard spelling goes without saying."""
    state: dict[str, Any] = {"file_scheme": scheme}
    return state if spelling == STANDARD else state | {"spelling": asdict(spelling)}


def stored_tags(state: Mapping[str, Any]) -> tuple[str, Spelling]:
    """The scheme and the spelling that `tag_state` stored."""
    if state["file_scheme"] not in SCHEMES:
        raise ValueError("the tag scheme is unknown")
    return state["file_scheme"], Spelling(**state.get("spelling", {}))
