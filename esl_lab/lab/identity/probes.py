"""Probes: brief fits on made-up data, whose outcome changes when the library's behaviour does.

A probe's fingerprint is a hash of templates, mistakes, predictions and scores. It holds no weight or gain,
because the last bits of `log` and `exp` differ between processors.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from esl_lab import plugins
from esl_lab.corpus.table import Column
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.probe_corpus import probe_corpora
from esl_lab.lab.identity.probe_vectors import vector_file
from esl_lab.lab.identity.settings import template_meaning
from esl_lab.model import FitContext, Model, stored_settings
from esl_lab.tasks import TASKS, task_class
from esl_lab.tasks.written_templates import built_in_templates
from esl_lab.validation import merge

Values = Mapping[str, Any]


@dataclass(frozen=True)
class _Fit:
    """Its settings are laid over the settings' own defaults, and not over the task's.

    A task's defaults reach a run's identity as resolved settings, so changing one should move no probe.
    """

    task: str
    layout: str
    settings: Values

    def but(self, layout: str | None = None, **settings: Any) -> "_Fit":
        return _Fit(self.task, layout or self.layout, merge(self.settings, settings))

    def outcome_with_vectors(self) -> Any:
        with vector_file(probe_corpora(self.layout)[0]) as file:
            return self.but(vectors=file, dense=self.settings.get("dense", {})).outcome()

    def outcome(self) -> Any:
        train, dev = probe_corpora(self.layout)
        model = Model(self.task, **stored_settings(self.task, self.settings))
        context = FitContext(read=_LEXICON_FILES.__getitem__)
        model.refit(model.learn(train, dev, context), context)
        predicted = model.predict(dev)
        evaluation = model.evaluate(dev, predicted)
        answers = (str(model.settings.target), *model.task.column_defaults.also_predicted)
        return {
            # Sorted, as templates with equal gains may come in either order.
            "templates": [sorted(map(str, templates)) for templates in model.templates.values()],
            "epochs": [
                _rounded([epoch.mistakes, epoch.active_features, epoch.dev_score, *epoch.extra.values()])
                for epoch in model.history
            ],
            "predictions": [predicted[name].strings() for name in answers if name in predicted.columns],
            "scores": _rounded([evaluation.counts.tolist(), evaluation.to_dict()]),
        }


def _rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _rounded(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(float(value), 5) if isinstance(value, int | float) else value


_LEXICON_FILES = {
    "names": "Tom\nEva\nHill\n",
    "clusters": "010\tthe\t9\n011\ta\t5\n10\tof\t4\n",
    "phrases": "OF THE\tlink\nOF\tword\nTHE\tword\nOF A\tlink\n",
}
_COMMON = {"features": {"kind": "basic"}, "learner": {"epochs": 3, "margin": 4, "dropout": 0.1}}
_PLAIN_LEARNER = {"margin": 0, "dropout": 0, "average": False, "shuffle": False, "decay": 0.5}
_REFIT = {"refit": True, "patience": 1}

_POS = _Fit("pos", "tags", _COMMON)
_CHUNK = _Fit("chunk", "chunks", _COMMON).but(sharing=0.5)
_GREEDY = _Fit("chunk", "chunks", _COMMON).but(method="greedy")
_FILTER_RANK = _Fit("chunk", "chunks", _COMMON).but(method="filter_rank", learner={"filter_margin": 3})
_CLAUSE = _Fit("clause", "clauses", _COMMON).but(learner={"filter_margin": 3})
_PARSE = _Fit("parse", "treebank", _COMMON).but(labeller=_COMMON)
_COREF = _Fit("coref", "treebank", _COMMON)
_QUOTE = _Fit("quote", "stories", _COMMON).but(inputs=["word", "pos", "coref"])
_LEMMA = _Fit("lemma", "lemmas", _COMMON)

# For each task or method: the fit that every generator gets, and fits that take the task's other branches.
_TASKS = {
    "pos": (_POS, [_POS.but("treebank", learner=_PLAIN_LEARNER), _POS.but(learner=_REFIT, without="*[2]")]),
    "chunk": (
        _CHUNK,
        [
            _CHUNK.but(scheme="iob2", sharing=0, learner=_PLAIN_LEARNER, strict=True),
            _CHUNK.but(scheme="ioe2", learner=_REFIT, basic_features={"word": "-1..1", "pos": "-2..2"}),
            _CHUNK.but("some chunks", unlabelled="_"),
            _CHUNK.but(features={"kind": "manual", "templates": ["word[0] pos[1]?", "U1:%x[-1,1]/%x[0,1]"]}),
        ],
    ),
    "chunk by greedy": (_GREEDY, [_GREEDY.but(scheme="bioes", learner=_PLAIN_LEARNER | _REFIT)]),
    "chunk by filter_rank": (
        _FILTER_RANK,
        [
            _FILTER_RANK.but(learner=_PLAIN_LEARNER | _REFIT | {"filter_margin": 0}),
            _FILTER_RANK.but(learner={"feedback": "local"}, candidates_per_word=1),
            _FILTER_RANK.but(learner={"feedback": "batch"}),
        ],
    ),
    "clause": (
        _CLAUSE,
        [
            _CLAUSE.but(learner=_PLAIN_LEARNER | _REFIT | {"filter_margin": 0}),
            _CLAUSE.but(learner={"feedback": "local"}, candidates_per_word=1),
            _CLAUSE.but(learner={"feedback": "batch"}),
        ],
    ),
    "parse": (
        _PARSE,
        [
            _PARSE.but(order=1, learner=_REFIT),
            _PARSE.but(order=1, pruner=None, labeller=None, projective=True, learner=_PLAIN_LEARNER),
            _PARSE.but(projective=True, pruner={"max_heads": 3}, without="guide.*"),
            _PARSE.but(
                "treebank with spans", order=1, columns="chunk,clause", inputs="word,pos,chunk,clause"
            ),
        ],
    ),
    "coref": (
        _COREF,
        [
            _COREF.but("conll2012", learner=_REFIT | {"update": "document"}, singletons=False),
            _COREF.but("conll2012", language="pt"),
            _COREF.but("conll2012", language="zh"),
            _COREF.but("stories", inputs=["word"], mentions="gold", learner={"trees": "closest"}),
            _COREF.but("stories", entity_features=False, sieves={"window": 2}, learner=_PLAIN_LEARNER),
        ],
    ),
    "quote": (
        _QUOTE,
        [
            _QUOTE.but(boundaries="rules", attribution="rule"),
            _QUOTE.but(boundaries="rules", learner=_REFIT),
            _QUOTE.but(language="pt", inputs=["word", "pos"]),
            _QUOTE.but(boundaries="learned", inputs=["word"], learner=_PLAIN_LEARNER),
        ],
    ),
    "lemma": (_LEMMA, [_LEMMA.but(inputs="word,pos", learner=_PLAIN_LEARNER | _REFIT)]),
}

_SMALL_FOREST = {"kind": "efg", "trees": 2, "max_templates": 8, "frequent_values": 30}
_GENERATORS: dict[str, list[Values]] = {
    "basic": [{"kind": "basic", "min_count": 2}],
    "manual": [{"kind": "manual", "damping": 0.5}],
    "kernel": [{"kind": "kernel", "scale": 0.5}],
    "efg": [
        _SMALL_FOREST | {"select": True, "damping": 0.5, "min_count": 2, "spare_singles": True},
        _SMALL_FOREST | {"select": True, "ordered": True, "criterion": "gain", "confidence": None},
        {"kind": "efg", "trees": 1, "max_length": 4, "singles": False, "simplify": False, "max_rows": 1000},
    ],
}

_MIRA = {"kind": "mira", "max_step": 0.5}
_CRF = {"kind": "crf", "margin": 1, "rate": 0.3, "l1": 0, "l2": 0}
_PENALISED = _CRF | {"margin": 0, "l1": 0.1, "l2": 0.1}
# For each learner but the perceptron: the tasks that it serves, each with the fits that probe it.
_LEARNERS = {
    "mira": {
        "pos": [_POS.but(learner=_MIRA)],
        "chunk": [_CHUNK.but(learner=_MIRA), _CHUNK.but("some chunks", unlabelled="_", learner=_MIRA)],
        "parse": [_PARSE.but(learner=_MIRA), _PARSE.but(order=1, labeller={"learner": _MIRA})],
        "coref": [_COREF.but(learner=_MIRA)],
        "quote": [_QUOTE.but(learner=_MIRA), _QUOTE.but(boundaries="rules", learner=_MIRA)],
        "lemma": [_LEMMA.but(learner=_MIRA)],
    },
    "crf": {
        "pos": [_POS.but(learner=_CRF), _POS.but(learner=_PENALISED)],
        "chunk": [_CHUNK.but(learner=_CRF), _CHUNK.but("some chunks", unlabelled="_", learner=_PENALISED)],
        "parse": [_PARSE.but(order=1, learner=_CRF), _PARSE.but(order=1, learner=_PENALISED)],
    },
}

_NO_DROPOUT = {"dropout": 0}
_PRUNED = {"pruning": {"keep": 0.3, "min_features": 20}}
_LINKED = {"pos": {"features": "basic", "learner": {"epochs": 1, "margin": 1, "dropout": 0}}}
_OPTIONS = {
    "dual solver": [_CHUNK.but(features={"kind": "kernel", "solver": "dual", "degree": 3})],
    "voting": [
        _GREEDY.but(learner=_NO_DROPOUT | {"vote": True}),
        _CLAUSE.but(learner=_NO_DROPOUT | {"vote": True, "epochs": 1}),
    ],
    "manual labeller": [
        _PARSE.but(order=1, labeller={"features": {"kind": "manual"}}),
        _PARSE.but(order=1, labeller={"features": {"kind": "manual", "templates": ["head.tag mod.tag"]}}),
    ],
    "svm": [_CLAUSE.but(learner=_NO_DROPOUT | {"feedback": "svm"})],
    "span bonus": [
        _CHUNK.but("entities", span_bonus="auto"),
        _CHUNK.but("entities", span_bonus="auto", scheme="ioe2", learner=_REFIT),
        _CHUNK.but("entities", span_bonus=3, scheme="iob2"),
    ],
    "entities": [
        _CHUNK.but("entities", preset="entities", features={"kind": "manual"}),
        _FILTER_RANK.but("entities", preset="entities"),
    ],
    "pruning": [
        _CHUNK.but(learner=_PRUNED),
        _PARSE.but(learner=_PRUNED, labeller={"learner": _PRUNED}),
    ],
    "screen": [_PARSE.but(pruner={"least_probability": 0.02})],
    "triple beam": [_PARSE.but(triple_beam=0.3)],
    "gazetteers": [_CHUNK.but(lexicons={"phrase": {"file": "phrases"}}, basic_features={"phrase": "0..1"})],
    "predicted inputs": [_CHUNK.but(predicted=_LINKED, jackknife=2)],
    "derived inputs": [
        _CHUNK.but(
            "numbers",
            inputs="word,pos,place",
            numeric="place",
            lexicons={"name": {"file": "names"}, "bits": {"file": "clusters"}},
        )
    ],
}
_NO_TEMPLATES = {"kind": "none"}
_PRODUCT = {"components": 8, "whitening": 0.5}
# For each task or method that has a dense block, the fits that probe it.
_DENSE = {
    "pos": [_POS, _POS.but(learner=_CRF, features=_NO_TEMPLATES)],
    "chunk": [
        _CHUNK.but(learner=_CRF),
        _CHUNK.but(learner=_MIRA),
        _CHUNK.but("numbers", inputs="word,pos,place", numeric="place", dense={"numeric": "values"}),
    ],
    "chunk by greedy": [_GREEDY],
    "chunk by filter_rank": [_FILTER_RANK],
    "clause": [_CLAUSE, _CLAUSE.but(learner=_NO_DROPOUT | {"feedback": "svm"})],
    "parse": [_PARSE.but(dense=_PRODUCT), _PARSE.but(order=1, learner=_CRF, dense=_PRODUCT)],
    "coref": [_COREF.but(dense=_PRODUCT), _COREF.but("stories", inputs=["word"], dense=_PRODUCT)],
}
_LANGUAGES = ("en", "pt", "zh", "ar")


def _written_templates(name: str) -> Any:
    """Some built-in templates name columns that the probes' data lacks, so they are hashed as well."""
    return list(map(template_meaning, built_in_templates(name)))


def _templates_of(fit: _Fit) -> Any:
    return _written_templates(task_class(fit.task, fit.settings.get("method")).name)


def _word_lists(code: str) -> Any:
    from esl_lab.tasks.documents.language import built_in_language

    return built_in_language(code).model_dump(mode="json")


def _lemma_candidates() -> Any:
    """The probes' stories have only plurals, so a few richer words try the other edits and casings."""
    from esl_lab.tasks.lemma.dictionary import Dictionary

    words = "gemacht gelacht gefragt Häuser sagt Kinder Ist Der usa Hauskinder"
    lemmas = "machen lachen fragen Haus sagen Kind sein der USA haus#kind"
    dictionary, _ = Dictionary.learn(*(Column.from_strings(side.split()) for side in (words, lemmas)))
    candidates = dictionary.candidates(["gesagt", "Rathäuser", "ist", "KIND"])
    return candidates.features.tolist(), dictionary.spelt(candidates, np.arange(len(candidates.features)))


def _pretrained_inputs() -> Any:
    from esl_lab.lab.identity.probe_pretrained import pretrained_outcome

    return pretrained_outcome()


def _plain_task() -> Any:
    from esl_lab.lab.identity.probe_task import plain_outcome

    return [_rounded(plain_outcome(merge(_COMMON, {"learner": own}))) for own in ({}, _MIRA)]


def _probes() -> dict[str, list[Callable[[], Any]]]:
    probes: dict[str, list[Callable[[], Any]]] = {}
    for name, (usual, others) in _TASKS.items():
        probes[name] = [fit.outcome for fit in (usual, *others)]
        for kind, variants in _GENERATORS.items():
            probes[f"{name} with {kind}"] = [usual.but(features=features).outcome for features in variants]
        probes[f"{name} with manual"].append(partial(_templates_of, usual))
    for learner, tasks in _LEARNERS.items():
        for name, fits in tasks.items():
            probes[f"{name} under {learner}"] = [fit.outcome for fit in fits]
    for name, fits in _OPTIONS.items():
        probes[name] = [fit.outcome for fit in fits]
    for name, fits in _DENSE.items():
        probes[f"{name} with a dense block"] = [fit.outcome_with_vectors for fit in fits]
    for code in _LANGUAGES:
        probes[f"language {code}"] = [partial(_word_lists, code)]
    probes["lemma"].append(_lemma_candidates)
    probes["entities"].append(partial(_written_templates, "entities"))
    probes["plain task"] = [_plain_task]
    probes["pretrained inputs"] = [_pretrained_inputs]
    return probes


PROBES = _probes()


def run_probe(name: str) -> str:
    """The fingerprint of the code that this process has loaded."""
    outcomes = []
    for step in PROBES[name]:
        try:
            outcomes.append(step())
        except Exception as error:
            # A half-finished edit may break a branch that its author's runs never take. That is a
            # behaviour too, and should not stop those runs.
            outcomes.append(repr(error))
    return digest_of(outcomes)[:16]


def is_plain_task(task: str) -> bool:
    return task not in TASKS and issubclass(task_class(task), plugins.PlainTask)


def probes_for(task: str, settings: Values) -> Iterator[str]:
    """The probes that exercise what a model with these resolved settings uses."""
    method = settings.get("method", "viterbi")
    name = task if method == "viterbi" else f"{task} by {method}"
    if task not in TASKS:
        # A plugin's task stands on the same learner and generators as the simplest built-in one.
        name = "pos"
    yield name
    if is_plain_task(task):
        yield "plain task"
    for model in (settings, settings.get("labeller")):
        if model:
            # A plugin's generator, like `none`, stands on what builds and scores the simplest built-in one.
            kind = model["features"]["kind"]
            yield f"{name} with {kind if kind in _GENERATORS else 'basic'}"
            if model["features"].get("solver") == "dual":
                yield "dual solver"
            if name in _LEARNERS.get(learner := model["learner"].get("kind"), ()):
                yield f"{name} under {learner}"
            if model["learner"].get("pruning"):
                yield "pruning"
    if (settings.get("pruner") or {}).get("least_probability"):
        yield "screen"
    if settings.get("triple_beam") is not None:
        yield "triple beam"
    if settings.get("labeller") and settings["labeller"]["features"]["kind"] == "manual":
        yield "manual labeller"
    if settings["learner"].get("vote"):
        yield "voting"
    if settings["learner"].get("feedback") == "svm":
        yield "svm"
    if settings.get("preset") == "entities":
        yield "entities"
    if settings.get("span_bonus"):
        yield "span bonus"
    if settings["predicted"]:
        yield "predicted inputs"
    if settings["lexicons"] or settings["numeric"]:
        yield "derived inputs"
    if settings["lexicons"]:
        yield "gazetteers"
    if settings.get("dense"):
        yield f"{name} with a dense block"
    if settings.get("encoder") or settings.get("vectors"):
        yield "pretrained inputs"
    if "language" in settings and not settings.get("language_file"):
        yield from (f"language {code}" for code in _LANGUAGES if settings["language"] in (code, "auto"))
