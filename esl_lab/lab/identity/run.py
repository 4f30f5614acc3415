"""The identity of one run."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from esl_lab import plugins
from esl_lab.corpus.formats import language_of
from esl_lab.corpus.table import Column, Corpus, normalised
from esl_lab.corpus.text.character_spans import UNREACHABLE
from esl_lab.errors import EslError
from esl_lab.features.generators import BUILT_IN_GENERATORS, generator_class
from esl_lab.lab.identity.behaviour import behaviour_of
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.probes import is_plain_task, probes_for
from esl_lab.lab.identity.settings import meaning_of, models_in
from esl_lab.learners import BUILT_IN_LEARNERS, learner_class
from esl_lab.metrics.evaluation import BUILT_IN_METRICS, metric_named
from esl_lab.model import resolve_settings, settle_columns
from esl_lab.tasks import TASKS, task_class
from esl_lab.tasks.gazetteers.reading import LexiconSettings, read_gazetteer

UNKNOWN = ""

_DESCRIPTIONS = {
    "settings": "its settings, or a file that they name",
    "train": "its training data",
    "dev": "its development data",
    "test": "its test data",
    "inputs": "the sentences or columns that it reads",
    "behaviour": "the library's behaviour",
}


@dataclass(frozen=True)
class Identity:
    """Hashes of all that decides a run's scores, besides its seed. They are kept apart to say what changed.

    A hash is `UNKNOWN` where it cannot be worked out, as for a corpus that is not at hand.
    """

    settings: str
    behaviour: str
    train: str = UNKNOWN
    """The whole training data, even if the model learns from a sample of it."""
    dev: str = UNKNOWN
    test: str = UNKNOWN
    inputs: str = UNKNOWN
    """The sample of the training data that the model learns from, and the columns that it reads."""
    plugins: dict[str, str] = field(default_factory=dict)
    """What each attribute returns for the corpus's words, and each task's source."""

    @property
    def is_complete(self) -> bool:
        """It is not for a task from a notebook, which has no source file. Such a run is never reused."""
        return UNKNOWN not in self.plugins.values()

    def changes_since(self, earlier: "Identity") -> list[str]:
        """In words, what is known to differ."""

        def differ(now: str, before: str) -> bool:
            return UNKNOWN not in (now, before) and now != before

        changed = [name for name in _DESCRIPTIONS if differ(getattr(self, name), getattr(earlier, name))]
        if {"settings", "train", "dev", "test"} & set(changed):
            # The inputs, and what plugins return for them, follow from those.
            return [_DESCRIPTIONS[name] for name in changed if name != "inputs"]
        changed_plugins = [
            f"the plugin {name!r}"
            for name, found in self.plugins.items()
            if differ(found, earlier.plugins.get(name, UNKNOWN))
        ]
        return [_DESCRIPTIONS[name] for name in changed] + changed_plugins


@dataclass(frozen=True, eq=False)
class RunData:
    """The corpora of one run."""

    train: Corpus
    dev: Corpus | None
    test: Corpus | None = None
    sampled_from: Corpus | None = None
    """The whole training data, if `train` is only a sample of it."""

    @property
    def parts(self) -> list[Corpus]:
        return [part for part in (self.train, self.dev, self.test) if part is not None]


class Identifier:
    """Works out identities, and remembers what runs share. Plugins may change, so keep one only briefly."""

    def __init__(self) -> None:
        self._contents = cache(_contents)
        self._returned = cache(_returned)
        self._columns: dict[tuple[Corpus, str], dict[str, Any]] = {}
        self._behaviours: dict[tuple, str] = {}

    def identify(
        self, task: str, settings: Mapping[str, Any], lexicon_texts: Mapping[str, str], data: RunData | None
    ) -> Identity:
        """The identity of settings and lexicons as `self_contained` gives them, on any data at hand."""
        meaning = meaning_of(task, settings, lexicon_texts)
        own = digest_of(meaning)[:16]
        behaviour = self._behaviour_of(task, settings)
        of_plugins = _plugin_sources(task, settings)
        if data is None:
            return Identity(own, behaviour, plugins=of_plugins)

        columns = self._settled_columns(task, settings, data.train)
        # A plugin's task may read any attribute, and a built-in one only those that its settings name.
        text = json.dumps(meaning, ensure_ascii=False)
        attributes = [
            name for name in plugins.ATTRIBUTES if of_plugins or re.search(rf"\.{re.escape(name)}\b", text)
        ]
        for name in sorted(attributes):
            read = _columns_read(name, text, columns["columns"], data)
            returned = [self._returned(name, column) for column in read]
            returned += [_returned(name, values) for values in _lexicon_values(task, settings, lexicon_texts)]
            of_plugins[name] = digest_of(returned)[:16]
        return Identity(
            own,
            behaviour,
            train=self.corpus_hash(task, data.sampled_from or data.train),
            dev=self.corpus_hash(task, data.dev),
            test=UNKNOWN if data.test is None else self.corpus_hash(task, data.test),
            inputs=digest_of(self.corpus_hash(task, data.train), columns)[:16],
            plugins=of_plugins,
        )

    def corpus_hash(self, task: str, *corpora: Corpus | None) -> str:
        """A hash of what these corpora hold for a task, whatever their files' names or spacing."""
        with_notes = task_class(task).reads_documents
        contents = [None if part is None else self._contents(part, with_notes) for part in corpora]
        return digest_of(contents)[:16]

    def _settled_columns(self, task: str, settings: Mapping[str, Any], train: Corpus) -> dict[str, Any]:
        """Choosing columns scans the corpus, and does not depend on the learner or the feature generator."""
        relevant = {
            key: value for key, value in settings.items() if key not in ("learner", "features", "seed")
        }
        key = (train, digest_of(task, relevant))
        if key not in self._columns:
            self._columns[key] = settled_columns(task, settings, train)
        return self._columns[key]

    def _behaviour_of(self, task: str, settings: Mapping[str, Any]) -> str:
        """Each look at the library reads all its source, so systems with the same probes share one."""
        probes = tuple((name, *probes_for(name, own)) for name, own in models_in(task, settings))
        if probes not in self._behaviours:
            self._behaviours[probes] = behaviour_of(task, settings)
        return self._behaviours[probes]


def settled_columns(task: str, settings: Mapping[str, Any], train: Corpus) -> dict[str, Any]:
    """The `columns`, `inputs` and `target` that training will settle on."""
    resolved = resolve_settings(task, settings)
    # The run itself reports a corpus that does not fit its settings.
    with suppress(EslError):
        resolved = settle_columns(train, resolved, task_class(task, settings.get("method")).column_defaults)
    return resolved.model_dump(include={"columns", "inputs", "target"})


def _contents(corpus: Corpus, with_notes: bool) -> str:
    """Notes count for the tasks that read whole documents, as speakers and empty nodes are kept there.

    For text, so do the tokeniser's language, which the model keeps, and the spans that count as missed.
    """
    notes: list[Any] = []
    if with_notes:
        notes += [_noted(corpus, side) for side in ("before", "after")]
    if language := language_of(corpus):
        notes += [language, _noted(corpus, UNREACHABLE)]
    return digest_of(corpus.fingerprint, list(corpus.columns), notes)


def _noted(corpus: Corpus, name: str) -> tuple[list[int], list[str]]:
    """The tokens that have something in a note, and what they have."""
    note = corpus.note(name)
    noted = np.flatnonzero(note.codes_in({"": 0}) != 0)
    return noted.tolist(), note.take(noted).strings()


def _plugin_sources(task: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """A hash of the source of each plugin's task, metric, learner or generator that the models use."""
    classes: dict[str, type] = {}
    for own_task, own in models_in(task, settings):
        if own_task not in TASKS:
            classes[own_task] = task_class(own_task)
        if is_plain_task(own_task) and own["metric"] not in BUILT_IN_METRICS:
            classes[f"{own['metric']} metric"] = type(metric_named(own["metric"]))
        for stage in filter(None, (own, own.get("labeller"))):
            learner, generator = stage["learner"]["kind"], stage["features"]["kind"]
            if learner not in BUILT_IN_LEARNERS:
                classes[learner] = learner_class(learner)
            if generator not in BUILT_IN_GENERATORS:
                classes[f"{generator} features"] = generator_class(generator)
    return {name: _source_of(plugin) for name, plugin in classes.items()}


def _source_of(plugin: type) -> str:
    source = plugins.SOURCES.get(plugin)
    return UNKNOWN if source is None else digest_of(source.replace(b"\r\n", b"\n").hex())[:16]


def _columns_read(attribute: str, settings_text: str, names: list[str] | None, data: RunData) -> list[Column]:
    """The columns that the settings apply an attribute to, or all of them if that is not plain to see."""
    named = set(re.findall(rf"([^\s\".]+)\.{re.escape(attribute)}\b", settings_text))
    read = []
    for part in data.parts:
        columns = dict(zip(names or (), part.columns.values(), strict=False))
        if named and named <= set(columns) and len(columns) == len(part.columns):
            read += [columns[name] for name in sorted(named)]
        else:
            read += part.columns.values()
    return read


def _lexicon_values(task: str, settings: Mapping[str, Any], texts: Mapping[str, str]) -> Iterator[Column]:
    """The values that each lexicon can give, since an attribute may be applied to those too."""
    for _, own in models_in(task, settings):
        for lexicon in own["lexicons"].values():
            # A faulty file fails its run.
            with suppress(EslError):
                gazetteer = read_gazetteer(texts.get(lexicon["file"], ""), LexiconSettings(**lexicon))
                yield Column.from_strings(gazetteer.possible_values)


def _returned(attribute: str, column: Column) -> str:
    """A hash of what a plugin's attribute returns for each string of a column."""
    function = plugins.ATTRIBUTES[attribute]
    returned: list[str] = []
    for string in normalised(sorted(column.values)):
        try:
            returned += function([string])
        except Exception as error:
            # The model may never apply it to this column. If it does, the run reports the error.
            returned.append(type(error).__name__)
    return digest_of(returned)
