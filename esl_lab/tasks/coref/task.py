"""The `coref` task: find mentions, sieve pairs of them, and learn latent trees over what is left."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from esl_lab.advice import option
from esl_lab.arrays import Ints, members_of
from esl_lab.corpus.corefud import write_entities
from esl_lab.corpus.formats import as_corefud
from esl_lab.corpus.mentions import (
    MISC,
    Mentions,
    document_bounds,
    mention_repairs,
    read_mentions,
    write_mentions,
)
from esl_lab.corpus.table import Column, Corpus
from esl_lab.corpus.vectors import TokenVectors
from esl_lab.decoders.antecedents import ROOT, subtrees
from esl_lab.errors import EslError
from esl_lab.features.rows import FIRST_POSITION, Family, Rows, TrainingRows
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.coreference import score_coreference
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.coref.candidates import Candidates, grade_table
from esl_lab.tasks.coref.pairs import Arcs, pair_features
from esl_lab.tasks.coref.problem import Graph, Linker, TreeProblem
from esl_lab.tasks.coref.settings import CorefSettings
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.dense import vector_feature
from esl_lab.tasks.documents.filters import Found
from esl_lab.tasks.documents.mention_features import mention_table
from esl_lab.tasks.documents.profiles import Profiles
from esl_lab.tasks.documents.scans import without_crossing
from esl_lab.tasks.documents.tables import Table, Vocabulary, plain_rows
from esl_lab.tasks.documents.task import DocumentTask
from esl_lab.tasks.documents.text import BLANK, KNOWN_INPUTS, Text

ARCS, ROOTS = "arcs", "roots"
_STRAY_SINGLETONS = 0.05
_MENTIONS_PER_BLOCK = 32
_LEARNER = {"epochs": 8, "margin": 200, "dropout": 0.1}


class CorefTask(DocumentTask):
    name = "coref"
    settings_class = CorefSettings
    column_defaults = ColumnDefaults(
        "coref", KNOWN_INPUTS, ("word", "pos"), treebank_target=MISC, placeholders=BLANK
    )
    defaults: ClassVar = {
        "basic": {"learner": _LEARNER | {"margin": 100}},
        "manual": {"learner": _LEARNER},
        "efg": {
            "learner": _LEARNER,
            "features": {
                "select": True,
                "trees": 2,
                "max_length": 4,
                "max_templates": 200,
                "confidence": None,
            },
        },
        "kernel": {"learner": {"epochs": 4, "margin": 500}, "features": {"scale": 0.1}},
    }
    defaults_with_vectors: ClassVar = {"any": {"dense": {"weight": 100, "whitening": 0.5, "components": 256}}}
    settings: CorefSettings
    vocabulary: Vocabulary
    predicts_singletons: bool

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        gold = self._annotated(train)
        if gold.is_singleton.all():
            raise EslError(f"{train.name} has no two mentions of one entity, so there is nothing to learn")
        state, filters, candidates = training.reuse("candidates", lambda: self._learn_candidates(train, gold))
        self.restore(state)
        spans, arcs, learner = candidates.found.spans, candidates.arcs, self.settings.learner
        is_right, graph = arcs.within(gold.entities_at(spans.starts, spans.ends)), candidates.graph()
        parents, n_mentions = arcs.first_guess.copy(), len(spans)
        graph.inherit(parents, 0, n_mentions)
        generators = self._generators(graph, arcs, is_right, training)
        examples = np.arange(n_mentions + 1)
        if learner.update == "document":
            examples = np.unique(np.searchsorted(spans.starts, document_bounds(train)))
        linker = _linker(graph, generators, train.vectors)
        losses = (float(learner.root_loss), float(learner.false_link_loss))
        problem = TreeProblem(linker, examples, is_right, learner.trees == "latent", *losses, parents)

        score_dev = None
        if dev is not None:
            dev_gold, bounds = self._annotated(dev), document_bounds(dev)
            dev_candidates = self._candidates(dev, filters)
            ceilings = self._ceilings(dev_candidates, dev_gold, bounds)

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                parents = self._link(dev_candidates.graph(), frozen, dev.vectors)
                predicted = self._entities(dev_candidates.found, parents)
                return score_coreference(dev_gold, predicted, bounds).score, ceilings

        # Entities are those that the model itself built in the epoch before.
        rebuild_entities = partial(graph.inherit, parents, 0, n_mentions)
        numbers = np.arange(len(examples) - 1)
        yield Stage(problem, generators, numbers, learner, score_dev, before_epoch=rebuild_entities)
        self.generators |= filters

    def _learn_candidates(
        self, train: Corpus, gold: Mentions
    ) -> tuple[dict[str, Any], Generators, Candidates]:
        text, settings = self.prepare(train), self.settings
        if settings.singletons is not None:
            self.predicts_singletons = settings.singletons
        else:
            self.predicts_singletons = bool(
                gold.is_singleton.sum() > _STRAY_SINGLETONS * len(np.unique(gold.entities))
            )
        found = Found.given(read_mentions(train, self._column(train)))
        filters: Generators = {}
        if self.source != "gold":
            found, filters = self.mention_finder.fit(
                text, self.proposed_mentions(text), gold, settings.filter_recall
            )
        if (gold.find(found.spans.starts, found.spans.ends) < 0).all():
            raise EslError(
                f"no candidate is one of the mentions in {train.name}. Try {option('mentions', 'learned')}."
            )
        table, arcs, heads = self._describe(text, found)
        self.vocabulary = Vocabulary.learn(table, text.documents[found.spans.starts])
        return (
            self.to_state(),
            filters,
            Candidates(found, arcs, self._attributes(table, heads)),
        )

    def _generators(self, graph: Graph, arcs: Arcs, is_right: Ints, training: Training) -> Generators:
        is_root = arcs.closest(is_right) == ROOT
        blocks = np.append(np.arange(0, len(is_root), _MENTIONS_PER_BLOCK), len(is_root))

        is_shown = np.ones(len(is_right), bool)
        if self.settings.features.judges_by_held_out_gain:
            # One right arc is enough. More would draw the choice to the easy pairs of large entities.
            is_shown = ~is_right | arcs.is_closest(is_right)

        def arc_rows(chosen: Ints) -> tuple[Rows, Ints]:
            values = np.concatenate(
                [graph.arc_rows(blocks[block], blocks[block + 1]).values for block in chosen]
            )
            members = members_of(arcs.offsets[blocks], chosen)
            shown = is_shown[members]
            return plain_rows(values[shown]), is_right[members[shown]].astype(np.int32)

        def root_rows(chosen: Ints) -> tuple[Rows, Ints]:
            mentions = members_of(blocks, chosen)
            return plain_rows(graph.attributes[mentions]), is_root[mentions].astype(np.int32)

        return {
            family.name: self.generator(
                family, TrainingRows(rows_of, len(blocks) - 1, len(is_root)), training
            )
            for family, rows_of in zip(self.families(), (arc_rows, root_rows), strict=False)
        }

    def _column(self, corpus: Corpus) -> str:
        """A model that was trained on one format also annotates the other."""
        if self.settings.target_column not in (MISC, "coref"):
            return self.settings.target_column
        return MISC if corpus.is_treebank and "coref" not in corpus.columns else "coref"

    def _annotated(self, corpus: Corpus) -> Mentions:
        mentions = read_mentions(corpus, self._column(corpus))
        return mentions.take(~mentions.is_singleton) if self.settings.singletons is False else mentions

    def _describe(self, text: Text, found: Found) -> tuple[Table, Arcs, Ints]:
        """The mentions' own features, the arcs between them, and their head tokens."""
        profiles, sieves = Profiles(text, found.spans), self.settings.sieves
        table = mention_table(profiles) | (
            {} if self.source == "gold" else grade_table(found, profiles.heads)
        )
        arcs = Arcs.of(
            profiles, self.settings.entity_features, sieves.window, sieves.agreeing, sieves.matching
        )
        return table, arcs, profiles.heads

    def _attributes(self, table: Table, heads: Ints) -> Ints:
        """The codes of each mention's own features. Its vector, which is its head word's, comes last."""
        codes = self.vocabulary.encode(table)
        if not self.settings.has_vectors:
            return codes
        return np.column_stack((codes, FIRST_POSITION + heads.astype(np.int32)))

    def _candidates(self, corpus: Corpus, filters: Generators) -> Candidates:
        text = self.text(corpus)
        if self.source != "gold":
            found = self.mention_finder.find(text, self.proposed_mentions(text), filters)
        elif self._column(corpus) in corpus.columns:
            found = Found.given(read_mentions(corpus, self._column(corpus)))
        else:
            raise EslError(f"the model reads gold mentions, and {corpus.name} has no coreference column")
        table, arcs, heads = self._describe(text, found)
        return Candidates(found, arcs, self._attributes(table, heads))

    def _ceilings(self, candidates: Candidates, gold: Mentions, bounds: Ints) -> dict[str, float]:
        """What the candidates allow at best."""
        spans = candidates.found.spans
        entities = gold.entities_at(spans.starts, spans.ends)
        parents = candidates.arcs.closest(candidates.arcs.within(entities))
        found = entities[entities >= 0]
        return {
            "mention_recall": float(percent(len(found), len(gold))),
            "sieve_recall": float(percent((parents != ROOT).sum(), len(found) - len(np.unique(found)))),
            "ceiling": score_coreference(gold, self._entities(candidates.found, parents), bounds).score,
        }

    def _link(self, graph: Graph, generators: Generators, vectors: TokenVectors | None) -> Ints:
        linker = _linker(graph, generators, vectors)
        parents = np.empty(len(graph.attributes), np.int64)
        for first, last in timed_blocks(len(parents), 256):
            linker.link(first, last, parents)
        return parents

    def _entities(self, found: Found, parents: Ints) -> Mentions:
        mentions = Mentions(found.spans.starts, found.spans.ends, subtrees(parents))
        kept = without_crossing(mentions.starts, mentions.ends, mentions.entities, len(mentions))
        mentions = mentions.take(kept)
        return mentions.take(~mentions.is_singleton | (found.is_certain[kept] & self.predicts_singletons))

    def tree(self, corpus: Corpus) -> tuple[Mentions, Ints]:
        """The candidate mentions with their subtrees as entities, and their parents; -1 is the root."""
        candidates = self._candidates(corpus, self.generators)
        parents = self._link(candidates.graph(), self.generators, corpus.vectors)
        spans = candidates.found.spans
        return Mentions(spans.starts, spans.ends, subtrees(parents)), parents

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        name = self._column(corpus)
        if corpus.n_tokens == 0:
            return {name: Column.from_strings([])}
        candidates = self._candidates(corpus, self.generators)
        parents = self._link(candidates.graph(), self.generators, corpus.vectors)
        mentions = self._entities(candidates.found, parents)
        return {name: write_entities(mentions, corpus) if name == MISC else write_mentions(mentions, corpus)}

    def annotated(self, corpus: Corpus, predicted: Mapping[str, Column]) -> Corpus:
        annotated = super().annotated(corpus, predicted)
        return as_corefud(annotated) if self._column(corpus) == MISC else annotated

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        both, bounds = [self._annotated(corpus) for corpus in (gold, predicted)], document_bounds(gold)
        evaluation = score_coreference(both[0], both[1], bounds)
        if any(mentions.is_singleton.any() for mentions in both):
            linked = [mentions.take(~mentions.is_singleton) for mentions in both]
            evaluation.details["without_singletons"] = score_coreference(linked[0], linked[1], bounds).score
        for corpus in (gold, predicted):
            evaluation.notes.extend(mention_repairs(corpus, self._column(corpus)))
        return evaluation

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        document, shift = self.document_around(corpus, sentence)
        candidates = self._candidates(document, self.generators)
        graph, spans, words = candidates.graph(), candidates.found.spans, document[self.inputs[0]].strings()
        self._link(graph, self.generators, document.vectors)
        linker = _linker(graph, self.generators, document.vectors)
        decisions = []
        for mention in range(*np.searchsorted(spans.starts, corpus.offsets[sentence : sentence + 2] - shift)):
            arc_rows, arc_scores, root_rows, root_scores = linker.score(mention, mention + 1)
            others = candidates.arcs.antecedents[candidates.arcs.offsets[mention] :][: len(arc_scores)]
            own, *earlier = (" ".join(words[spans.starts[m] : spans.ends[m]]) for m in (mention, *others))
            choices = [Choice(f"{own} → no antecedent", [Part(ROOTS, root_rows, 0)])]
            choices += [
                Choice(f"{own} → {name} ({mention - others[arc]} back)", [Part(ARCS, arc_rows, arc)])
                for arc, name in enumerate(earlier)
            ]
            if earlier:
                best, rival = np.argsort(-np.append(root_scores, arc_scores), kind="stable")[:2]
                token = int(spans.starts[mention]) + shift
                decisions.append(Decision(token, choices[best], choices[rival], shift))
        return decisions

    def families(self) -> list[Family]:
        own, earlier = self.vocabulary.features("mention."), self.vocabulary.features("antecedent.")
        product = None
        if self.settings.has_vectors:
            own.append(vector_feature("mention.vector"))
            earlier.append(vector_feature("antecedent.vector"))
            product = (earlier[-1].name, own[-1].name)
        pairs = pair_features(self.settings.entity_features)
        arcs = Family(ARCS, [*own, *earlier, *pairs], product=product)
        return [arcs, Family(ROOTS, own), *self.mention_finder.families()]

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {
            "vocabulary": self.vocabulary.values,
            "singletons": self.predicts_singletons,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.vocabulary, self.predicts_singletons = Vocabulary(state["vocabulary"]), bool(state["singletons"])


def _linker(graph: Graph, generators: Generators, vectors: TokenVectors | None) -> Linker:
    return Linker(graph, generators[ARCS].scorer_with(vectors), generators[ROOTS].scorer_with(vectors))
