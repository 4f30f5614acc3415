"""What `pos` and `chunk` share: window features, a tag per token, and Viterbi."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from esl_lab.arrays import Flags, Ints, members_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.decoders.viterbi import Transitions
from esl_lab.errors import EslError, SettingsError
from esl_lab.features.generator import Generator
from esl_lab.features.rows import BasicFeature, Family, Rows, TrainingRows
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.training import Generators, Training
from esl_lab.tasks.base import Task
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.lexicon import Lexicon, split_attribute
from esl_lab.tasks.settings import Settings
from esl_lab.tasks.tagging.dictionary import SUFFIX, TagDictionary
from esl_lab.tasks.tagging.problem import Tagger, TaggingProblem, pair_rows, token_rows
from esl_lab.tasks.tagging.rivals import tagging_decisions
from esl_lab.tasks.windows import (
    MAX_OFFSET,
    WINDOW_FEATURE,
    Offsets,
    Window,
    window_features,
    window_layout,
    window_of,
)

TOKENS, PAIRS = "tokens", "pairs"
MAX_TAGS = 4000


class TaggingSettings(Settings):
    basic_features: dict[str, Offsets] | None = Field(None, min_length=1)
    """Each attribute's offsets, such as `{word.lower: -2..2}`. By default, the task's rich set."""


class TaggingTask(Task):
    dictionary: TagDictionary | None
    lexicon: Lexicon
    window: Window
    tags: list[str]

    @abstractmethod
    def default_window(self) -> dict[str, Any]:
        """As `basic_features` would give it."""

    @abstractmethod
    def learn_tags(self, train: Corpus) -> Ints:
        """Set `tags`, and return each training token's number among them."""

    def allowed_pairs(self) -> Flags:
        return np.ones((len(self.tags) + 1, len(self.tags) + 1), bool)

    def written(self, tags: Column, corpus: Corpus) -> Column:
        """The model's own tags as the user's files spell them."""
        return tags

    def encode_training(self, train: Corpus, training: Training) -> tuple[Ints, Ints]:
        """Learn the tags and the lexicon. Returns each token's gold tag, and its codes."""
        gold_tags = self.learn_tags(train)
        if not 1 < len(self.tags) <= MAX_TAGS:
            raise EslError(
                f"{train.name} has {len(self.tags):,} different answer{'s' * (len(self.tags) > 1)} in its "
                f"{self.settings.target!r} column, and a model needs from 2 to {MAX_TAGS:,}"
            )
        self.window = self._window()
        attributes = tuple(attribute for attribute, _ in self.window)

        def encode() -> tuple[TagDictionary | None, Lexicon, Ints]:
            dictionary, described = None, train
            if self._dictionary_attribute in attributes:
                dictionary, classes = TagDictionary.learn(
                    train[self.settings.inputs[0]], gold_tags, self.tags
                )
                described = train.with_columns({self._dictionary_attribute: classes})
            lexicon = Lexicon.learn(described, attributes, self._readable)
            return dictionary, lexicon, lexicon.encode(described)

        self.dictionary, self.lexicon, codes = training.reuse(("codes", attributes), encode)
        return gold_tags, codes

    def fit(self, train: Corpus, dev: Corpus | None, training: Training) -> None:
        gold_tags, codes = self.encode_training(train, training)
        layout = window_layout(self.window, self.lexicon)

        def rows_of(sentences: Ints) -> tuple[Rows, Ints]:
            return token_rows(codes, train.offsets, layout, sentences), gold_tags[
                members_of(train.offsets, sentences)
            ]

        tokens, pairs = self.families()
        generators = {
            TOKENS: self.generator(tokens, TrainingRows(rows_of, len(train), train.n_tokens), training),
            PAIRS: Generator.of_singles(pairs),
        }
        problem = TaggingProblem(self._tagger(generators), codes, train.offsets, gold_tags)
        score_dev = None
        if dev is not None:
            dev_codes = self.encode(dev)

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                predicted = self._predict(self._tagger(frozen), dev, dev_codes)
                return self.evaluate(dev, dev.with_columns(predicted)).score, {}

        self.generators = training.run_perceptron(
            problem, generators, len(train), self.settings.learner, score_dev
        )

    @property
    def _dictionary_attribute(self) -> str:
        return self.settings.inputs[0] + SUFFIX

    @property
    def _readable(self) -> list[str]:
        return [*self.settings.inputs, self._dictionary_attribute]

    def encode(self, corpus: Corpus) -> Ints:
        if self.dictionary:
            classes = self.dictionary.describe(corpus[self.settings.inputs[0]])
            corpus = corpus.with_columns({self._dictionary_attribute: classes})
        return self.lexicon.encode(corpus)

    def _window(self) -> Window:
        """The basic features that the settings list, and any other that a user's own template names."""
        inputs, features = self.settings.inputs, self.settings.features
        window = window_of(self.settings.basic_features or self.default_window())
        for attribute, _ in window:
            try:
                split_attribute(attribute, self._readable)
            except EslError as error:
                raise SettingsError(f"basic_features.{attribute}", str(error)) from None
        if getattr(features, "templates", None) is not None:
            if self.settings.basic_features is None:
                window = []
            for template in self.written_templates:
                # `esl templates` prints this one too, and every tagger has it.
                if (template.family, template.features) == (PAIRS, ("tag[-1]",)):
                    continue
                for name in template.features:
                    try:
                        if not (match := WINDOW_FEATURE.fullmatch(name)) or abs(int(match[2])) > MAX_OFFSET:
                            raise EslError(
                                f"{name!r} is not like word[-1], with an offset up to {MAX_OFFSET}"
                            )
                        split_attribute(match[1], self._readable)
                    except EslError as error:
                        raise EslError(f"{template.place}: {error}") from None
                    window.append((match[1], int(match[2])))
        return list(dict.fromkeys(window)) or [(inputs[0], 0)]

    def families(self) -> list[Family]:
        return [
            Family(TOKENS, window_features(self.window, self.lexicon), self.tags),
            Family(PAIRS, [BasicFeature("tag[-1]", [*self.tags, "<start>"])], [*self.tags, "<end>"]),
        ]

    def _tagger(self, generators: Generators) -> Tagger:
        pairs = generators[PAIRS].scorer
        transitions = Transitions.of(
            self.allowed_pairs(), pairs.score(pair_rows(np.arange(len(self.tags) + 1)))
        )
        return Tagger(window_layout(self.window, self.lexicon), generators[TOKENS].scorer, pairs, transitions)

    @cached_property
    def tagger(self) -> Tagger:
        return self._tagger(self.generators)

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        return self._predict(self.tagger, corpus, self.encode(corpus))

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        alone = corpus.select([sentence])
        words, start = alone[self.settings.inputs[0]].strings(), int(corpus.offsets[sentence])
        codes = self.encode(alone)
        return list(tagging_decisions(self.tagger, codes, words, self.tags, (TOKENS, PAIRS), start))

    def _predict(self, tagger: Tagger, corpus: Corpus, codes: Ints) -> dict[str, Column]:
        tags = np.empty(corpus.n_tokens, np.int32)
        for first, last in timed_blocks(len(corpus)):
            tagger.tag(codes, corpus.offsets, first, last, tags)
        return {self.settings.target: self.written(Column(tags, self.tags), corpus)}

    def to_state(self) -> dict[str, Any]:
        dictionary = self.dictionary and self.dictionary.to_state()
        return {
            "dictionary": dictionary,
            "lexicon": self.lexicon.to_state(),
            "window": self.window,
            "tags": self.tags,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.dictionary = state["dictionary"] and TagDictionary.from_state(state["dictionary"])
        self.lexicon = Lexicon.from_state(state["lexicon"])
        self.window = [(attribute, int(offset)) for attribute, offset in state["window"]]
        self.tags = [str(tag) for tag in state["tags"]]
        if not 1 < len(self.tags) <= MAX_TAGS:
            raise ValueError("the number of tags is out of range")
