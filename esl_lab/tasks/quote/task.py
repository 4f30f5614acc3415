"""The `quote` task: filter spans and mentions, pair them, and schedule the best pairs."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from esl_lab.arrays import Flags, Floats, Ints, members_of
from esl_lab.corpus.mentions import Mentions, document_bounds, read_mentions
from esl_lab.corpus.quotations import NOBODY, Quotations, read_quotations, write_quotations
from esl_lab.corpus.table import Column, Corpus
from esl_lab.decoders.intervals import schedule
from esl_lab.errors import EslError, SettingsError
from esl_lab.features.rows import Family, Rows, TrainingRows
from esl_lab.learners.settings import LearnerSettings
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation, percent
from esl_lab.metrics.quotations import score_quotations
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.documents.filters import Found, SpanFinder
from esl_lab.tasks.documents.tables import Vocabulary, plain_rows
from esl_lab.tasks.documents.task import MENTIONS, DocumentSettings, DocumentTask
from esl_lab.tasks.documents.text import BLANK, KNOWN_INPUTS, Text
from esl_lab.tasks.quote.authors import Pairs
from esl_lab.tasks.quote.problem import QuoteProblem
from esl_lab.tasks.quote.spans import describe_quotes, propose_quotes

PAIRS, QUOTES, COREF = "pairs", "quotes", "coref"
_ENOUGH_BY_RULE = 0.9


class ScheduleLearnerSettings(LearnerSettings):
    recall_weight: float = Field(default=3.0, gt=0)
    """What an update is multiplied by when quotations were missed and none was made up."""


class QuoteSettings(DocumentSettings):
    boundaries: Literal["auto", "rules", "learned"] = "auto"
    """`learned` adds to the rules' spans. `auto` does so if the rules miss a tenth of the training quotes."""
    authors_before: int = Field(default=10, ge=1, le=100)
    """How many candidate authors are taken from before a quotation."""
    authors_after: int = Field(default=5, ge=0, le=100)
    """How many candidate authors are taken from after a quotation."""
    attribution: Literal["learned", "rule"] = "learned"
    """Whether authors are learned, or chosen by a baseline rule."""
    learner: ScheduleLearnerSettings = ScheduleLearnerSettings()


class QuoteTask(DocumentTask):
    name = "quote"
    settings_class = QuoteSettings
    column_defaults = ColumnDefaults("quote", KNOWN_INPUTS, ("word", "pos"), placeholders=BLANK)
    defaults: ClassVar = {
        "basic": {"learner": {"epochs": 15, "margin": 200}},
        "manual": {"learner": {"epochs": 15, "margin": 400}},
        "efg": {
            "learner": {"epochs": 15, "margin": 80},
            "features": {"max_length": 3, "max_templates": 100, "damping": 0.7, "confidence": None},
        },
        "kernel": {"learner": {"epochs": 8, "margin": 200}, "features": {"scale": 0.05}},
    }
    filtered = (MENTIONS, QUOTES)
    settings: QuoteSettings
    quote_finder: SpanFinder
    vocabulary: Vocabulary
    allows_nobody: bool

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        gold = self._annotated(train)
        if len(gold.quotes) == 0:
            raise EslError(f"{train.name} has no quotations in its {self.settings.target_column!r} column")
        state, filters, pairs, values = training.reuse("pairs", lambda: self._learn_pairs(train, gold))
        self.restore(state)
        self.generators = dict(filters)
        if self.settings.attribution == "rule":
            return
        is_span, is_right = _judged(pairs, gold)
        # A quotation whose speaker is no candidate is not worth extracting, but its span is not wrong either.
        losses = np.where(is_right, -1.0, np.where(is_span, 0.0, 1.0))
        later_starts = np.minimum.accumulate(pairs.starts[::-1])[::-1]
        examples = np.flatnonzero(np.append(later_starts, np.inf) >= np.append(0, pairs.ends))

        def rows_of(chosen: Ints) -> tuple[Rows, Ints]:
            members = members_of(examples, chosen)
            return plain_rows(values[members]), is_right[members].astype(np.int32)

        rows = TrainingRows(rows_of, len(examples) - 1, len(gold.quotes))
        generators = {PAIRS: self.generator(self.families()[0], rows, training)}
        problem = QuoteProblem(
            generators[PAIRS].scorer,
            values,
            pairs.starts,
            pairs.ends,
            examples,
            losses,
            is_right,
            float(self.settings.learner.recall_weight),
        )
        score_dev = None
        if dev is not None:
            dev_gold, dev_pairs = self._annotated(dev), self._pairs(dev)
            dev_rows, bounds = self._rows(dev_pairs), document_bounds(dev)
            recalls = {
                name: float(percent(len(np.unique(dev_pairs.quote[flags])), len(dev_gold.quotes)))
                for name, flags in zip(
                    ("span_recall", "pair_recall"), _judged(dev_pairs, dev_gold), strict=True
                )
            }

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                predicted = _chosen(dev_pairs, frozen[PAIRS].scorer.score(dev_rows)[:, 0])
                return score_quotations(dev_gold, predicted, bounds).score, recalls

        yield Stage(problem, generators, np.arange(len(examples) - 1), self.settings.learner, score_dev)
        self.generators = {PAIRS: self.generators[PAIRS], **filters}

    def _learn_pairs(self, train: Corpus, gold: Quotations) -> tuple[dict[str, Any], Generators, Pairs, Ints]:
        text, settings = self.prepare(train), self.settings
        if COREF in self.inputs:
            self.source = "gold"
        elif self.source == "gold":
            raise SettingsError(
                "mentions", "gold mentions are read from a coref column: add it to the inputs"
            )
        self.allows_nobody = bool((gold.quotes.entities == NOBODY).any())
        proposed = propose_quotes(text)
        by_rule = (proposed.find(gold.quotes.starts, gold.quotes.ends) >= 0).mean()
        learns = (
            by_rule < _ENOUGH_BY_RULE if settings.boundaries == "auto" else settings.boundaries == "learned"
        )
        self.quote_finder = SpanFinder(QUOTES, describe_quotes, bool(learns))
        quotes, filters = self.quote_finder.fit(text, proposed, gold.quotes, settings.filter_recall)
        mentions = None
        if self.source != "gold":
            mentions, more = self.mention_finder.fit(
                text, self.proposed_mentions(text), gold.authors, settings.filter_recall
            )
            filters |= more
        pairs = self._paired(text, quotes, mentions)
        if not _judged(pairs, gold)[1].any():
            raise EslError(f"no candidate is one of the quotations in {train.name} with its author")
        table = pairs.table(self.source == "gold")
        self.vocabulary = Vocabulary.learn(table, text.documents[pairs.starts])
        return self.to_state(), filters, pairs, self.vocabulary.encode(table)

    def _annotated(self, corpus: Corpus) -> Quotations:
        quotations = read_quotations(corpus, self.settings.target_column)
        return quotations.extended(read_mentions(corpus, COREF)) if COREF in corpus.columns else quotations

    def _paired(self, text: Text, quotes: Found, mentions: Found | None) -> Pairs:
        """Without `mentions`, they and their entities are read from the input."""
        given = read_mentions(text.corpus, COREF) if mentions is None else mentions.spans
        reach = (self.settings.authors_before, self.settings.authors_after)
        return Pairs(text, quotes, mentions or Found.given(given), given.entities, reach, self.allows_nobody)

    def _pairs(self, corpus: Corpus) -> Pairs:
        text, mentions = self.text(corpus), None
        if self.source != "gold":
            mentions = self.mention_finder.find(text, self.proposed_mentions(text), self.generators)
        return self._paired(
            text, self.quote_finder.find(text, propose_quotes(text), self.generators), mentions
        )

    def _rows(self, pairs: Pairs) -> Rows:
        return plain_rows(self.vocabulary.encode(pairs.table(self.source == "gold")))

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        if corpus.n_tokens == 0:
            return {self.settings.target_column: Column.from_strings([])}
        pairs = self._pairs(corpus)
        is_rule = self.settings.attribution == "rule"
        scores = (
            pairs.rule_scores() if is_rule else self.generators[PAIRS].scorer.score(self._rows(pairs))[:, 0]
        )
        return {self.settings.target_column: write_quotations(_chosen(pairs, scores), corpus.n_tokens)}

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        found = read_quotations(predicted, self.settings.target_column)
        return score_quotations(self._annotated(gold), found, document_bounds(gold))

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        if self.settings.attribution == "rule":
            raise EslError("the rule baseline has no weights to explain")
        document, shift = self.document_around(corpus, sentence)
        pairs, words = self._pairs(document), document[self.inputs[0]].strings()
        rows = self._rows(pairs)
        scores = self.generators[PAIRS].scorer.score(rows)[:, 0]

        def choice(part: int) -> Choice:
            author = " ".join(words[pairs.author_starts[part] : pairs.author_ends[part]]) or "no author"
            return Choice(
                f"{pairs.ends[part] - pairs.starts[part]} tokens by {author}", [Part(PAIRS, rows, part)]
            )

        decisions = []
        for part in schedule(pairs.starts, pairs.ends, scores.astype(np.float64)).tolist():
            if corpus.offsets[sentence] <= pairs.starts[part] + shift < corpus.offsets[sentence + 1]:
                others = np.where(
                    (pairs.quote == pairs.quote[part]) & (np.arange(len(pairs)) != part), scores, 0
                )
                rival = choice(int(others.argmax())) if others.max() > 0 else Choice("not a quotation", [])
                decisions.append(Decision(int(pairs.starts[part]) + shift, choice(part), rival))
        return decisions

    def families(self) -> list[Family]:
        own = [] if self.settings.attribution == "rule" else [Family(PAIRS, self.vocabulary.features())]
        return [*own, *self.quote_finder.families(), *self.mention_finder.families()]

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {
            "quote_finder": self.quote_finder.to_state(),
            "vocabulary": self.vocabulary.values,
            "allows_nobody": self.allows_nobody,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self.quote_finder = SpanFinder.from_state(QUOTES, describe_quotes, state["quote_finder"])
        self.vocabulary, self.allows_nobody = Vocabulary(state["vocabulary"]), bool(state["allows_nobody"])


def _judged(pairs: Pairs, gold: Quotations) -> tuple[Flags, Flags]:
    """Whether each pair's span is a quotation, and whether its author is right too."""
    is_span = gold.quotes.find(pairs.starts, pairs.ends) >= 0
    speakers, named = (
        gold.quotes.entities_at(pairs.starts, pairs.ends),
        gold.authors.entities_at(pairs.author_starts, pairs.author_ends),
    )
    return is_span, is_span & (speakers == named) & ((named != NOBODY) | (pairs.author == NOBODY))


def _chosen(pairs: Pairs, scores: Floats) -> Quotations:
    parts = schedule(pairs.starts, pairs.ends, scores.astype(np.float64))
    authors = np.unique(pairs.author[parts])
    authors = authors[authors != NOBODY]
    spans = pairs.mentions.spans
    return Quotations(
        Mentions(pairs.starts[parts], pairs.ends[parts], pairs.author[parts]),
        Mentions(spans.starts[authors], spans.ends[authors], authors),
    )
