"""Laying tuned settings over a spec, without overriding what its author has changed since."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from esl_lab.lab.specs.keys import ABSENT, flatten, remove, value_at
from esl_lab.lab.specs.layers import Layer
from esl_lab.lab.specs.sections import StudyRecord
from esl_lab.lab.specs.systems import System, as_text
from esl_lab.validation import validate

TUNED_HEADER = "# Written by `esl tune`: the settings that scored best on development data."


def _entries(layer: Layer) -> dict[str, dict[str, Any]]:
    systems = layer.values.get("systems")
    if not isinstance(systems, Mapping):
        return {}
    return {key: entry for key, entry in systems.items() if isinstance(entry, dict)}


def is_tuned_layer(layer: Layer) -> bool:
    return (
        layer.is_attached or TUNED_HEADER in layer.text or any("study" in e for e in _entries(layer).values())
    )


def as_studied(layers: Sequence[Layer], position: int) -> list[Layer]:
    """The spec as its author has written it: without the tuned systems of the layer at `position`.

    Those of later layers go too, as do any that `tuned: true` brought in, since a study starts without them.
    """
    kept = []
    for number, layer in enumerate(layers):
        if layer.is_attached or (number >= position and is_tuned_layer(layer)):
            # The corpus and anything else that it gives to all systems still hold.
            layer = replace(
                layer, values={key: value for key, value in layer.values.items() if key != "systems"}
            )
        kept.append(layer)
    return kept


def without_overruled(layer: Layer, written: Sequence[System]) -> tuple[Layer, list[str]]:
    """A tuned layer less the values that the `written` systems have changed since, and any notices."""
    layer, notices = replace(layer, values=deepcopy(layer.values)), []
    by_key = {system.key: system for system in written}
    for key, entry in _entries(layer).items():
        if "study" not in entry:
            if key in by_key:
                notices += _unchecked_overrides(layer, by_key[key], entry)
            continue
        if key not in by_key:
            notices.append(f"{layer.name} has settings for {key}, which the spec no longer has.")
            del layer.values["systems"][key]
            continue
        notices += _take_out_overruled(entry, by_key[key])
    if layer.values.get("systems") == {}:
        del layer.values["systems"]
    return layer, notices


def _take_out_overruled(entry: dict[str, Any], written: System) -> list[str]:
    """Remove the tuned values that no longer hold from a system's entry, and say which. Hand edits stay."""
    study = validate(StudyRecord, entry["study"])
    as_tuned = [setting for setting, chosen in study.chose.items() if value_at(entry, setting) == chosen]
    if study.kind not in ("", written.kind):
        for setting in (*as_tuned, "trials", "study"):
            remove(entry, setting)
        return [
            f"{written.key} was tuned as {study.kind} and is now {written.kind}, so no tuned value is used."
        ]
    notices = []
    for setting in as_tuned:
        is_changed = value_at(written.settings, setting) != study.replacing.get(setting, ABSENT)
        if is_changed or not written.has(setting):
            remove(entry, setting)
            notices.append(
                f"{written.key}: the spec has changed {setting} since tuning, so the tuned value is not used."
            )
    return notices


def _unchecked_overrides(layer: Layer, system: System, entry: Mapping[str, Any]) -> list[str]:
    """Version 0.1.0 did not note what the spec said, so there is no telling whether it has changed."""
    if "trials" not in entry:
        return []
    return [
        f"{system.key}: {setting} is {as_text(tuned)} from {layer.name}, and not the spec's {as_text(own)}. "
        "If you have changed it since tuning, run esl tune again."
        for setting, tuned in flatten(entry).items()
        if (own := value_at(system.settings, setting)) not in (ABSENT, tuned)
    ]
