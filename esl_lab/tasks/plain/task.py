"""The base class of a task that a user writes in plain Python."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, TypeAdapter, create_model, field_validator

from esl_lab import plugins
from esl_lab.arrays import Floats, Ints, members_of, offsets_of
from esl_lab.corpus.table import Column, Corpus
from esl_lab.errors import EslError
from esl_lab.features.ablation import check_without
from esl_lab.features.rows import Family, Rows, TrainingRows
from esl_lab.features.templates import BIAS
from esl_lab.learners.blocks import timed_blocks
from esl_lab.learners.stage import Generators, Stage
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import F1, Evaluation, Metric, metric_named, percent, precision_recall_f1
from esl_lab.tasks.base import Task
from esl_lab.tasks.columns import ColumnDefaults
from esl_lab.tasks.decisions import Choice, Decision, Part
from esl_lab.tasks.plain.examples import Example, Sentence, Token, answers_of, examples_of, place_of
from esl_lab.tasks.plain.features import FeatureCoder, FeatureTable, encode
from esl_lab.tasks.plain.problem import Candidates, PlainProblem
from esl_lab.tasks.settings import Names, Settings
from esl_lab.validation import merge

PARTS = "parts"
_LEARNER = {"epochs": 15, "margin": 10}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "basic": {"learner": _LEARNER},
    "manual": {"learner": _LEARNER},
    "efg": {
        "learner": _LEARNER,
        "features": {"select": True, "confidence": None, "damping": 0.6, "max_templates": 60},
    },
    "kernel": {"learner": _LEARNER, "features": {"scale": 0.5}},
}
# To find a decision's rival, the decoder is run without each chosen part, and with this many of the others.
_RIVALS_TRIED = 300
_MAY_MISS = " If some gold parts are meant to be out of reach, set `may_miss_gold = True` in the task."


class PlainSettings(Settings):
    """The settings of a `PlainTask`. For more, name a subclass as the task's `settings_class`.

    Examples
    --------
    >>> class AlignSettings(plugins.PlainSettings):
    ...     max_shift: int = 5
    >>> AlignSettings().max_shift
    5
    """

    metric: str = Field(default="F1", validate_default=True)
    """The score: `F1` or `accuracy` over parts, or a plugin's metric."""

    @field_validator("metric")
    @classmethod
    def _counts_parts(cls, name: str) -> str:
        if type(metric_named(name)).count is Metric.count:
            raise ValueError(f"the metric {name!r} has no `count` method, so it cannot score this task")
        return name


class PlainTask(Task):
    """A task in plain Python. A subclass has the methods `candidates`, `gold`, `decode` and `write`.

    A structure is a set of parts, each a number, a string or a tuple. A sentence is a list of tokens, each a
    dictionary from an input column's name to its string.

    Parameters
    ----------
    settings
        The model's settings.
    start
        The task of the model from which training continues, if any.

    Examples
    --------
    See docs/guides/own-structure.md, and "A new task" in docs/extending.md.
    """

    settings_class: ClassVar[type[Settings]] = PlainSettings
    inputs: ClassVar[Sequence[str]] = ("word",)
    """The columns that it reads. A file without a header has these, in this order, and then the target."""
    target: ClassVar[str] = "answer"
    metric: ClassVar[str] = "F1"
    templates: ClassVar[Sequence[str]] = ()
    """Its built-in manual templates, as the lines of a template file."""
    may_miss_gold: ClassVar[bool] = False
    """Whether a gold part may be no candidate. Training then leaves it out, and scoring counts it."""

    settings: PlainSettings
    coders: list[FeatureCoder]
    sample: Sentence
    """One training sentence, by which a loaded model notices that `candidates` has changed."""

    @abstractmethod
    def candidates(self, sentence: Sentence) -> Mapping[Any, Mapping[str, Any]] | list[Mapping[str, Any]]:
        """Each candidate part with its basic features. In a list of features, a part is its position."""

    @abstractmethod
    def gold(self, sentence: Sentence, answers: list[str]) -> Iterable[Any]:
        """The parts that the target column's strings stand for."""

    @abstractmethod
    def decode(self, sentence: Sentence, scores: dict[Any, float]) -> Iterable[Any]:
        """The parts of the structure whose scores have the greatest sum."""

    @abstractmethod
    def write(self, sentence: Sentence, parts: list[Any]) -> Sequence[str | int]:
        """Each token's string in the target column. It is the reverse of `gold`."""

    def __init_subclass__(cls) -> None:
        """Turn what the subclass declares into the defaults that every task has."""
        names = tuple(TypeAdapter(Names).validate_python(cls.inputs))
        cls.column_defaults = ColumnDefaults(cls.target, names, names, plain_columns=(*names, cls.target))
        cls.settings_class = create_model(
            cls.settings_class.__name__,
            __base__=cls.settings_class,
            inputs=(Names | None, list(names)),
            metric=(str, Field(default=cls.metric, validate_default=True)),
        )
        lines = cls.templates.splitlines() if isinstance(cls.templates, str) else list(cls.templates)
        manual = {"manual": {"features": {"templates": lines or [BIAS]}}}
        cls.defaults = merge(merge(cls.defaults or _DEFAULTS, manual), vars(cls).get("defaults", {}))

    def stages(self, train: Corpus, dev: Corpus | None, training: Training) -> Iterator[Stage]:
        self.coders, candidates, gold, is_gold = training.reuse("candidates", lambda: self._learn(train))
        examples = np.flatnonzero(np.diff(candidates.offsets))
        first, known = candidates.examples[examples[0]], candidates.parts[examples[0]]
        self.sample = first.tokens
        # A fault in `write` would otherwise show only once training is over.
        self._best(first, known, is_gold[: len(known)].astype(np.float64) - 0.5)

        def rows_of(chosen: Ints) -> tuple[Rows, Ints]:
            rows = members_of(candidates.offsets, examples[chosen])
            return Rows(candidates.rows.values[rows], candidates.rows.members), is_gold[rows]

        (family,) = self.families()
        check_without(self.settings.without, family.names)
        generator = self.generator(family, TrainingRows(rows_of, len(examples), int(is_gold.sum())), training)
        score_dev = None
        if dev is not None:
            held_out = self._encoded(examples_of(dev, self.settings.input_columns))

            def score_dev(frozen: Generators) -> tuple[float, dict[str, float]]:
                answers = Column.from_strings(self._predict(frozen, held_out))
                return self.evaluate(dev, dev.with_columns({self.settings.target_column: answers})).score, {}

        problem = PlainProblem(generator.scorer, candidates, gold, self.decode)
        yield Stage(problem, {PARTS: generator}, examples, self.settings.learner, score_dev)

    def _learn(self, train: Corpus) -> tuple[list[FeatureCoder], Candidates, list[Ints], Ints]:
        """The coders, the candidates, each sentence's gold parts by number, and whether each row is gold."""
        examples = examples_of(train, self.settings.input_columns)
        parts, table = self._tabulate(examples)
        if not table.columns:
            lacking = "basic features" if table.n_rows else "candidates"
            raise EslError(f"the {self.name} task finds no {lacking} in {train.name}")
        offsets = offsets_of(list(map(len, parts)))
        gold, is_gold = [], np.zeros(table.n_rows, np.int32)
        for number, answers in enumerate(answers_of(train, self.settings.target_column)):
            example, known = examples[number], parts[number]
            right = example.parts(self.gold, answers)
            if self.may_miss_gold:
                right = [part for part in right if part in known]
            gold.append(example.numbers(self.gold, right, known, _MAY_MISS))
            is_gold[offsets[number] + gold[-1]] = 1
        if not is_gold.any():
            raise EslError(f"{train.name} has no answers to learn from: no candidate is a gold part")
        coders = [FeatureCoder.learn(name, column, is_gold) for name, column in table.columns.items()]
        return coders, Candidates(examples, parts, encode(coders, table), offsets), gold, is_gold

    def _tabulate(self, examples: Sequence[Example]) -> tuple[list[dict[Hashable, int]], FeatureTable]:
        parts, table = [], FeatureTable()
        for example in examples:
            found = example.candidates(self.candidates)
            parts.append(dict(zip(found, range(len(found)), strict=True)))
            table.extend(list(found.values()))
        return parts, table

    def _encoded(self, examples: list[Example]) -> Candidates:
        parts, table = self._tabulate(examples)
        return Candidates(examples, parts, encode(self.coders, table), offsets_of(list(map(len, parts))))

    def families(self) -> list[Family]:
        return [Family(PARTS, [coder.feature for coder in self.coders])]

    def predict(self, corpus: Corpus) -> dict[str, Column]:
        examples, answers = examples_of(corpus, self.settings.input_columns), []
        for first, last in timed_blocks(len(examples)):
            answers += self._predict(self.generators, self._encoded(examples[first:last]))
        return {self.settings.target_column: Column.from_strings(answers)}

    def _predict(self, generators: Generators, candidates: Candidates) -> list[str]:
        scores, answers = generators[PARTS].scorer.score(candidates.rows)[:, 0], []
        for number, own in enumerate(np.split(scores, candidates.offsets[1:-1])):
            answers += self._best(candidates.examples[number], candidates.parts[number], own)[1]
        return answers

    def _best(
        self, example: Example, known: Mapping[Hashable, int], scores: Floats
    ) -> tuple[Ints, list[str]]:
        """The numbers of the best structure's parts, and its answers."""
        chosen, parts = example.decoded(self.decode, known, scores), list(known)
        return chosen, example.answers(self.write, [parts[number] for number in chosen.tolist()])

    def decisions(self, corpus: Corpus, sentence: int) -> list[Decision]:
        """A token's rival is the best structure found that would give it another answer."""
        candidates = self._encoded(examples_of(corpus.select([sentence]), self.settings.input_columns))
        (example,), (known,) = candidates.examples, candidates.parts
        scores = self.generators[PARTS].scorer.score(candidates.rows)[:, 0].astype(np.float64)
        chosen, answers = self._best(example, known, scores)
        others = np.setdiff1d(np.argsort(-scores, kind="stable"), chosen, assume_unique=True)
        overwhelming, rivals = 2 * np.abs(scores).sum() + 1, []
        for numbers, change in ((chosen, -overwhelming), (others[:_RIVALS_TRIED], overwhelming)):
            for number in numbers:
                forced = scores.copy()
                forced[number] += change
                rivals.append(self._best(example, known, forced))
        rivals.sort(key=lambda rival: -scores[rival[0]].sum())
        places = [f"of {part!r}" for part in known]

        def choice(answer: str, own: Ints, other: Ints) -> Choice:
            rows = np.setdiff1d(own, other).tolist()
            return Choice(answer, [Part(PARTS, candidates.rows, row, place=places[row]) for row in rows])

        decisions = []
        for token, answer in enumerate(answers):
            for rival, rival_answers in rivals:
                if rival_answers[token] != answer:
                    sides = choice(answer, chosen, rival), choice(rival_answers[token], rival, chosen)
                    decisions.append(Decision(int(corpus.offsets[sentence]) + token, *sides))
                    break
        return decisions

    def evaluate(self, gold: Corpus, predicted: Corpus) -> Evaluation:
        metric = metric_named(self.settings.metric)
        # Scoring two files settles no inputs but the words, so the tokens get every column.
        examples = examples_of(gold, [name for name in gold.columns if name != self.settings.target_column])
        sides = self._structures(examples, gold), self._structures(examples, predicted)
        structures = list(zip(*sides, strict=True))
        n_exact = sum(right == found for right, found in structures)
        details = precision_recall_f1(F1().counts(structures).sum(axis=0))
        details["exact_match"] = float(percent(n_exact, len(structures)))
        return Evaluation(metric.name, metric.counts(structures), details)

    def _structures(self, examples: Sequence[Example], corpus: Corpus) -> Iterator[set[Hashable]]:
        """The parts that a corpus's answers stand for. A fault is located in that corpus."""
        for number, answers in enumerate(answers_of(corpus, self.settings.target_column)):
            example = Example(examples[number].tokens, place_of(corpus, number))
            yield set(example.parts(self.gold, answers))

    def to_state(self) -> dict[str, Any]:
        coders = [asdict(coder) for coder in self.coders]
        return {"coders": coders, "sample": self.sample, "sample_codes": self._sample_codes()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.coders = [FeatureCoder(**coder) for coder in state["coders"]]
        self.sample = list(map(Token, state["sample"]))
        try:
            is_the_same = self._sample_codes() == state["sample_codes"]
        except EslError as error:
            raise plugins.PluginMismatch(str(error)) from error
        if not is_the_same:
            raise plugins.PluginMismatch(
                f"the {self.name} task has changed since the model was trained: it gives other candidates "
                "or basic features for a training sentence. Restore it, or train the model again."
            )

    def _sample_codes(self) -> list[list[int]]:
        """The sample's rows in no particular order, without the sets, which are only positions there."""
        rows = self._encoded([Example(self.sample, "a training sentence")]).rows
        return sorted(rows.values[:, ~self.families()[0].set_flags].tolist())
