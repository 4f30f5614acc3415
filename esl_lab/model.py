"""The library's public face: fit, predict, score, save and load."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from esl_lab.chain import fit_chain, make_link
from esl_lab.corpus.table import Corpus
from esl_lab.display import html_paragraph, html_table
from esl_lab.errors import EslError, SettingsError, suggestion
from esl_lab.features.design import is_left_out
from esl_lab.features.generator import Generator
from esl_lab.features.templates import Template
from esl_lab.files import PathLike
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.learners.training import FitCache, Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.model_file import read_model_file, write_model_file
from esl_lab.tasks import task_class
from esl_lab.tasks.base import Task
from esl_lab.tasks.columns import name_columns, settle_columns
from esl_lab.tasks.settings import Settings
from esl_lab.validation import merge, validate


def resolve_settings(task: str, given: Mapping[str, Any]) -> Settings:
    """`given`, laid over the task's defaults for the kind of feature generator that it names."""
    chosen = task_class(task, given.get("method"))
    given = merge({"features": {"kind": "efg"}}, given)
    kind = str(given["features"].get("kind")) if isinstance(given["features"], Mapping) else ""
    return validate(chosen.settings_class, merge(chosen.defaults.get(kind, {}), given))


class Model:
    """A model for one task. Settings are those of a spec's system, as keyword arguments.

    >>> model = Model("chunk", features="efg", learner={"epochs": 10}).fit(read_corpus("train.txt"))
    """

    def __init__(self, task: str, **settings: Any) -> None:
        self.task_name = task
        self._given = self.settings = resolve_settings(task, settings)
        """After `fit`, with the columns spelt out."""
        self.history: list[Epoch] = []
        self.best_epochs: dict[str, int] = {}
        """For each stage, the epoch whose weights were kept."""
        self.links = [make_link(Model, *entry) for entry in self.settings.predicted.items()]
        """The models that predict some of the input columns."""
        self._task: Task | None = None

    def __repr__(self) -> str:
        state = "not fitted" if self._task is None else f"{sum(map(len, self.templates.values()))} templates"
        return f"<Model {self.task_name}, {self.settings.features.kind}, {state}>"

    def _repr_html_(self) -> str:
        settings = self.settings
        rows = [("features", settings.features), ("learner", settings.learner)]
        facts = [(name, ", ".join(f"{key}: {value}" for key, value in section)) for name, section in rows]
        if self._task is not None:
            facts.insert(0, ("columns", f"{', '.join(settings.inputs or ())} → {settings.target}"))
            for name, generator in self._task.generators.items():
                facts.append(
                    (
                        name,
                        f"templates: {len(generator.templates):,}, features: {generator.scorer.n_active:,}",
                    )
                )
        for epoch in self.history:
            if epoch.dev_score is not None and epoch.number == self.best_epochs.get(epoch.stage):
                facts.append(
                    (epoch.stage, f"{epoch.dev_score:.2f} on development data at epoch {epoch.number}")
                )
        return html_paragraph(repr(self).strip("<>")) + html_table(facts)

    @property
    def _task_class(self) -> type[Task]:
        return task_class(self.task_name, getattr(self.settings, "method", None))

    @property
    def task(self) -> Task:
        if self._task is None:
            raise EslError("the model is not fitted yet")
        return self._task

    @property
    def templates(self) -> dict[str, list[Template]]:
        """For each family of parts."""
        return {name: generator.templates for name, generator in self.task.generators.items()}

    def with_generators(self, generators: Mapping[str, Generator]) -> "Model":
        """A copy that scores some families of parts with other weights."""
        model = copy(self)
        task = model._task = type(self.task)(self.settings)
        task.restore(self.task.to_state())
        task.generators = {**self.task.generators, **generators}
        return model

    def fit(
        self,
        train: Corpus,
        dev: Corpus | None = None,
        monitor: Monitor | None = None,
        cache: FitCache | None = None,
        before_refit: Callable[[], None] | None = None,
    ) -> "Model":
        """Learn from `train`. With `dev`, keep the best epoch, and then refit on both if the settings ask.

        `before_refit` is called, refit or not, while this is the model that has not learned from `dev`.
        """
        chosen = self._task_class
        for corpus in (train, dev):
            if corpus is not None and corpus.n_tokens == 0:
                raise EslError(f"{corpus.name} holds no tokens")
        settings = settle_columns(train, self._given, chosen.column_defaults)
        train = name_columns(train, settings)
        dev = None if dev is None else _with_answers(name_columns(dev, settings), settings)
        history: list[Epoch] = []

        def fit_once(
            examples: Corpus, held_out: Corpus | None, **options: Any
        ) -> tuple[Task, dict[str, int]]:
            if settings.predicted:
                chain = partial(fit_chain, Model, settings, examples, monitor or Monitor())
                key = (
                    examples.fingerprint,
                    settings.model_dump_json(include={"columns", "predicted", "jackknife"}),
                )
                self.links, examples = cache.get(key, chain) if cache else chain()
                held_out = None if held_out is None else self.inputs_of(held_out)
            shared = settings.model_dump_json(exclude={"seed", "learner", "features"})
            scope = cache and (self.task_name, examples.fingerprint, shared)
            training = Training(settings.seed, monitor or Monitor(), cache, scope, history=history, **options)
            task = chosen(settings)
            task.fit(examples, held_out, training)
            return task, training.best_epochs

        task, best_epochs = fit_once(train, dev)
        _check_without(task)
        if before_refit:
            self._task, self.settings = task, settings
            before_refit()
            self._task = None
        if dev is not None and settings.learner.refit:
            del task
            task, _ = fit_once(
                Corpus.concat([train, dev]), None, fixed_epochs=best_epochs, stage_prefix="refit/"
            )
        self._task, self.settings, self.history, self.best_epochs = task, settings, history, best_epochs
        return self

    def inputs_of(self, corpus: Corpus) -> Corpus:
        """The corpus as the task reads it, if its columns are named: with the linked models' predictions."""
        for link in self.links:
            corpus = link.predict(corpus)
        return corpus

    def predict(self, corpus: Corpus) -> Corpus:
        """The corpus with predictions in the place of its answers, or in added columns."""
        task = self.task
        corpus = self.inputs_of(name_columns(corpus, self.settings))
        return task.annotate(corpus)

    def tag(self, sentences: Iterable[Sequence[str | Sequence[str]]]) -> list[list[str]]:
        """The predicted column for sentences of words, or of rows such as `("He", "PRP")`."""
        return self.predict(Corpus.from_sentences(sentences)).sentences(str(self.settings.target))

    def evaluate(self, gold: Corpus, predicted: Corpus | None = None) -> Evaluation:
        """Score the model's predictions for `gold`, which are made here unless given."""
        gold = _with_answers(name_columns(gold, self.settings), self.settings)
        return self.task.evaluate(gold, self.predict(gold) if predicted is None else predicted)

    def score(self, gold: Corpus) -> float:
        """The task's headline score, from 0 to 100."""
        return self.evaluate(gold).score

    def save(self, path: PathLike) -> None:
        write_model_file(path, self._to_state())

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        with read_model_file(path) as state:
            return cls._from_state(state)

    def _to_state(self) -> dict[str, Any]:
        return {
            "task": self.task_name,
            "settings": self.settings.model_dump(mode="json"),
            # Without the times, so that a seed gives the same file.
            "history": [asdict(epoch) | {"seconds": 0.0} for epoch in self.history],
            "best_epochs": self.best_epochs,
            "learned": self.task.to_state(),
            "generators": {name: generator.to_state() for name, generator in self.task.generators.items()},
            "links": [link._to_state() for link in self.links],
        }

    @classmethod
    def _from_state(cls, state: Mapping[str, Any]) -> "Model":
        model = cls(state["task"], **state["settings"])
        model.history = [Epoch(**epoch) for epoch in state["history"]]
        model.best_epochs = state["best_epochs"]
        model.links = [cls._from_state(link) for link in state["links"]]
        task = model._task = model._task_class(model.settings)
        task.restore(state["learned"])
        for family in task.families():
            task.generators[family.name] = Generator.from_state(family, state["generators"][family.name])
        return model


def _with_answers(corpus: Corpus, settings: Settings) -> Corpus:
    if settings.target not in corpus.columns:
        raise EslError(f"{corpus.name} has no answers: its {settings.target!r} column is missing")
    return corpus


def _check_without(task: Task) -> None:
    """An ablation that names no feature would pass for one that changed nothing."""
    names = [name for family in task.families() for name in family.names]
    for pattern in task.settings.without:
        if not any(is_left_out(name, [pattern]) for name in names):
            raise SettingsError(
                "without", f"no basic feature is called {pattern!r}. {suggestion(pattern, names)}"
            )


def evaluate(task: str, gold: Corpus, predicted: Corpus | None = None, **settings: Any) -> Evaluation:
    """Score one corpus against another, or a corpus whose last two columns are gold and predicted tags."""
    chosen = task_class(task, settings.get("method"))
    if gold.n_tokens == 0:
        raise EslError(f"{gold.name} holds no tokens")
    if predicted is None:
        gold, predicted = _split_last_columns(gold)
    given = resolve_settings(task, settings)
    gold_settings = settle_columns(gold, given, chosen.column_defaults)
    gold = gold.renamed(gold_settings.columns or [])
    _check_same_tokens(gold, predicted)
    predicted_settings = settle_columns(predicted, given, chosen.column_defaults)
    predicted = predicted.renamed(predicted_settings.columns or [])
    answers = {str(gold_settings.target): predicted[str(predicted_settings.target)]}
    return chosen(gold_settings).evaluate(gold, predicted.with_columns(answers))


def _split_last_columns(corpus: Corpus) -> tuple[Corpus, Corpus]:
    if corpus.format != "columns" or len(corpus.columns) < 3:
        raise EslError(
            f"{corpus.name} alone must have words, then gold and predicted tags as its last two columns"
        )
    columns = list(corpus.columns.values())
    gold, predicted = (replace(corpus, columns={"1": columns[0], "2": answers}) for answers in columns[-2:])
    return gold, predicted


def _check_same_tokens(gold: Corpus, predicted: Corpus) -> None:
    shared = np.arange(min(gold.n_tokens, predicted.n_tokens))
    words = [
        (c.columns.get("word") or next(iter(c.columns.values()))).take(shared) for c in (gold, predicted)
    ]
    starts = [np.isin(shared, corpus.offsets) for corpus in (gold, predicted)]
    # The coreference scorer's own five-column files name the same token differently in key and response.
    same_word = words[0].equals(words[1]) | (gold.format == "conll2012" and len(gold.columns) == 5)
    differences = np.flatnonzero(~same_word | (starts[0] != starts[1]))
    if len(differences):
        token = differences[0]
        if same_word[token]:
            starting, other = (gold, predicted) if starts[0][token] else (predicted, gold)
            raise EslError(f"a sentence starts at {starting.locate(token)}, but not at {other.locate(token)}")
        gold_word, predicted_word = (column.values[column.codes[token]] for column in words)
        raise EslError(
            f"the tokens differ: {gold.locate(token)} has {gold_word!r}, "
            f"and {predicted.locate(token)} has {predicted_word!r}"
        )
    if gold.n_tokens != predicted.n_tokens:
        longer, shorter = (gold, predicted) if gold.n_tokens > predicted.n_tokens else (predicted, gold)
        raise EslError(f"{shorter.name} ends early: it has nothing for {longer.locate(len(shared))}")
