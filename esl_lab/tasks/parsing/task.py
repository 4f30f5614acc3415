"""Fitting and running the parser's stages."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from esl_lab.arrays import Flags, Floats, Ints, checked, members_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.trees import read_heads, share_with_several_roots, without_other_trees, write_heads
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.errors import EslError, SettingsError
from esl_lab.features.ablation import check_without
from esl_lab.features.generator import Generator
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.features.rows import Family, Rows, TrainingRows, concat_rows
from esl_lab.features.warm_start import warm_started
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.attachment import score_attachments
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.tasks.base import Task
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Decision
from esl_lab.tasks.parsing.features import (
    ARCS,
    GRANDPARENTS,
    PRUNER,
    RELATIONS,
    SIBLINGS,
    TokenFeatures,
    TripleFamily,
)
from esl_lab.tasks.parsing.labeller import Labeller, TreeReader
from esl_lab.tasks.parsing.probabilities import head_marginals, head_probabilities
from esl_lab.tasks.parsing.problem import NON_PROJECTIVE, PROJECTIVE, Candidates, Parser, PartReader
from esl_lab.tasks.parsing.pruning import EVERY_ARC, Pruning, share_reachable
from esl_lab.tasks.parsing.rivals import head_decisions, heads_with_leads
from esl_lab.tasks.parsing.rows import Sentences
from esl_lab.tasks.parsing.samples import training_rows
from esl_lab.tasks.parsing.screening import SCREEN_SHAPE, learn_screen
from esl_lab.tasks.parsing.settings import ParseSettings
from esl_lab.tasks.written_templates import check_templates, user_templates
from esl_lab.validation import merge

MAX_SENTENCE_LENGTH = 1500
DEPREL = "deprel"

# In a smaller share of the sentences, several roots are slips.
_SEVERAL_ROOTS = 0.01
_LABELLER = {
    "features": {"kind": "efg", "damping": 0.5, "max_templates": 40, "max_rows": 100_000},
    "learner": {"epochs": 5, "margin": 30},
}
_COMMON = {"pruner": {"least_probability": 0.0003}, "labeller": _LABELLER}
_PRUNED = {"pruning": {"keep": 0.4}}


class ParseTask(Task):
    name = "parse"
    settings_class = ParseSettings
    column_defaults = ColumnDefaults(
        target="head",
        treebank_inputs=("word", "lemma", "pos", "xpos", "feats"),
        plain_inputs=("word", "lemma", "pos", "xpos", "feats"),
        also_predicted=(DEPREL,),
    )
    defaults: ClassVar = {
        "basic": _COMMON | {"learner": {"epochs": 6, "margin": 30}},
        "manual": _COMMON | {"learner": {"epochs": 6, "margin": 200}},
        "efg": {
            **_COMMON,
            "triple_beam": 1.2,
            "learner": {"epochs": 8, "margin": 200, **_PRUNED},
            "features": {
                "select": True,
                "ordered": True,
                "max_templates": 100,
                "max_length": 4,
                "damping": 0.85,
                "singles": False,
                "trees": 2,
                "criterion": "gain",
                "confidence": None,
                "frequent_values": 20,
                "min_rows": 100,
                "max_rows": 500_000,
            },
            "labeller": merge(_LABELLER, {"learner": _PRUNED}),
        },
        "kernel": _COMMON | {"learner": {"epochs": 6, "margin": 50}, "features": {"scale": 0.2}},
    }
    defaults_for_learner: ClassVar = {"crf": {"order": 1, "learner": {"rate": 0.15}}}
    defaults_with_vectors: ClassVar = {
        "any": {
            "dense": {"weight": 40, "whitening": 0.5},
            "triple_beam": None,
            "learner": {"pruning": None},
            "labeller": {"learner": {"pruning": None}},
        }
    }
    can_continue = True
    settings: ParseSettings
    tokens: TokenFeatures
    single_root: bool
    relations: list[str]
    """Empty if the model predicts heads only."""
    allowed_relations: Flags
    screen: Flags | None = None

    def check(self, train: Corpus) -> None:
        settings = self.settings
        if settings.order == 2 and settings.pruner is None:
            raise SettingsError("pruner", "a higher-order model needs its arcs pruned; set order to 1")
        _within_limit(train)
        written = user_templates(settings)
        if settings.without or written:
            tokens = TokenFeatures.learn(train, settings.input_columns)
            families = tokens.families([], guided=settings.pruner is not None)
            check_without(settings.without, [name for family in families.values() for name in family.names])
            check_templates(written, list(families.values()))

    def features_of(self, family: str) -> FeatureGenerator | None:
        if family == RELATIONS and self.settings.labeller:
            return self.settings.labeller.features
        return None if family == PRUNER else self.settings.features

    def template_settings(self) -> dict[str, Any]:
        labeller = self.settings.labeller
        if labeller is None or not labeller.features.has_explicit_features:
            return {}
        return {"labeller": {"features": labeller.features.as_manual()}}

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        settings = self.settings
        heads = read_heads(_within_limit(train), settings.target_column)
        self.single_root = share_with_several_roots(heads, train.offsets) < _SEVERAL_ROOTS
        has_relations = settings.labeller and DEPREL in train.columns and len(train[DEPREL].values) > 1
        self.relations = sorted(train[DEPREL].values) if has_relations else []
        if start := self.start:
            if bool(start.relations) != bool(has_relations):
                raise EslError(f"only one of the model and {train.name} has relations")
            self.single_root &= start.single_root
            self.relations = list(dict.fromkeys(start.relations + self.relations))
            self.tokens = start.tokens.extended(train)
        else:
            self.tokens = training.reuse("tokens", lambda: TokenFeatures.learn(train, settings.input_columns))
        sentences = self.tokens.encode(train)
        if self.start:
            self.screen = self.start.screen
        elif settings.pruner and settings.pruner.least_probability:
            self.screen = learn_screen(sentences, heads, settings.pruner.least_probability)
        yield self._head_stage(train, sentences, heads, dev, training)
        if self.relations:
            yield self._relation_stage(train, sentences, heads, dev, training)

    def _head_stage(
        self, train: Corpus, sentences: Sentences, heads: Ints, dev: Corpus | None, training: Training
    ) -> Stage:
        families, candidates = self._families(), EVERY_ARC
        pruning, guesses = self._pruning(sentences), list[Ints]()
        if pruning and self.start:
            # The pruner never saw these sentences, so it serves as it is.
            self.generators[PRUNER] = warm_started(self.start.generators[PRUNER], families[PRUNER])
            candidates = pruning.candidates(self.generators[PRUNER], heads)
        elif pruning:
            learned = training.reuse(PRUNER, lambda: pruning.learn(families[PRUNER], heads, training))
            self.generators[PRUNER], candidates, guesses = learned
        reader = self._reader(sentences, candidates)
        generators = {}
        for name in self._parser_families:
            family, features = families[name], self.settings.features
            rows = sample = training_rows(reader, family, heads)
            if name != ARCS and features.learns_from_rows:
                family = TripleFamily(name, family.features)
                features = features.limited_to(self.settings.max_triple_templates)
                sample = training_rows(reader, family, heads, guesses)
            generators[name] = self.generator(family, rows, training, features, sample=sample)
        score_dev = None
        if dev is not None:
            dev_heads = read_heads(_within_limit(dev), self.settings.target_column)
            dev_reader = self.pruned_reader(self.tokens.encode(dev))
            curves = {}
            if pruning:
                curves["ceiling"] = share_reachable(dev_reader, dev_heads)
                curves["heads_per_word"] = len(dev_reader.heads) / dev.n_tokens

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                right = self._parse(dev_reader, frozen, dev.vectors) == dev_heads
                return score_attachments(self._words(dev), dev.offsets, right, None).score, curves

        parser = self.parser(reader, generators, heads, train.vectors)
        examples = np.arange(len(train))
        return Stage(
            parser, generators, examples, self.settings.learner, score_dev, likelihood=lambda: parser
        )

    def _relation_stage(
        self, train: Corpus, sentences: Sentences, heads: Ints, dev: Corpus | None, training: Training
    ) -> Stage:
        """The labeller learns and is scored on gold trees, so that the stages do not depend on each other."""
        settings, family = self.settings.labeller, self._families()[RELATIONS]
        assert settings is not None
        numbers = {name: number for number, name in enumerate(self.relations)}
        gold = train[DEPREL].codes_in(numbers)
        self.allowed_relations = np.zeros((2, len(numbers)), bool)
        self.allowed_relations[(heads == 0).astype(np.intp), gold] = True
        if self.start:
            self.allowed_relations[:, : len(self.start.relations)] |= self.start.allowed_relations
        reader = self.tree_reader(sentences, heads)

        def rows_of(chosen: Ints) -> tuple[Rows, Ints]:
            blocks = [reader.read(sentence) for sentence in chosen.tolist()]
            return concat_rows(blocks, family.set_flags), gold[members_of(train.offsets, chosen)]

        rows = TrainingRows(rows_of, len(train), train.n_tokens)
        generators = {RELATIONS: self.generator(family, rows, training, settings.features)}
        score_dev = None
        if dev is not None and DEPREL in dev.columns:
            dev_reader = self.tree_reader(
                self.tokens.encode(dev), read_heads(dev, self.settings.target_column)
            )

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                relations = self._label(dev_reader, frozen, dev.vectors)
                return 100 * float(relations.equals(dev[DEPREL]).mean()), {}

        scorer = generators[RELATIONS].scorer_with(train.vectors)
        labeller = Labeller(reader, scorer, self.allowed_relations, gold)
        return Stage(labeller, generators, np.arange(len(train)), settings.learner, score_dev, RELATIONS)

    @property
    def _parser_families(self) -> list[str]:
        return [ARCS] if self.settings.order == 1 else [ARCS, SIBLINGS, GRANDPARENTS]

    def _families(self) -> dict[str, Family]:
        guided = self.settings.pruner is not None
        return self.tokens.families(self.relations, guided, self.settings.has_vectors)

    def families(self) -> list[Family]:
        names, families = self._parser_families, self._families()
        if self.settings.pruner:
            names.append(PRUNER)
        if self.relations:
            names.append(RELATIONS)
        return [families[name] for name in names]

    def _pruning(self, sentences: Sentences) -> Pruning | None:
        if self.settings.pruner is None:
            return None
        return Pruning(sentences, self.tokens.widths[1], self.settings.pruner, self.screen)

    def _reader(self, sentences: Sentences, candidates: Candidates) -> PartReader:
        _, short, full = self.tokens.widths
        triple_width = short if self.settings.order == 2 else 0
        return PartReader(
            sentences,
            *candidates,
            arc_width=full,
            triple_width=triple_width,
            with_sets=True,
            with_vectors=self.settings.has_vectors,
        )

    def pruned_reader(self, sentences: Sentences) -> PartReader:
        pruning = self._pruning(sentences)
        return self._reader(sentences, pruning.candidates(self.generators[PRUNER]) if pruning else EVERY_ARC)

    def tree_reader(self, sentences: Sentences, heads: Ints) -> TreeReader:
        shortest, _, full = self.tokens.widths
        return TreeReader(
            sentences, heads, arc_width=full, relative_width=shortest, with_vectors=self.settings.has_vectors
        )

    def parser(
        self,
        reader: PartReader,
        generators: Generators,
        gold_heads: Ints,
        vectors: TokenVectors | None = None,
    ) -> Parser:
        arcs = generators[ARCS].scorer_with(vectors)
        siblings, grandparents = (
            generators.get(name, generators[ARCS]).scorer for name in (SIBLINGS, GRANDPARENTS)
        )
        search = PROJECTIVE if self.settings.projective else NON_PROJECTIVE
        beam = self._triple_beam(generators[ARCS])
        return Parser(reader, arcs, siblings, grandparents, search, self.single_root, gold_heads, beam)

    def _triple_beam(self, arcs: Generator) -> float:
        settings = self.settings
        if settings.triple_beam is None or settings.order == 1:
            return np.inf
        # Under a small margin, the scale is set by how far one update parts the right arc from a wrong one.
        update = 2 * sum(template.scale for template in arcs.templates)
        return float(settings.triple_beam * max(settings.learner.margin, update))

    def _parse(self, reader: PartReader, generators: Generators, vectors: TokenVectors | None) -> Ints:
        offsets = reader.sentences.offsets
        heads = np.zeros(offsets[-1], np.int32)
        parser = self.parser(reader, generators, np.zeros(0, np.int32), vectors)
        for first, last in timed_blocks(len(offsets) - 1):
            parser.parse(first, last, heads)
        return heads

    def _label(self, reader: TreeReader, generators: Generators, vectors: TokenVectors | None) -> Column:
        relations = np.zeros(len(reader.heads), np.int32)
        scorer = generators[RELATIONS].scorer_with(vectors)
        labeller = Labeller(reader, scorer, self.allowed_relations, relations)
        for first, last in timed_blocks(len(reader.sentences.offsets) - 1):
            labeller.label(first, last)
        return Column(relations, self.relations)

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        sentences = self.tokens.encode(_within_limit(corpus))
        heads = self._parse(self.pruned_reader(sentences), self.generators, corpus.vectors)
        return self._with_relations(corpus, sentences, heads)

    def _with_relations(self, corpus: Corpus, sentences: Sentences, heads: Ints) -> dict[str, Column]:
        predicted = {self.settings.target_column: write_heads(heads)}
        if self.relations:
            predicted[DEPREL] = self._label(
                self.tree_reader(sentences, heads), self.generators, corpus.vectors
            )
        elif DEPREL in corpus.columns:
            # Left as they were, the gold relations would pass for predictions.
            predicted[DEPREL] = Column(np.zeros(len(heads), np.int32), ["_"])
        return predicted

    def annotated(self, corpus: Corpus, predicted: Mapping[str, Column]) -> Corpus:
        """Left as it was, the gold enhanced graph would pass for a prediction."""
        annotated = super().annotated(corpus, predicted)
        return without_other_trees(annotated) if corpus.is_treebank else annotated

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        one = corpus.select([sentence])
        parser = self._trained_parser(one)
        words = self._words(one).strings()
        return list(head_decisions(parser, words, int(corpus.offsets[sentence])))

    def _trained_parser(self, corpus: Corpus) -> Parser:
        reader = self.pruned_reader(self.tokens.encode(_within_limit(corpus)))
        return self.parser(reader, self.generators, np.zeros(0, np.int32), corpus.vectors)

    def predict_with_confidence(self, corpus: Corpus) -> tuple[dict[str, Column], Floats]:
        parser = self._trained_parser(corpus)
        heads, leads = np.zeros(corpus.n_tokens, np.int32), np.zeros(corpus.n_tokens)
        for sentence, (start, end) in enumerate(pairwise(corpus.offsets.tolist())):
            heads[start:end], leads[start:end] = heads_with_leads(parser, sentence)
        return self._with_relations(corpus, parser.reader.sentences, heads), leads

    def probabilities(self, corpus: Corpus, temperature: float) -> Floats:
        parser, found = self._trained_parser(corpus), np.zeros(corpus.n_tokens)
        for first, last in timed_blocks(len(corpus)):
            head_probabilities(parser, first, last, temperature, found)
        return found

    def marginals(self, corpus: Corpus, temperature: float) -> list[list[dict[str, float]]]:
        parser = self._trained_parser(corpus)
        return [head_marginals(parser, sentence, temperature) for sentence in range(len(corpus))]

    def _words(self, corpus: Corpus) -> Column:
        return corpus["word" if "word" in corpus.columns else self.settings.input_columns[0]]

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        target = self.settings.target_column
        right = read_heads(gold, target) == read_heads(predicted, target)
        relations = (
            (gold[DEPREL], predicted[DEPREL])
            if DEPREL in gold.columns and DEPREL in predicted.columns
            else None
        )
        return score_attachments(self._words(gold), gold.offsets, right, relations)

    def to_state(self) -> dict[str, Any]:
        return {
            "tokens": self.tokens.to_state(),
            "single_root": self.single_root,
            "relations": self.relations,
            "allowed_relations": self.allowed_relations if self.relations else None,
            "screen": self.screen,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.tokens = TokenFeatures.from_state(state["tokens"])
        self.single_root = bool(state["single_root"])
        self.relations = [str(name) for name in state["relations"]]
        if state.get("screen") is not None:
            self.screen = checked(state["screen"], np.bool_, SCREEN_SHAPE)
        if self.relations:
            self.allowed_relations = checked(state["allowed_relations"], np.bool_, (2, len(self.relations)))


def _within_limit(corpus: Corpus) -> Corpus:
    lengths = np.diff(corpus.offsets)
    if lengths.max(initial=0) > MAX_SENTENCE_LENGTH:
        raise EslError(
            f"{corpus.locate(corpus.offsets[lengths.argmax()])}: a sentence of {lengths.max():,} tokens is "
            f"over the parser's limit of {MAX_SENTENCE_LENGTH:,}. Split it into sentences."
        )
    return corpus
