"""Settings as they count for a run's identity: resolved, with each file's meaning in place of its path."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from esl_lab.errors import EslError
from esl_lab.features.templates import WrittenTemplate, parse_templates
from esl_lab.files import read_text
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.pretrained import pretrained_meaning, with_pins
from esl_lab.model import resolve_settings
from esl_lab.pretrained.checksums import checksum_of
from esl_lab.pretrained.keys import kind_of, paths_in
from esl_lab.tasks.gazetteers.reading import LexiconSettings, read_gazetteer

LATER_SETTINGS: dict[str, Any] = {
    "learner.kind": "perceptron",
    "labeller.learner.kind": "perceptron",
    "allow": [],
    "span_bonus": 0,
    "preset": "phrases",
    "encoder": None,
    "vectors": None,
    "dense": None,
    "pruner.least_probability": 0,
    "triple_beam": None,
    "learner.pruning": None,
    "labeller.learner.pruning": None,
}
"""The settings that version 0.1.0 lacked, by dotted key, each with the value that behaves as 0.1.0 did.

At that value a setting is left out of the identity, so that adding it reruns nothing.
"""

# CRF++'s templates count columns. Any names will do for them here, as the real ones are hashed elsewhere.
_COLUMN_NUMBERS = [str(number) for number in range(1000)]
_FILES_AS_LINES = ("templates", "language_file")


def self_contained(task: str, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Resolved settings that hold their template and language files as lines, and each lexicon's text.

    The files are read once, here, so that a run is trained on the very contents that it is known by. A file
    that cannot be read stays a path, and fails its own run and no other. Encoders and files of vectors are
    too large to hold, and are pinned to their contents.
    """
    settings = with_pins(resolve_settings(task, given).model_dump(mode="json"))
    lexicon_texts = {}
    for section in _sections_of(settings):
        with suppress(EslError):
            for key in _FILES_AS_LINES:
                if isinstance(section.get(key), str):
                    section[key] = read_text(section[key]).split("\n")
            if isinstance(section.get("file"), str):
                lexicon_texts[section["file"]] = read_text(section["file"])
    return settings, lexicon_texts


def lacks_a_file(settings: Mapping[str, Any]) -> bool:
    """Whether the settings name a template, language or lexicon file that is not on this machine."""
    return any(not Path(path).exists() for _, path in _named_files(settings))


def file_digests(settings: Mapping[str, Any]) -> list[str]:
    """A hash of what each file that these settings name says. The keys may be dotted."""
    digests = []
    for key, path in _named_files(settings):
        with suppress(EslError):
            text = read_text(path)
            if key == "templates":
                digests.append(digest_of(_parsed_templates(text.split("\n"))))
            elif key == "language_file":
                digests.append(digest_of(_parsed_language(text.split("\n"))))
            else:
                digests.append(_lexicon_digest(text))
    for pretrained in paths_in(settings):
        with suppress(EslError):
            digests.append(checksum_of(pretrained))
    return [digest[:16] for digest in digests]


def _named_files(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The last step of the key, and the path, of each setting that names a file."""
    for section in _sections_of(dict(settings)):
        for key, value in section.items():
            last = key.rpartition(".")[2]
            if last in (*_FILES_AS_LINES, "file") and isinstance(value, str) and not kind_of(key):
                yield last, value


def models_in(task: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The task and resolved settings of a model, and then of each model that predicts one of its inputs."""
    yield task, settings
    for column, link in settings["predicted"].items():
        link_task = link.get("task", column)
        given = {key: value for key, value in link.items() if key != "task"} | {"target": column}
        yield from models_in(link_task, resolve_settings(link_task, given).model_dump(mode="json"))


def without_later_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    kept = deepcopy(dict(settings))
    for key, neutral in LATER_SETTINGS.items():
        *parents, last = key.split(".")
        section = kept
        for parent in parents:
            section = section.get(parent) or {}
        if last in section and section[last] == neutral:
            del section[last]
    return kept


def meaning_of(task: str, settings: Mapping[str, Any], lexicon_texts: Mapping[str, str]) -> list[Any]:
    """What `self_contained` settings say, without their seed, and without their files' paths or comments."""
    meanings = []
    for own_task, own in models_in(task, settings):
        meaning = without_later_settings(own) | pretrained_meaning(own)
        # Each linked model follows with its own settings resolved.
        meaning["predicted"] = list(own["predicted"])
        for section in _sections_of(meaning):
            if isinstance(section.get("templates"), list):
                section["templates"] = _parsed_templates(section["templates"])
            if isinstance(section.get("language_file"), list):
                section["language_file"] = _parsed_language(section["language_file"])
            if isinstance(section.get("file"), str):
                text = lexicon_texts.get(section["file"], "")
                section["file"] = _lexicon_digest(text, section.get("format"))
        meanings.append((own_task, _in_order(meaning)))
    del meanings[0][1]["seed"]
    return meanings


def _sections_of(settings: dict[str, Any], parent: str = "") -> Iterator[dict[str, Any]]:
    """Every section but `vectors`, whose `file` is no lexicon."""
    yield settings
    for key, value in list(settings.items()):
        if isinstance(value, dict) and kind_of(f"{parent}.{key}") != "vectors":
            yield from _sections_of(value, key)


def _in_order(section: Mapping[str, Any]) -> dict[str, Any]:
    """Sorted by key, so that moving a field in its class changes nothing. Users' lists keep their order."""
    ordered = {}
    for key in sorted(section):
        is_section = isinstance(section[key], Mapping) and key not in (
            "basic_features",
            "lexicons",
            "markers",
        )
        ordered[key] = _in_order(section[key]) if is_section else section[key]
    return ordered


def _parsed_templates(lines: list[str]) -> Any:
    try:
        templates = parse_templates("\n".join(lines), "", _COLUMN_NUMBERS)
    except EslError:
        return lines
    return list(map(template_meaning, templates))


def template_meaning(template: WrittenTemplate) -> tuple[Any, ...]:
    """All that a template says, without its place. As with later settings, a neutral scale is left out."""
    if template.scale == 1:
        return template.family, template.features
    return template.family, template.features, template.scale


def _parsed_language(lines: list[str]) -> Any:
    try:
        return repr(tomllib.loads("\n".join(lines)))
    except tomllib.TOMLDecodeError:
        return lines


@lru_cache(maxsize=16)
def _lexicon_digest(text: str, layout: Any = None) -> str:
    """How case is matched is a setting, and so is left out here."""
    try:
        gazetteer = read_gazetteer(text, LexiconSettings(file="", format=layout, ignore_case=False))
    except EslError:
        return digest_of(text)
    return digest_of(sorted(gazetteer.entries.items()), gazetteer.has_phrases)
