"""A JSON Schema for specs, with which editors complete keys and show what they mean.

It offers the keys of all tasks, generators and learners together, and requires none, because a file may leave
any of them to the spec that it extends. Loading the spec is the strict check.
"""

from collections.abc import Iterable
from inspect import isclass
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BeforeValidator, TypeAdapter

from esl_lab import plugins
from esl_lab.corpus.catalogue import CORPORA
from esl_lab.features.generators import generator_kinds
from esl_lab.features.generators.base import FeatureGenerator
from esl_lab.lab.specs.descriptions import (
    FILE_KEYS,
    SYSTEM_EXTENDS,
    description_of,
    generator_sections,
    learner_kinds,
    learner_sections,
    task_sections,
)
from esl_lab.lab.specs.outside import OutsideKeys
from esl_lab.lab.specs.sections import CorpusChoice, SpecKeys, SystemKeys
from esl_lab.learners.settings import LearnerSettings
from esl_lab.pretrained.settings import EncoderSettings, VectorSettings
from esl_lab.tasks import TASKS
from esl_lab.validation import Section

Schema = dict[str, Any]


def spec_schema() -> Schema:
    """The schema of a spec file, with the settings of any plugins."""
    shared: list[type[Section]] = [SystemKeys, *task_sections()]
    system = _mapping([*shared, OutsideKeys])
    system["properties"]["extends"] = {"type": "string", "description": SYSTEM_EXTENDS}

    corpus = _mapping([CorpusChoice])
    corpus["properties"]["with"] = {
        "$ref": "#",
        "description": "Keys of the top level, for this corpus alone.",
    }
    one_corpus = _any_of([{"enum": list(CORPORA)}, corpus])

    spec = _mapping([SpecKeys, *shared])
    keys = spec["properties"]
    keys["extends"] = {"type": "string", "description": FILE_KEYS["extends"]}
    keys["tuned"] = {"type": "boolean", "description": FILE_KEYS["tuned"]}
    keys["task"]["enum"] = [*TASKS, *plugins.TASKS]
    keys["systems"]["additionalProperties"] = _any_of([system, {"type": "null"}])
    keys["corpus"] = {
        "anyOf": [one_corpus, {"type": "array", "items": one_corpus}],
        "description": description_of(SpecKeys, "corpus"),
    }

    features, learner = _mapping(generator_sections()), _mapping(learner_sections())
    features["properties"]["kind"] = {"enum": generator_kinds(), "description": "The feature generator."}
    learner["properties"]["kind"]["enum"] = learner_kinds()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "ESL Lab spec",
        **spec,
        "definitions": {"features": _any_of([{"enum": generator_kinds()}, features]), "learner": learner},
    }


def _mapping(sections: Iterable[type[Section]]) -> Schema:
    """A mapping that takes the keys of any of these classes. The first to have a key describes it."""
    choices: dict[str, list[Schema]] = {}
    descriptions: dict[str, str] = {}
    for section in sections:
        for key, field in section.model_fields.items():
            choices.setdefault(key, []).append(_value(field.rebuild_annotation()))
            descriptions.setdefault(key, description_of(section, key))
    properties = {key: _any_of(choices[key]) | {"description": descriptions[key]} for key in choices}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _value(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        schema = _value(arguments[0])
        # Such a validator takes a short form, as `-2..2` for a list. `features` spells out its own.
        has_short_form = any(isinstance(extra, BeforeValidator) for extra in arguments[1:])
        if has_short_form and "allOf" not in schema:
            return _any_of([schema, {"type": ["string", "number"]}])
        return schema
    if origin in (Union, UnionType):
        return _any_of([_value(argument) for argument in arguments])
    if origin is list:
        return {"type": "array", "items": _value(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _value(arguments[1])}
    if isclass(annotation) and issubclass(annotation, Section):
        return _section(annotation)
    return TypeAdapter(annotation).json_schema()


def _section(section: type[Section]) -> Schema:
    # Draft 7 ignores a description that stands beside `$ref`, but not one beside `allOf`.
    if issubclass(section, FeatureGenerator):
        return {"allOf": [{"$ref": "#/definitions/features"}]}
    if issubclass(section, LearnerSettings):
        return {"allOf": [{"$ref": "#/definitions/learner"}]}
    if section in (EncoderSettings, VectorSettings):
        return _any_of([{"type": "string"}, _mapping([section])])
    return _mapping([section])


def _any_of(schemas: list[Schema]) -> Schema:
    distinct = [schema for place, schema in enumerate(schemas) if schema not in schemas[:place]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}
