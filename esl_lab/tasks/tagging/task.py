"""What `pos` and `chunk` share: window features, a tag per token, and Viterbi."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic import Field

from esl_lab.advice import option
from esl_lab.arrays import Flags, Floats, Ints, members_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.decoders.alternatives import best_sequences, best_tags, tags_with_leads
from esl_lab.decoders.forward_backward import Posterior, Potentials, posterior_of
from esl_lab.decoders.viterbi import Transitions
from esl_lab.errors import EslError
from esl_lab.features.ablation import check_without
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.rows import BasicFeature, Family, Rows, TrainingRows
from esl_lab.features.warm_start import warm_started
from esl_lab.learners.base import MARGINALS
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.tasks.base import Task
from esl_lab.tasks.basic_features import checked_window
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.dense import window_vectors, with_positions, with_vector_window
from esl_lab.tasks.lexicon import Lexicon, split_attribute
from esl_lab.tasks.settings import Settings
from esl_lab.tasks.tagging.dictionary import SUFFIX, TagDictionary
from esl_lab.tasks.tagging.likelihood import ChainLikelihood
from esl_lab.tasks.tagging.partial import KnownTags, is_unlabelled
from esl_lab.tasks.tagging.problem import (
    RULED_OUT,
    Tagger,
    TaggingProblem,
    pair_rows,
    penalise_others,
    token_rows,
)
from esl_lab.tasks.tagging.rivals import tagging_decisions
from esl_lab.tasks.windows import (
    MAX_OFFSET,
    WINDOW_FEATURE,
    Offsets,
    Window,
    window_features,
    window_layout,
)
from esl_lab.tasks.written_templates import user_templates

TOKENS, PAIRS = "tokens", "pairs"
MAX_TAGS = 4000
UNLABELLED = "_"
_NOTHING_KNOWN = KnownTags.exactly(np.zeros(0, np.int32), 0)


def tagger_defaults_with_vectors(learner: Mapping[str, Any]) -> dict[str, Any]:
    """The dense block does most of the work, so every generator gets the same `learner` settings."""
    shared = {**learner, "pruning": None}
    crf = shared | {"margin": 3, "rate": 0.15}
    return {"perceptron": {"learner": shared}, "mira": {"learner": shared}, "crf": {"learner": crf}}


class TaggingSettings(Settings):
    basic_features: dict[str, Offsets] | None = Field(default=None, min_length=1)
    """Each attribute's offsets, such as `{word.lower: -2..2}`. By default, the task's rich set."""
    unlabelled: str | None = None
    """The mark, such as `_`, of training tokens whose tag is not known. For a treebank's tags, it is `_`."""

    def lacks(self) -> dict[str, str]:
        return {need: reason for need, reason in super().lacks().items() if need != MARGINALS}


class TaggingTask(Task):
    can_continue = True
    settings: TaggingSettings
    dictionary: TagDictionary | None
    lexicon: Lexicon
    window: Window
    tags: list[str]

    @abstractmethod
    def default_window(self) -> dict[str, Any]:
        """As `basic_features` would give it."""

    @abstractmethod
    def learn_tags(self, train: Corpus, marker: str | None) -> None:
        """Set `tags`, which must include those of `start`. `marker` stands for a tag that is not known."""

    @abstractmethod
    def known_tags(self, corpus: Corpus, marker: str | None) -> KnownTags:
        """What the target column says of each token's tag."""

    def marker_in(self, corpus: Corpus) -> str | None:
        # In FEATS and MISC, and for their keys, `_` is an answer: there is nothing to say.
        is_marked = corpus.is_treebank and self.settings.target_column.partition(":")[0] not in (
            "feats",
            "misc",
        )
        return self.settings.unlabelled or (UNLABELLED if is_marked else None)

    def allowed_pairs(self) -> Flags:
        return np.ones((len(self.tags) + 1, len(self.tags) + 1), bool)

    def related_tags(self) -> tuple[Ints, Floats]:
        """For each tag, the tags that its updates reach, and the share that each gets."""
        return np.arange(len(self.tags))[:, None].copy(), np.ones((len(self.tags), 1), np.float32)

    def tag_bonuses(self) -> Floats:
        """What the trained model adds to its weights for each tag, and last for the sentence's end."""
        return np.zeros(len(self.tags) + 1, np.float32)

    def written(self, tags: Column, corpus: Corpus) -> Column:
        """The model's own tags as the user's files spell them."""
        return tags

    def encode_training(self, train: Corpus, training: Training) -> tuple[KnownTags, Ints]:
        """Learn the tags and the lexicon. Returns the tokens' gold tags, and their codes."""
        is_empty = is_unlabelled(train[self.settings.target_column], "")
        if self.marker_in(train) is None and train.is_plain and is_empty.any():
            raise EslError(
                f"{train.locate(int(is_empty.argmax()))}: the tag is empty. Fill it in, with O if it is "
                f"outside all spans, or train on partly labelled sentences with {option('unlabelled', '_')}."
            )
        self.learn_tags(train, self.marker_in(train))
        if not 1 < len(self.tags) <= MAX_TAGS:
            answers = "answers" if len(self.tags) > 1 else "answer"
            raise EslError(
                f"{train.name} has {len(self.tags):,} different {answers} in its "
                f"{self.settings.target_column!r} column, and a model needs from 2 to {MAX_TAGS:,}"
            )
        gold, start = self.known_tags(train, self.marker_in(train)), self.start
        self.window = start.window if start else self._window()
        attributes = tuple(attribute for attribute, _ in self.window)

        def encode() -> tuple[TagDictionary | None, Lexicon, Ints]:
            dictionary, described = None, train
            if self._dictionary_attribute in set(attributes) - set(self.settings.input_columns):
                learn = start.dictionary.extended if start and start.dictionary else TagDictionary.learn
                dictionary, classes = learn(train[self.settings.input_columns[0]], gold.codes, self.tags)
                described = train.with_columns({self._dictionary_attribute: classes})
            if start:
                lexicon = start.lexicon.extended(described)
            else:
                lexicon = Lexicon.learn(described, attributes, self._readable)
            return dictionary, lexicon, lexicon.encode(described)

        self.dictionary, self.lexicon, codes = training.reuse(("codes", attributes), encode)
        return gold, with_positions(codes) if self.settings.has_vectors else codes

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        gold, codes = self.encode_training(train, training)
        layout = self.layout()
        # A tree needs one class for each row: of a few possible tags, any will do.
        classes = np.where(
            gold.codes < -1, gold.choices.argmax(axis=1)[np.maximum(-1 - gold.codes, 0)], gold.codes
        )

        def rows_of(sentences: Ints) -> tuple[Rows, Ints]:
            rows, own = (
                token_rows(codes, train.offsets, layout, sentences),
                classes[members_of(train.offsets, sentences)],
            )
            return Rows(rows.values[own >= 0], rows.members), own[own >= 0]

        tokens, pairs = self.families()
        generators = {
            TOKENS: self.generator(tokens, TrainingRows(rows_of, len(train), train.n_tokens), training),
            PAIRS: warm_started(self.start.generators[PAIRS], pairs)
            if self.start
            else Generator.of_singles(pairs),
        }
        tagger = self._tagger(generators, train.vectors)
        problem = TaggingProblem(tagger, codes, train.offsets, *gold, *self.related_tags())
        score_dev = None if dev is None else partial(self.score_dev, dev, self.encode(dev))
        likelihood = partial(ChainLikelihood.of, problem)
        yield Stage(
            problem,
            generators,
            np.arange(len(train)),
            self.settings.learner,
            score_dev,
            likelihood=likelihood,
        )

    def score_dev(self, dev: Corpus, codes: Ints, frozen: Generators) -> tuple[float, dict[str, float]]:
        """The score of one epoch's weights, and any other curves. `codes` is the encoded `dev`."""
        predicted = self._predict(self._tagger(frozen, dev.vectors), dev, codes)
        return self.evaluate(dev, dev.with_columns(predicted)).score, {}

    @property
    def _dictionary_attribute(self) -> str:
        return self.settings.input_columns[0] + SUFFIX

    @property
    def _readable(self) -> list[str]:
        return [*self.settings.input_columns, self._dictionary_attribute]

    def encode(self, corpus: Corpus) -> Ints:
        if self.dictionary:
            classes = self.dictionary.describe(corpus[self.settings.input_columns[0]])
            corpus = corpus.with_columns({self._dictionary_attribute: classes})
        codes = self.lexicon.encode(corpus)
        return with_positions(codes) if self.settings.has_vectors else codes

    def layout(self) -> Ints:
        """Where in the tokens' codes each of `token_features` is found."""
        layout = window_layout(self.window, self.lexicon)
        return with_vector_window(layout, len(self.lexicon.values), self.settings.vector_window)

    def token_features(self) -> list[BasicFeature]:
        return window_features(self.window, self.lexicon) + window_vectors(self.settings.vector_window)

    def _window(self) -> Window:
        """The basic features that the settings list, and any other that a user's own template names."""
        inputs = self.settings.input_columns
        window = checked_window(self.settings.basic_features or self.default_window(), self._readable)
        if written := user_templates(self.settings):
            if self.settings.basic_features is None:
                window = []
            for template in written:
                for name in template.features:
                    if name in self.earlier_tags(template.family):
                        continue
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

    def earlier_tags(self, family: str | None) -> list[str]:
        """The basic features of a family that are earlier tags, and so are no part of the window."""
        return ["tag[-1]"] if family == PAIRS else []

    def check(self, train: Corpus) -> None:
        window = [f"{attribute}[{offset}]" for attribute, offset in self._window()]
        check_without(self.settings.without, window + self.earlier_tags(PAIRS))

    def features_of(self, family: str) -> FeatureGenerator | None:
        return None if family == PAIRS else self.settings.features

    def template_settings(self) -> dict[str, Any]:
        # Dropout draws from all the basic features, also from those that no template has.
        if self.settings.basic_features or self.settings.features.user_templates is not None:
            return {}
        return {"basic_features": self.default_window()}

    def families(self) -> list[Family]:
        return [
            Family(TOKENS, self.token_features(), self.tags),
            Family(PAIRS, [BasicFeature("tag[-1]", [*self.tags, "<start>"])], [*self.tags, "<end>"]),
        ]

    def _tagger(self, generators: Generators, vectors: TokenVectors | None) -> Tagger:
        pairs = generators[PAIRS].scorer
        transitions = Transitions.of(
            self.allowed_pairs(), pairs.score(pair_rows(np.arange(len(self.tags) + 1)))
        )
        return Tagger(self.layout(), generators[TOKENS].scorer_with(vectors), pairs, transitions)

    @cached_property
    def tagger(self) -> Tagger:
        """The trained tagger, but for its dense block, which must be set to each corpus by `tagger_for`."""
        tagger = self._tagger(self.generators | {TOKENS: replace(self.generators[TOKENS], dense=None)}, None)
        tagger.transitions.assign(np.arange(len(self.tags) + 1), self.pair_scores())
        return tagger

    def tagger_for(self, corpus: Corpus) -> Tagger:
        tagger = self.tagger
        if not self.settings.has_vectors:
            return tagger
        tokens = self.generators[TOKENS].scorer_with(corpus.vectors)
        return Tagger(tagger.layout, tokens, tagger.pairs, tagger.transitions)

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        return self._predict(self.tagger_for(corpus), corpus, self.encode(corpus))

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        alone = corpus.select([sentence])
        words, start = alone[self.settings.input_columns[0]].strings(), int(corpus.offsets[sentence])
        codes, bonuses = self.encode(alone), self.tag_bonuses()
        return list(
            tagging_decisions(
                self.tagger_for(alone), codes, words, self.tags, (TOKENS, PAIRS), start, bonuses
            )
        )

    def complete(self, corpus: Corpus) -> dict[str, Column]:
        """As `predict`, but keeping the tags that the target column has."""
        return self._predict(self.tagger_for(corpus), corpus, self.encode(corpus), self.constraints(corpus))

    def constraints(self, corpus: Corpus) -> KnownTags:
        marker, given = self.settings.unlabelled or UNLABELLED, corpus[self.settings.target_column]
        known = self.known_tags(corpus, marker)
        is_foreign = (known.codes == -1) & ~is_unlabelled(given, marker)
        if is_foreign.any():
            token = int(is_foreign.argmax())
            raise EslError(
                f"{corpus.locate(token)}: the model has no tag {given.values[given.codes[token]]!r}"
            )
        return known

    def _predict(
        self, tagger: Tagger, corpus: Corpus, codes: Ints, known: KnownTags = _NOTHING_KNOWN
    ) -> dict[str, Column]:
        tags = np.empty(corpus.n_tokens, np.int32)
        for first, last in timed_blocks(len(corpus)):
            tagger.tag(codes, corpus.offsets, first, last, *known, tags)
        broken = known.broken_by(tags)
        if len(broken):
            place = corpus.locate(broken[0])
            raise EslError(f"{place}: no legal sequence has this tag and the other known ones")
        return {self.settings.target_column: self.written(Column(tags, self.tags), corpus)}

    def _scores(self, corpus: Corpus, known: bool) -> Iterator[tuple[Floats, Ints]]:
        """Token scores and sentence offsets, a block of sentences at a time."""
        constraints = self.constraints(corpus) if known else None
        return self._scores_by(self.tagger_for(corpus), corpus, self.encode(corpus), constraints)

    def _scores_by(
        self, tagger: Tagger, corpus: Corpus, codes: Ints, constraints: KnownTags | None = None
    ) -> Iterator[tuple[Floats, Ints]]:
        for first, last in timed_blocks(len(corpus)):
            offsets = corpus.offsets[first : last + 1]
            rows = token_rows(codes, corpus.offsets, tagger.layout, np.arange(first, last))
            scores = tagger.tokens.score(rows)
            if constraints:
                penalise_others(scores, constraints.codes[offsets[0] :], constraints.choices)
            yield scores, offsets - offsets[0]

    def pair_scores(self) -> Floats:
        """[previous tag, tag]. The last row stands for a sentence's start, and the last column its end."""
        size = len(self.tags) + 1
        return self.generators[PAIRS].scorer.score(pair_rows(np.arange(size)))[:, :size] + self.tag_bonuses()

    def lone_scores(self, corpus: Corpus) -> Floats:
        """[token, tag]: the score of each tag for a token that is a whole sentence."""
        n_tags, pairs = len(self.tags), self.pair_scores()
        blocks = [scores[:, :n_tags] for scores, _ in self._scores(corpus, known=False)]
        return np.concatenate([np.zeros((0, n_tags)), *blocks]) + pairs[-1, :-1] + pairs[:-1, -1]

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        forward = self.tagger.transitions
        backward = Transitions.of(self.allowed_pairs().T.copy(), self.pair_scores().T.copy())
        tags, leads, start = np.empty(corpus.n_tokens, np.int32), np.empty(corpus.n_tokens), 0
        for scores, offsets in self._scores(corpus, known=False):
            end = start + len(scores)
            tags[start:end], leads[start:end] = tags_with_leads(scores, offsets, forward, backward)
            start = end
        return {self.settings.target_column: self.written(Column(tags, self.tags), corpus)}, leads

    def _potentials(self, temperature: float) -> Potentials:
        potentials = Potentials.for_tags(len(self.tags))
        potentials.refresh(self.tagger.transitions, temperature)
        return potentials

    def probabilities(self, corpus: Corpus, temperature: float) -> Floats:
        potentials, blocks = self._potentials(temperature), [np.zeros(0)]
        for scores, offsets in self._scores(corpus, known=False):
            posterior = posterior_of(scores, offsets, potentials, temperature)
            tags = np.empty(len(scores), np.int32)
            best_tags(scores, offsets, self.tagger.transitions, tags)
            blocks.append(self.answer_probabilities(posterior, potentials, tags, offsets))
        return np.concatenate(blocks)

    def answer_probabilities(
        self, posterior: Posterior, potentials: Potentials, tags: Ints, offsets: Ints
    ) -> Floats:
        return posterior.marginals[np.arange(len(tags)), tags]

    def written_marginals(self, posterior: Posterior) -> tuple[list[str], Floats]:
        """The tags as the user's files spell them, and each token's probability for each."""
        return self.tags, posterior.marginals

    def marginals(self, corpus: Corpus, temperature: float) -> list[list[dict[str, float]]]:
        potentials, sentences = self._potentials(temperature), []
        for scores, offsets in self._scores(corpus, known=False):
            names, table = self.written_marginals(posterior_of(scores, offsets, potentials, temperature))
            tokens = [dict(zip(names, row, strict=True)) for row in table.tolist()]
            sentences += [tokens[start:end] for start, end in pairwise(offsets.tolist())]
        return sentences

    def n_best(self, corpus: Corpus, n: int, known: bool) -> Iterator[list[tuple[float, list[str]]]]:
        for scores, offsets in self._scores(corpus, known):
            for start, end in pairwise(offsets.tolist()):
                found = best_sequences(scores[start:end], self.tagger.transitions, n)
                found = [sequence for sequence in found if sequence[0] < -RULED_OUT / 2]
                # Written as if they were sentences, all at once.
                sequences = Corpus({}, np.arange(len(found) + 1) * (end - start))
                written = self.written(
                    Column(np.concatenate([tags for _, tags in found]), self.tags), sequences
                )
                spelt = sequences.with_columns({"tags": written}).sentences("tags")
                yield [(behind, tags) for (behind, _), tags in zip(found, spelt, strict=True)]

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
