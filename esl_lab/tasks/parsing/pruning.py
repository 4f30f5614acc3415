"""The pruner: a small first-order model that leaves each word a few candidate heads."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import Field

from esl_lab.arrays import Flags, Floats, Ints, offsets_of, owners_of
from esl_lab.features.generator import Generator
from esl_lab.features.rows import Family
from esl_lab.features.templates import Template
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.settings import LearnerSettings
from esl_lab.learners.stage import Stage
from esl_lab.learners.training import Training
from esl_lab.tasks.parsing.features import PRUNER
from esl_lab.tasks.parsing.problem import EACH_WORD, Candidates, Parser, PartReader
from esl_lab.tasks.parsing.rows import Sentences
from esl_lab.tasks.parsing.screening import screened
from esl_lab.tasks.written_templates import built_in_templates
from esl_lab.validation import Section

_MARGIN = 50.0
_FOLDS = 2
# On a small treebank, more epochs give the pruner as many steps to learn from.
_LEAST_EPOCHS, _MOST_EPOCHS, _ENOUGH_STEPS = 2, 10, 8000
# At this temperature the pruner's scores fit held-out heads best, as log probabilities.
_TEMPERATURE = _MARGIN / 3
_N_GUESSES = 3
_NO_GOLD = np.zeros(0, np.int32)

EVERY_ARC = Candidates(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros((0, 2), np.int32))


class PrunerSettings(Section):
    max_heads: int = Field(default=12, ge=1, le=100)
    """The most candidate heads that a word keeps."""
    beam: float = Field(default=2.2, ge=0)
    """A head is kept if it scores within this many of the pruner's margins of the best."""
    least_probability: float = Field(default=0.0, ge=0, le=0.1)
    """The pruner skips an arc if those with its tags and length were right less often than this."""


class _Ranking(NamedTuple):
    """[token, rank]: the best heads and how far each is behind the first, padded with -1 and infinity."""

    heads: Ints
    gaps: Floats

    def guesses(self) -> list[Ints]:
        """Heads for all tokens, drawn several times with the chances that the pruner gives them."""
        random, tokens = np.random.default_rng(0), np.arange(len(self.heads))
        noises = (random.gumbel(0, _TEMPERATURE, self.gaps.shape) for _ in range(_N_GUESSES))
        return [self.heads[tokens, (noise - self.gaps).argmax(axis=1)] for noise in noises]


@dataclass(frozen=True)
class Pruning:
    """Pruning the sentences of one corpus."""

    sentences: Sentences
    width: int
    settings: PrunerSettings
    screen: Flags | None
    """Without one, the pruner scores every arc."""

    def candidates(self, pruner: Generator, *required: Ints) -> Candidates:
        kept = self._no_heads()
        self._prune(pruner, np.arange(len(self.sentences.offsets) - 1), kept)
        return self._completed(kept, *required)

    def learn(
        self, family: Family, heads: Ints, training: Training
    ) -> tuple[Generator, Candidates, list[Ints]]:
        """The pruner, then candidates and guesses from pruners not shown the sentence. Gold arcs stay."""
        everything = np.arange(len(self.sentences.offsets) - 1)
        kept, with_gold = self._no_heads(), self._reader(heads)
        for number, fold in enumerate(np.array_split(everything, _FOLDS), start=1):
            rest = np.setdiff1d(everything, fold) if len(everything) >= _FOLDS else everything
            pruner = self._train(with_gold, family, heads, rest, training, f"{PRUNER}/fold{number}")
            self._prune(pruner, fold, kept)
        return (
            self._train(with_gold, family, heads, everything, training, PRUNER),
            self._completed(kept, heads),
            kept.guesses(),
        )

    def _train(
        self, reader: PartReader, family: Family, heads: Ints, examples: Ints, training: Training, stage: str
    ) -> Generator:
        written = [t for t in built_in_templates("parse") if t.family == PRUNER]
        templates = [Template(t.features) for t in written if set(t.features) <= set(family.names)]
        generator = Generator.untrained(family, templates)
        parser = _each_word_parser(reader, generator, heads)
        epochs = int(np.clip(_ENOUGH_STEPS // len(examples), _LEAST_EPOCHS, _MOST_EPOCHS))
        # Its own seed and history: one pruner serves every seed and system, whoever trained it first.
        own = Training(monitor=training.monitor, stage_prefix=training.stage_prefix)
        settings = LearnerSettings(epochs=epochs, margin=_MARGIN)
        return own.fit(Stage(parser, {PRUNER: generator}, examples, settings, name=stage))[PRUNER]

    @cached_property
    def _without_gold(self) -> PartReader:
        return self._reader(_NO_GOLD)

    def _reader(self, heads: Ints) -> PartReader:
        """The arcs that pass the screen, and those of `heads`."""
        return PartReader(
            self.sentences,
            *(EVERY_ARC if self.screen is None else screened(self.sentences, self.screen, heads)),
            arc_width=self.width,
            triple_width=0,
            with_sets=False,
            with_vectors=False,
        )

    def _no_heads(self) -> _Ranking:
        shape = self.sentences.offsets[-1], self.settings.max_heads
        return _Ranking(np.full(shape, -1, np.int32), np.full(shape, np.inf, np.float32))

    def _prune(self, pruner: Generator, sentences: Ints, kept: _Ranking) -> None:
        parser = _each_word_parser(self._without_gold, pruner, _NO_GOLD)
        for first, last in timed_blocks(len(sentences)):
            parser.prune(sentences[first:last], self.settings.beam * _MARGIN, *kept)

    def _completed(self, kept: _Ranking, *required: Ints) -> Candidates:
        """With each word's left neighbour among its heads, so that a projective tree always exists."""
        offsets = self.sentences.offsets
        neighbours = (np.arange(len(kept.heads)) - offsets[owners_of(offsets)]).astype(np.int32)
        heads = np.sort(np.column_stack((kept.heads, neighbours, *required)), axis=1)
        is_new = np.diff(heads, axis=1, prepend=-1) > 0
        favourites = np.full((len(heads), 2), -1, np.int32)
        favourites[:, : self.settings.max_heads] = kept.heads[:, :2]
        return Candidates(offsets_of(is_new.sum(axis=1)), heads[is_new], favourites)


def _each_word_parser(reader: PartReader, pruner: Generator, gold_heads: Ints) -> Parser:
    scorer = pruner.scorer
    return Parser(reader, scorer, scorer, scorer, EACH_WORD, False, gold_heads, np.inf)


def share_reachable(candidates: PartReader, heads: Ints) -> float:
    """The percentage of tokens whose gold head is a candidate."""
    return 100 * np.count_nonzero(candidates.heads == heads[owners_of(candidates.starts)]) / len(heads)
