"""The `chunk` task with `method: greedy`: Carreras and Màrquez's BI-Chunker.

Each tag has a binary perceptron that sees the two tags before it: the gold ones in training, and its own in
prediction. A word takes the legal tag that scores highest, and no choice is revisited.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from esl_lab.arrays import Flags, Ints, members_of
from esl_lab.compiled.kernels import kernel
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.rows import BasicFeature, Family, Rows, TrainingRows
from esl_lab.features.scorer import Scorer
from esl_lab.features.voted import VotedScorer
from esl_lab.learners.binary import (
    BinarySettings,
    Examples,
    Votes,
    check_voting,
    refuse_to_explain_votes,
)
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.lexicon import BEFORE
from esl_lab.tasks.tagging.chunk import ChunkSettings, ChunkTask
from esl_lab.tasks.tagging.problem import Tagger, token_rows
from esl_lab.tasks.tagging.task import TOKENS
from esl_lab.tasks.windows import fill_windows

_BOUNDARIES = ["<start>", "<end>"]
_FIRST_TAG = len(_BOUNDARIES)
_HISTORY = (-1, -2)
_LEARNER = {"epochs": 10, "margin": 0}


@kernel
def _tag_greedily(
    scorer: Scorer, codes: Ints, offsets: Ints, layout: Ints, allowed: Flags, tags: Ints
) -> None:
    boundary = len(allowed) - 1
    members = np.empty(0, np.int32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        values = np.empty((end - start, len(layout) + len(_HISTORY)), np.int32)
        fill_windows(codes, start, end, layout, values)
        for token in range(start, end):
            for feature, offset in enumerate(_HISTORY):
                earlier = _FIRST_TAG + tags[token + offset] if token + offset >= start else BEFORE
                values[token - start, len(layout) + feature] = earlier
            scores = scorer.score(Rows(values[token - start : token - start + 1], members))
            previous, best = tags[token - 1] if token > start else boundary, -1
            for tag in range(boundary):
                is_legal = allowed[previous, tag] and (token + 1 < end or allowed[tag, boundary])
                if is_legal and (best < 0 or scores[0, tag] > scores[0, best]):
                    best = tag
            tags[token] = best


class GreedySettings(ChunkSettings):
    method: Literal["greedy"] = "greedy"  # type: ignore[assignment]
    scheme: Literal["iob2", "ioe2", "bioes"] = "iob2"
    learner: BinarySettings = BinarySettings()


class GreedyChunkTask(ChunkTask):
    settings_class = GreedySettings
    defaults: ClassVar = {
        "basic": {"learner": _LEARNER},
        "manual": {"learner": _LEARNER},
        "efg": {"learner": _LEARNER, "features": {"damping": 0.5}},
        "kernel": {"learner": _LEARNER},
    }
    defaults_with_vectors: ClassVar = {}
    presets: ClassVar = {}
    can_continue = False
    settings: GreedySettings  # type: ignore[assignment]
    votes: Votes | None

    @property
    def tagger(self) -> Tagger:
        raise EslError("n-best output, confidence and known tags need the viterbi method, not the greedy one")

    def final_bonus(self, train: Corpus, training: Training) -> float:
        return 0.0

    def earlier_tags(self, family: str | None) -> list[str]:
        return [f"tag[{offset}]" for offset in _HISTORY]

    def families(self) -> list[Family]:
        history = [BasicFeature(name, _BOUNDARIES + self.tags) for name in self.earlier_tags(TOKENS)]
        return [Family(TOKENS, self.token_features() + history, self.tags)]

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        learner = self.settings.learner
        check_voting(learner, self.settings.features, self.settings.has_vectors)
        (gold_tags, _), codes = self.encode_training(train, training)
        if (gold_tags < 0).any():
            raise EslError(
                f"{train.locate(int(gold_tags.argmin()))}: the greedy chunker needs every token's tag"
            )
        rows = self._rows(train, codes, gold_tags)
        signs = np.full((train.n_tokens, len(self.tags)), -1, np.float32)
        signs[np.arange(train.n_tokens), gold_tags] = 1

        def rows_of(sentences: Ints) -> tuple[Rows, Ints]:
            tokens = members_of(train.offsets, sentences)
            return Rows(rows.values[tokens], rows.members), gold_tags[tokens]

        generator = self.generator(
            self.families()[0], TrainingRows(rows_of, len(train), train.n_tokens), training
        )
        score_dev = None
        if dev is not None:
            dev_codes = self.encode(dev)

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                scorer = frozen[TOKENS].scorer_with(dev.vectors)
                predicted = self._written(self._tag(scorer, dev, dev_codes), dev)
                return self.evaluate(dev, dev.with_columns(predicted)).score, {}

        examples = Examples(rows, signs, train.offsets)
        stage = Stage(
            examples, {TOKENS: generator}, np.arange(len(train)), learner, score_dev, vectors=train.vectors
        )
        yield stage
        self.votes = stage.votes.get(TOKENS)

    def _rows(self, corpus: Corpus, codes: Ints, tags: Ints) -> Rows:
        """Every token's row, given the tags before it."""
        history = np.array([(codes.shape[1], offset) for offset in _HISTORY], np.int32)
        layout = np.vstack((self.layout(), history))
        return token_rows(
            np.column_stack((codes, _FIRST_TAG + tags)), corpus.offsets, layout, np.arange(len(corpus))
        )

    def _tag(self, scorer: Any, corpus: Corpus, codes: Ints) -> Ints:
        layout, allowed = self.layout(), self.allowed_pairs()
        tags = np.empty(corpus.n_tokens, np.int32)
        for first, last in timed_blocks(len(corpus)):
            _tag_greedily(scorer, codes, corpus.offsets[first : last + 1], layout, allowed, tags)
        return tags

    def _written(self, tags: Ints, corpus: Corpus) -> dict[str, Column]:
        return {self.settings.target_column: self.written(Column(tags, self.tags), corpus)}

    @cached_property
    def _voters(self) -> VotedScorer | None:
        return None if self.votes is None else self.votes.scorer(self.generators[TOKENS])

    def _predictor(self, corpus: Corpus) -> Any:
        return self._voters or self.generators[TOKENS].scorer_with(corpus.vectors)

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        return self._written(self._tag(self._predictor(corpus), corpus, self.encode(corpus)), corpus)

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        refuse_to_explain_votes(self.settings.learner)
        alone, allowed = corpus.select([sentence]), self.allowed_pairs()
        codes, scorer, start = self.encode(alone), self._predictor(alone), int(corpus.offsets[sentence])
        tags = self._tag(scorer, alone, codes)
        rows = self._rows(alone, codes, tags)
        is_rival = allowed[np.append(-1, tags[:-1]), :-1]
        is_rival[-1] &= allowed[:-1, -1]
        is_rival[np.arange(len(tags)), tags] = False
        rivals = np.where(is_rival, scorer.score(rows)[:, : len(self.tags)], -np.inf).argmax(axis=1)
        return [
            Decision(
                start + token,
                Choice(self.tags[tags[token]], [Part(TOKENS, rows, token, tags[token])]),
                Choice(self.tags[rivals[token]], [Part(TOKENS, rows, token, rivals[token])]),
                start,
            )
            for token in np.flatnonzero(is_rival.any(axis=1)).tolist()
        ]

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"votes": self.votes and self.votes.to_state()}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.votes = state["votes"] and Votes.from_state(state["votes"], self.families()[0])
