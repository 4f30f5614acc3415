"""The reference for settings, from the classes that check them and the defaults that each task resolves."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from docs.generate.markdown import page, table
from esl_lab.errors import SettingsError
from esl_lab.features.generators import generator_class
from esl_lab.features.generators.base import TemplateGenerator
from esl_lab.features.pruning import PruningSettings
from esl_lab.lab.specs.descriptions import FILE_KEYS, SYSTEM_EXTENDS, description_of
from esl_lab.lab.specs.outside import Citation, OutsideKeys
from esl_lab.lab.specs.sections import CorpusChoice, Range, SpecKeys, SystemKeys, Tuning
from esl_lab.learners import learner_class
from esl_lab.learners.filtering_ranking import FilterRankSettings
from esl_lab.learners.settings import LearnerSettings
from esl_lab.model import resolve_settings
from esl_lab.pretrained.settings import EncoderSettings, VectorSettings
from esl_lab.tasks import TASKS, task_class
from esl_lab.tasks.coref.settings import CorefSettings, SieveSettings, TreeLearnerSettings
from esl_lab.tasks.dense import DenseSettings
from esl_lab.tasks.documents.task import DocumentSettings
from esl_lab.tasks.gazetteers.reading import LexiconSettings
from esl_lab.tasks.parsing.pruning import PrunerSettings
from esl_lab.tasks.parsing.settings import LabellerSettings
from esl_lab.tasks.plain.task import PlainSettings
from esl_lab.tasks.quote.task import QuoteSettings, ScheduleLearnerSettings
from esl_lab.tasks.settings import Settings
from esl_lab.tasks.tagging.task import TaggingSettings
from esl_lab.validation import Section

_INTRODUCTION = """\
# Settings

A dotted key such as `learner.epochs` is `--set learner.epochs=5` in a command, `learner: {epochs: 5}` in a
[spec](../specs.md), and `learner={"epochs": 5}` for `Model`.

The defaults are those of each task with EFG and the perceptron, unless a table is about another generator or
learner. Other combinations and presets change some of them: `Model("chunk", features="kernel").settings`
shows exactly what applies. Where no default is shown, the setting is off, or its meaning says what happens.
The keys of `report.yaml` are in [your own paper](../reports.md)."""
_BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
_HEADINGS = ["key", "meaning", "allowed", "default"]

Row = tuple[str, str, str, str]


def settings_page() -> str:
    blocks = [_INTRODUCTION]
    for heading, text, rows in [*_spec_groups(), *_model_groups(), *_task_groups()]:
        blocks += [heading, text, table(_HEADINGS, rows)]
    return page(blocks)


def _spec_groups() -> Iterator[tuple[str, str, list[Row]]]:
    of_files = [(f"`{key}`", meaning, "", "") for key, meaning in FILE_KEYS.items()]
    yield "## Spec", "These stand at the top level of a spec.", _rows(SpecKeys) + of_files
    yield "### Corpus", "", _rows(CorpusChoice, "corpus.")
    yield (
        "### System",
        "These stand in a system. All but `extends` may also stand at the top level, for all systems.",
        [*_rows(SystemKeys), ("`extends`", SYSTEM_EXTENDS, "", "")],
    )
    yield (
        "### Tune",
        "See [studies](../studies.md).",
        _rows(Tuning, "tune.") + _rows(Range, "tune.space.KEY."),
    )
    yield (
        "### Outside system",
        "These are for [another tool, or a cited figure](../specs.md#other-tools-and-cited-figures).",
        _rows(OutsideKeys) + _rows(Citation, "cited."),
    )


def _model_groups() -> Iterator[tuple[str, str, list[Row]]]:
    yield "## Model", "Every task takes these.", _rows(Settings)
    yield (
        "### Features",
        "`features.kind` is `efg`, `manual`, `kernel`, `basic` or `none`; see [methods](../methods.md). "
        "All but `kernel` take these.",
        _rows(TemplateGenerator, "features.", tasks=TASKS),
    )
    for kind in ("efg", "manual", "kernel"):
        known = ["kind", *TemplateGenerator.model_fields]
        rows = _rows(generator_class(kind), "features.", known, TASKS, {"features": kind})
        yield f"### Features: {kind}", "", rows
    yield (
        "### Learner",
        "Every [learner](../learners.md) takes these.",
        _rows(LearnerSettings, "learner.", tasks=TASKS)
        + _rows(PruningSettings, "learner.pruning.", tasks=TASKS),
    )
    for kind in ("mira", "crf"):
        rows = _rows(learner_class(kind).options, "learner.", (), TASKS, {"learner": {"kind": kind}})
        yield f"### Learner: {kind}", "", rows
    yield (
        "### Lexicons",
        "See [gazetteers](../entities.md#gazetteers-and-clusters).",
        _rows(LexiconSettings, "lexicons.NAME."),
    )
    yield "### Encoder", "See [pretrained vectors](../pretrained.md).", _rows(EncoderSettings, "encoder.")
    yield "### Vectors", "", _rows(VectorSettings, "vectors.")
    yield "### Dense", "", _rows(DenseSettings, "dense.", (), TASKS, {"vectors": "vectors.txt"})


def _task_groups() -> Iterator[tuple[str, str, list[Row]]]:
    def own(task: str, parent: type[Section] = Settings) -> list[Row]:
        return _rows(task_class(task).settings_class, "", parent.model_fields, [task])

    def of_learner(section: type[Section], task: str) -> list[Row]:
        return _rows(section, "learner.", LearnerSettings.model_fields, [task])

    yield "## Tasks", "Each task adds settings of its own. `pos` and `chunk` take these.", own("pos")
    yield (
        "### chunk",
        "`sharing` and `span_bonus` are for the method `viterbi`.",
        own("chunk", TaggingSettings),
    )
    yield (
        "### clause",
        "`chunk` takes these too with `method: filter_rank`, but with other defaults.",
        own("clause") + of_learner(FilterRankSettings, "clause"),
    )
    yield "### lemma", "", own("lemma")
    yield (
        "### parse",
        "",
        own("parse")
        + _rows(PrunerSettings, "pruner.", tasks=["parse"])
        + _rows(LabellerSettings, "labeller."),
    )
    yield "### coref and quote", "", _rows(DocumentSettings, "", Settings.model_fields, ["coref", "quote"])
    of_documents = DocumentSettings.model_fields
    yield (
        "### coref",
        "",
        _rows(CorefSettings, "", of_documents, ["coref"]) + _rows(SieveSettings, "sieves.", tasks=["coref"]),
    )
    yield "### Learner of coref", "", of_learner(TreeLearnerSettings, "coref")
    yield (
        "### quote",
        "",
        _rows(QuoteSettings, "", of_documents, ["quote"]) + of_learner(ScheduleLearnerSettings, "quote"),
    )
    yield "### A task in plain Python", "", _rows(PlainSettings, "", Settings.model_fields)


def _rows(
    section: type[Section],
    prefix: str = "",
    listed_elsewhere: Iterable[str] = (),
    tasks: Iterable[str] = (),
    given: dict[str, Any] | None = None,
) -> list[Row]:
    """With `tasks`, the defaults are those that these tasks resolve from the `given` settings."""
    rows = []
    for key, field in section.model_fields.items():
        if key in listed_elsewhere:
            continue
        if tasks:
            default = _defaults_by_task(prefix + key, tasks, given or {})
        elif field.is_required():
            default = ""
        else:
            default = _shown(field.get_default(call_default_factory=True))
        rows.append((f"`{prefix}{key}`", description_of(section, key), _allowed(field), default))
    return rows


def _allowed(field: FieldInfo) -> str:
    """A setting's choices or bounds, if it has any."""
    if get_origin(field.annotation) is Literal and len(get_args(field.annotation)) > 1:
        return ", ".join(map(_shown, get_args(field.annotation)))
    bounds = [
        f"{sign}&nbsp;{getattr(constraint, name):,}"
        for constraint in field.metadata
        for name, sign in _BOUNDS.items()
        if hasattr(constraint, name)
    ]
    return ", ".join(bounds)


def _defaults_by_task(key: str, tasks: Iterable[str], given: dict[str, Any]) -> str:
    tasks_with: dict[str, list[str]] = {}
    for task in tasks:
        value = _resolved(task, json.dumps(given))
        *sections, name = key.split(".")
        for section in sections:
            value = getattr(value, section, None)
        if value is not None:
            found = getattr(value, name)
            tasks_with.setdefault("on" if isinstance(found, BaseModel) else _shown(found), []).append(task)
    if len(tasks_with) == 1:
        return next(iter(tasks_with))
    return "; ".join(f"{shown or '`null`'} for {', '.join(own)}" for shown, own in tasks_with.items())


@cache
def _resolved(task: str, given: str) -> Settings | None:
    """`None` if the task cannot have these settings, as `clause` cannot have the CRF."""
    try:
        return resolve_settings(task, json.loads(given))
    except SettingsError:
        return None


def _shown(value: Any) -> str:
    if value is None or isinstance(value, BaseModel) or value in ("", [], {}):
        return ""
    if isinstance(value, float):
        return f"`{value:g}`"
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"
