"""The library's public face: fit, predict, score, save and load."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from typing import Any

from esl_lab.arrays import Floats
from esl_lab.corpus.alignment import check_same_tokens, only_answers_for
from esl_lab.corpus.contents import is_blank
from esl_lab.corpus.conversion import CorpusLike, as_corpus, is_table
from esl_lab.corpus.formats import to_table, with_certainty
from esl_lab.corpus.table import Corpus
from esl_lab.display import html_paragraph, html_table
from esl_lab.errors import EslError, EslWarning, SettingsError
from esl_lab.features.ablation import check_without
from esl_lab.features.generator import Generator
from esl_lab.features.templates import Template
from esl_lab.files import PathLike
from esl_lab.learners.monitor import Epoch, Monitor
from esl_lab.learners.training import Training
from esl_lab.metrics.evaluation import Evaluation
from esl_lab.model.calibration import temperature_for
from esl_lab.model.context import FitContext
from esl_lab.model.file import read_model_file, write_model_file
from esl_lab.model.intake import Intake, take_in
from esl_lab.model.preparation import Preparation
from esl_lab.model.presets import with_preset
from esl_lab.model.raw_text import TextPredictor
from esl_lab.model.reading import ColumnReader, ReadingOptions
from esl_lab.model.settings import complete_settings, resolve_settings
from esl_lab.model.template_file import template_file
from esl_lab.tasks import task_class
from esl_lab.tasks.base import Task
from esl_lab.tasks.gazetteers.coverage import Coverage, coverage_of
from esl_lab.tasks.settings import Settings
from esl_lab.validation import merge, validate

# What fits share through their cache depends on all the settings but these.
_OWN_TO_EACH_FIT: dict[str, Any] = {
    "seed": True,
    "learner": True,
    "features": True,
    "dense": {"weight", "dropout", "components"},
}


class Model:
    """A linear model for one task, which learns from a corpus and predicts its answers.

    Wherever a method takes a corpus, it also takes a pandas table with a token on each row, or sentences
    that are lists of words or of rows such as `("He", "PRP")`.

    Parameters
    ----------
    task : str
        What to learn: "pos", "chunk", "clause", "lemma", "parse", "coref", "quote", or a plugin's task.
    **settings
        Model settings, as in a spec. The commonest are `features`, the feature generator ("efg", "manual",
        "kernel", or a dict with its settings); `learner`, a dict such as `{"kind": "crf", "epochs": 5}`; and
        `inputs` and `target`, the columns to read and to predict. docs/reference/settings.md lists them all.

    Attributes
    ----------
    settings
        Every setting with its default. After `fit`, the columns are spelt out too.
    history
        The figures of each epoch of training.
    best_epochs
        For each stage of training, the epoch whose weights were kept.
    temperature
        What a CRF's scores are divided by to give probabilities. Other learners have none.

    Examples
    --------
    >>> model = Model("chunk", features="efg", learner={"epochs": 10}).fit(train)
    >>> model.tag([[("the", "DT"), ("bank", "NN")]])
    [['B-NP', 'I-NP']]
    """

    _asked: Mapping[str, Any] | None = None
    """The settings as the user gave them, whose defaults may depend on the training corpus."""

    def __init__(self, task: str, **settings: Any) -> None:
        self._set_up(task, resolve_settings(task, settings))
        self._asked = settings

    @classmethod
    def _with_settings(cls, task: str, settings: Mapping[str, Any]) -> "Model":
        """An unfitted model with settings that are complete, so that no default or file is consulted."""
        model = cls.__new__(cls)
        model._set_up(task, complete_settings(task, settings))
        return model

    def _set_up(self, task: str, settings: Settings) -> None:
        self.task_name = task
        self._given = self.settings = settings
        self.history: list[Epoch] = []
        self.best_epochs: dict[str, int] = {}
        self.temperature: float | None = None
        self._reader = ColumnReader(settings, self._task_class.column_defaults)
        self._preparation = Preparation.unfitted(Model, self.settings)
        self._start: Model | None = None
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
    def language(self) -> str | None:
        """The code of the tokeniser that cut the training data, if that came as text with character spans."""
        return self._reader.language

    def commonest_values(self, column: str) -> list[str]:
        """Up to 500 values that an input or the target had in training. The oldest model files have none."""
        profile = self._reader.profiles.get(column)
        return profile.values if profile else []

    @property
    def links(self) -> list["Model"]:
        """The models that predict some of the input columns."""
        return self._preparation.links

    @property
    def templates(self) -> dict[str, list[Template]]:
        """The templates of each family of parts, by the family's name.

        Examples
        --------
        >>> names = [str(template) for template in model.templates["tokens"]]
        """
        return {name: generator.templates for name, generator in self.task.generators.items()}

    def template_file(self) -> str:
        """The text of a file for `features.templates`, with which the same data trains this model again.

        Examples
        --------
        >>> "[tokens]" in model.template_file()
        True
        """
        return template_file(self.task_name, self.task)

    def with_generators(self, generators: Mapping[str, Generator]) -> "Model":
        """A copy that scores some families of parts with other weights."""
        model = copy(self)
        task = model._task = type(self.task)(self.settings)
        task.restore(self.task.to_state())
        task.generators = {**self.task.generators, **generators}
        return model

    def fit(
        self, train: CorpusLike, dev: "CorpusLike | None" = None, monitor: Monitor | None = None
    ) -> "Model":
        """Learn from a corpus, and return the model itself.

        Parameters
        ----------
        train
            The training sentences, with their answers.
        dev
            Development data. The epoch that scores best on it is kept. With `learner.refit`, the model is
            then trained again on both corpora.
        monitor
            An object that is told of the progress of training.

        Examples
        --------
        >>> model = Model("chunk", learner={"epochs": 5}).fit(train, dev)
        """
        context, train = FitContext(monitor or Monitor()), as_corpus(train)
        if self._asked is not None and self._task_class.presets:
            self._given = resolve_settings(self.task_name, with_preset(self.task_name, self._asked, train))
        self.refit(self.learn(train, dev, context), context)
        return self

    def learn(self, train: CorpusLike, dev: "CorpusLike | None", context: FitContext) -> Intake:
        """The first half of `fit`. The model has not yet learned from `dev`, so it can be scored on it."""
        self._task, self.history = None, []
        intake = self.take_in(train) if dev is None else self.take_in(train, dev)
        for message in intake.warnings():
            warnings.warn(message, EslWarning, stacklevel=4)
        self.settings, self._reader = intake.reader.settings, intake.reader
        training = self._training(context)
        held_out = None if dev is None else intake.held_out[0]
        self._fit_once(intake.train, held_out, training, context.read)
        self.best_epochs = training.best_epochs
        self.temperature = temperature_for(self.task, held_out, self.inputs_of)
        return intake

    def refit(self, intake: Intake, context: FitContext) -> None:
        """The second half of `fit`: if the settings ask, train again on both corpora that `learn` took in."""
        if intake.held_out and self.settings.learner.refit:
            dev = intake.held_out[0]
            training = replace(self._training(context), fixed_epochs=self.best_epochs, stage_prefix="refit/")
            self._fit_once(Corpus.concat([intake.train, dev]), None, training, context.read)
            self._reader = self._reader.having_learned(dev)

    def _training(self, context: FitContext) -> Training:
        # What a continued model learns depends on its start, which no cache key holds.
        cache = None if self._start else context.cache
        return Training(self.settings.seed, context.monitor, cache, history=self.history)

    def take_in(self, train: CorpusLike, *held_out: CorpusLike) -> Intake:
        """Settle the columns, and refuse data and settings as `fit` would, but without training."""
        corpora = [as_corpus(data) for data in (train, *held_out)]
        start = self._start._reader if self._start else None
        return take_in(self._task_class, self._given, corpora[0], corpora[1:], start)

    def _fit_once(
        self, train: Corpus, dev: Corpus | None, training: Training, read: Callable[[str], str]
    ) -> None:
        self._task, settings, cache = None, self.settings, training.cache
        if self._start:
            self._preparation = self._start._preparation
            train = self.inputs_of(train, training.monitor)
        else:
            also_predicted = self._task_class.column_defaults.also_predicted
            self._preparation, train = Preparation.learn(
                Model, settings, also_predicted, train, training, read
            )
        if cache:
            shared = settings.model_dump_json(exclude=_OWN_TO_EACH_FIT)
            training.cache_scope = (self.task_name, train.fingerprint, shared)
        task = self._task_class(settings, self._start.task if self._start else None)
        task.fit(train, None if dev is None else self.inputs_of(dev, training.monitor), training)
        names = [name for family in task.families() for name in family.symbolic_names]
        check_without(settings.without, names)
        self._task, task.start = task, None

    def continued(self, **settings: Any) -> "Model":
        """An unfitted model whose `fit` starts from this one's weights and templates.

        It takes up new words and labels.

        Parameters
        ----------
        **settings
            Changes to `seed`, to `allow`, or to the `learner`'s settings. No others can change.

        Examples
        --------
        >>> updated = model.continued(learner={"epochs": 2}).fit(dev)
        """
        if not self.task.can_continue:
            raise EslError("only pos, parse and Viterbi chunk models can continue training")
        own = self.settings.model_dump(mode="json")
        changed = merge(own, settings)
        if isinstance(changed["learner"], Mapping) and changed["learner"]["kind"] != own["learner"]["kind"]:
            raise SettingsError(
                "learner.kind", "it cannot change, as each learner's weights have their own scale"
            )
        model = Model._with_settings(self.task_name, changed)
        for key, value in model.settings.model_dump(
            mode="json", exclude={"seed", "learner", "allow"}
        ).items():
            if value != own[key]:
                raise SettingsError(key, "it cannot change when training continues")
        model._start = self
        return model

    def reading(
        self,
        columns: str | Sequence[str] | None = None,
        inputs: str | Sequence[str | int] | None = None,
        target: str | int | None = None,
        allow: str | Sequence[str] = (),
    ) -> "Model":
        """This fitted model, for corpora whose columns are not laid out as in training.

        Parameters
        ----------
        columns
            A name for every column, as the model calls them.
        inputs
            Where the model's inputs are, in its own order, by name or by number from 1.
        target
            Where the answers are.
        allow
            With "misfit", no column's values are checked.

        Examples
        --------
        >>> model.reading(columns="pos,word").tag([[("DT", "the"), ("NN", "bank")]])
        [['B-NP', 'I-NP']]
        """
        given = {"columns": columns, "inputs": inputs, "target": target, "allow": allow}
        model = copy(self)
        model._reader = replace(self._reader, options=validate(ReadingOptions, given))
        links = [link.reading(allow=allow) for link in self.links]
        model._preparation = replace(self._preparation, links=links)
        return model

    def fixed_to(self, first: Corpus, annotated: bool = False) -> "Model":
        """This model, set to take the columns of every block of a stream as it does those of the first."""
        model = copy(self)
        model._reader = self._reader.fixed_to(first, annotated)
        return model

    def named(self, corpus: CorpusLike, annotated: bool = False) -> Corpus:
        """The corpus with its columns named as in training. An `annotated` one must have the answers."""
        if self._task is None:
            raise EslError("the model is not fitted yet")
        return self._reader.read(as_corpus(corpus), annotated)

    def inputs_of(self, corpus: Corpus, monitor: Monitor | None = None) -> Corpus:
        """A corpus whose columns are named, as the task reads it: with added columns and vectors."""
        progress = None if monitor is None else monitor.tokens_encoded
        return self._preparation.added_to(self._preparation.linked(corpus), progress)

    def annotate(self, corpus: Corpus) -> Corpus:
        """As `predict`, for a corpus whose columns already have the model's names, which they keep."""
        return self._reader.written_back(self._predict(self._reader.checked(corpus, corpus)), corpus)

    def predict(
        self, corpus: CorpusLike, known: bool = False, confidence: bool = False, probabilities: bool = False
    ) -> Any:
        """The corpus with predictions in the place of its answers, or in added columns.

        A pandas table comes back as a table, and anything else as a `Corpus`. Confidence or probabilities go
        in a last column, or in a treebank's MISC.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.
        known
            Keep the tags that the corpus has, and fill in each `_`. It is for taggers.
        confidence
            Also say by how much each answer leads its best rival.
        probabilities
            Also give a CRF's probability for each answer.

        Examples
        --------
        >>> predicted = model.predict(dev)
        >>> len(predicted) == len(dev)
        True
        """
        if known and (confidence or probabilities):
            raise EslError("confidence and probabilities are for free predictions, and not for known tags")
        if confidence and probabilities:
            raise EslError("ask for either confidence or probabilities")
        original = as_corpus(corpus)
        answered, inputs, leads = self._decode(self.named(original, known), known, confidence)
        predicted = self._reader.written_back(answered, original)
        if leads is not None:
            predicted = with_certainty(predicted, "confidence", leads)
        if probabilities:
            values = self.task.probabilities(inputs, self._checked_temperature())
            predicted = with_certainty(predicted, "probability", values)
        return to_table(predicted, corpus) if corpus is not original and is_table(corpus) else predicted

    def predict_text(
        self,
        texts: str | Iterable[str],
        language: str | None = None,
        confidence: bool = False,
        probabilities: bool = False,
    ) -> Any:
        """The answer for one raw text, or a list of answers for several. It needs the extra `spacy`.

        A span model answers `{"text": ..., "spans": [{"start": 0, "end": 5, "label": "PER"}]}`, and a tagger,
        lemmatiser or parser answers with CoNLL-U text. The model must read only words.

        Parameters
        ----------
        texts
            One text, or several. A list is much faster than a loop.
        language
            The tokeniser's code, such as "en". A model that learned from text knows its own.
        confidence
            Also say by how much each answer leads its best rival.
        probabilities
            Also give a CRF's probability for each answer.

        Examples
        --------
        >>> model.predict_text("Marta left Lisbon.", language="en")  # doctest: +SKIP
        """
        return TextPredictor(self, language, confidence, probabilities).answers(texts)

    def _predict(self, named: Corpus) -> Corpus:
        return self._decode(named)[0]

    def _decode(
        self, named: Corpus, known: bool = False, confidence: bool = False
    ) -> tuple[Corpus, Corpus, Floats | None]:
        """The predictions, the corpus as the task read it, and with `confidence` each answer's lead."""
        task, preparation = self.task, self._preparation
        linked = preparation.linked(named)
        inputs, leads = preparation.added_to(linked), None
        if confidence:
            predicted, leads = task.predict_with_confidence(inputs)
        else:
            predicted = task.complete(inputs) if known else task.predict(inputs)
        return preparation.taken_from(task.annotated(inputs, predicted), linked), inputs, leads

    def confidences(self, corpus: CorpusLike) -> Floats:
        """For each token, by how much its answer's score leads its best rival's. It is not a probability.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.

        Examples
        --------
        >>> least_sure_token = model.confidences(dev).argmin()
        """
        return self.task.predict_with_confidence(self.inputs_of(self.named(corpus)))[1]

    def probabilities(self, corpus: CorpusLike) -> Floats:
        """A CRF's probability for each token's answer: its tag, the whole span that it is in, or its head.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.

        Examples
        --------
        >>> crf = Model("chunk", learner={"kind": "crf"}).fit(train, dev)
        >>> len(crf.probabilities(dev)) == dev.n_tokens
        True
        """
        return self.task.probabilities(self.inputs_of(self.named(corpus)), self._checked_temperature())

    def marginals(self, corpus: CorpusLike) -> list[list[dict[str, float]]]:
        """For each token of each sentence, a CRF's probability for each tag, or for each candidate head.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.

        Examples
        --------
        >>> crf = Model("chunk", learner={"kind": "crf"}).fit(train, dev)
        >>> round(sum(crf.marginals(dev)[0][0].values()), 2)
        1.0
        """
        return self.task.marginals(self.inputs_of(self.named(corpus)), self._checked_temperature())

    def _checked_temperature(self) -> float:
        if self.temperature is None:
            raise EslError(
                f"this model's learner, {self.settings.learner.kind}, gives no probabilities. "
                "Train with learner.kind set to crf, or ask for confidence."
            )
        return self.temperature

    def n_best(self, corpus: CorpusLike, n: int, known: bool = False) -> list[list[tuple[float, list[str]]]]:
        """For each sentence, up to `n` tag sequences, best first, each with how far it is behind the best.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.
        n
            The most sequences for one sentence.
        known
            Keep the tags that the corpus has, and fill in each `_`. It is for taggers.

        Examples
        --------
        >>> model.n_best([[("the", "DT"), ("bank", "NN")]], 2)[0][0]
        (0.0, ['B-NP', 'I-NP'])
        """
        return list(self.task.n_best(self.inputs_of(self.named(corpus, known)), n, known))

    def tag(self, sentences: CorpusLike) -> list[list[str]]:
        """The predicted answers alone, as a list for each sentence.

        Parameters
        ----------
        sentences
            Lists of words, or of rows such as `("He", "PRP")` if the model reads several columns.

        Examples
        --------
        >>> model.tag([[("the", "DT"), ("bank", "NN")]])
        [['B-NP', 'I-NP']]
        """
        return self._predict(self.named(sentences)).sentences(str(self.settings.target))

    def compared(self, gold: CorpusLike, predicted: "CorpusLike | None" = None) -> tuple[Corpus, Corpus]:
        """The gold corpus and its predictions, made here unless given, both with the model's names."""
        named = self.named(gold, annotated=True)
        self._reader.check_answers(named)
        if predicted is None:
            return named, self._predict(named)
        answers = as_corpus(predicted)
        if only_answers_for(named, answers):
            return named, named.with_columns({str(self.settings.target): answers["1"]})
        answers = self._reader.read_predictions(answers)
        check_same_tokens(named, answers, self.settings.given_inputs[0])
        return named, answers

    def evaluate(self, gold: CorpusLike, predicted: "CorpusLike | None" = None) -> Evaluation:
        """The score with its details, such as precision and recall.

        Parameters
        ----------
        gold
            The corpus with the right answers.
        predicted
            Predictions for the same tokens. By default the model makes them.

        Examples
        --------
        >>> model.evaluate(dev).metric
        'F1'
        """
        return self.task.evaluate(*self.compared(gold, predicted))

    def link_accuracies(self, gold: CorpusLike, predicted: "CorpusLike | None" = None) -> dict[str, float]:
        """The accuracy of each tagger that predicts an input, such as `pos_accuracy`, where it is known."""
        named, answers = self.compared(gold, predicted)
        taggers = {
            str(link.settings.target): link for link in self.links if link.task_name in ("pos", "lemma")
        }
        return {
            f"{name}_accuracy": tagger.task.evaluate(named, answers).score
            for name, tagger in taggers.items()
            if name in named.columns and name in answers.columns and not is_blank(named[name])
        }

    def coverage(self, corpus: CorpusLike) -> dict[str, Coverage]:
        """For each of the model's `lexicons`, how many of its entries and of the corpus's tokens match.

        Parameters
        ----------
        corpus
            The sentences, with or without their answers.

        Examples
        --------
        >>> Path("names.txt").write_text("Alder")
        5
        >>> listed = Model("chunk", lexicons={"name": {"file": "names.txt"}}).fit(train)
        >>> list(listed.coverage(dev))
        ['name']
        """
        derived, linked = self._preparation.derived, self._preparation.linked(self.named(corpus))
        return {
            name: coverage_of(gazetteer, linked, derived.word, self.settings.target_column)
            for name, gazetteer in derived.lexicons.items()
        }

    def score(self, gold: CorpusLike) -> float:
        """The task's headline score, from 0 to 100.

        Parameters
        ----------
        gold
            The corpus with the right answers.

        Examples
        --------
        >>> model.score(dev) > 80
        True
        """
        return self.evaluate(gold).score

    def save(self, path: PathLike) -> None:
        """Write the fitted model as one file, which holds no pickled code.

        Parameters
        ----------
        path
            The file to write.

        Examples
        --------
        >>> model.save("chunker.esl")
        """
        write_model_file(path, self.to_state())

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Read a model that `save`, `esl train` or `esl export` wrote.

        Parameters
        ----------
        path
            The model's file.

        Examples
        --------
        >>> model.save("chunker.esl")
        >>> Model.load("chunker.esl").score(dev) == model.score(dev)
        True
        """
        with read_model_file(path) as state:
            return cls.from_state(state)

    def to_state(self) -> dict[str, Any]:
        return {
            "task": self.task_name,
            "settings": self.settings.model_dump(mode="json"),
            # Without the times, so that a seed gives the same file.
            "history": [asdict(epoch) | {"seconds": 0.0} for epoch in self.history],
            "best_epochs": self.best_epochs,
            "temperature": self.temperature,
            "learned": self.task.to_state(),
            "generators": {name: generator.to_state() for name, generator in self.task.generators.items()},
            "columns": self._reader.to_state(),
            **self._preparation.to_state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Model":
        model = cls._with_settings(state["task"], state["settings"])
        model.history = [Epoch(**epoch) for epoch in state["history"]]
        model.best_epochs = state["best_epochs"]
        model.temperature = state.get("temperature")
        model._preparation = Preparation.from_state(cls.from_state, state)
        if "columns" in state:
            model._reader = model._reader.restored(state["columns"])
        task = model._task = model._task_class(model.settings)
        task.restore(state["learned"])
        for family in task.families():
            task.generators[family.name] = Generator.from_state(family, state["generators"][family.name])
        return model
