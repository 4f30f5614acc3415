"""Telling apart runs that bear one name but had other settings, data or code, so that none are averaged."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.keys import flatten
from esl_lab.lab.specs.systems import as_text, variant_of

_LONGEST_VALUE = 24


class _Numbering:
    """Numbers the versions of something from 1, in the order in which runs used them."""

    def __init__(self) -> None:
        self._versions: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)

    def number(self, subject: Hashable, version: Hashable) -> int:
        known = self._versions[subject]
        return known.setdefault(version, len(known) + 1)


def _circumstances(record: RunRecord, numbering: _Numbering) -> dict[str, Any]:
    """What a run had besides its settings, most telling first. Folds have data of their own to number."""
    identity, name = record.identity, (record.system, record.variant, record.fold)
    if identity is None:
        return {
            "data": numbering.number(("data", record.fold), record.data_hash),
            "code": record.code_hash[:6],
        }
    return {
        "data": numbering.number(("data", record.fold), (identity.train, identity.dev)),
        "test": numbering.number(("test", record.fold), identity.test) if identity.test else "unopened",
        "files": numbering.number(("files", *name[:2]), identity.settings),
        "code": record.code_hash[:6],
        "sample": numbering.number(("sample", *name), identity.inputs),
        "plugins": numbering.number(("plugins", *name), tuple(identity.plugins.items())),
    }


def told_apart(records: Sequence[RunRecord]) -> list[RunRecord]:
    """The records, with what sets them apart added to the variant wherever one name covers unlike runs."""
    numbering = _Numbering()
    circumstances = [_circumstances(record, numbering) for record in records]
    namesakes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, record in enumerate(records):
        namesakes[record.system, record.variant].append(place)

    renamed = list(records)
    for places in namesakes.values():
        # The columns may be settled otherwise on each fold, and `sample` covers them.
        settings = [
            flatten(records[place].settings | {"seed": None, "columns": None, "inputs": None})
            for place in places
        ]
        points = _telling_values(settings, [circumstances[place] for place in places])
        for place, point in zip(places, points, strict=True):
            if point:
                renamed[place] = replace(records[place], variant=variant_of(records[place].variant, point))
    return renamed


def _telling_values(
    settings: list[dict[str, Any]], circumstances: list[dict[str, Any]]
) -> list[dict[str, str]]:
    """For each run, its values of the keys that tell it from another run which the earlier keys do not."""
    traits = [own | others for own, others in zip(settings, circumstances, strict=True)]
    keys = dict.fromkeys(key for own in (*settings, *circumstances) for key in own)
    points: list[dict[str, str]] = [{} for _ in traits]
    for key in keys:
        texts = [as_text(own.get(key)) for own in traits]
        known = [tuple(point.items()) for point in points]
        if len(set(zip(known, texts, strict=True))) == len(set(known)):
            continue
        if max(map(len, texts)) > _LONGEST_VALUE:
            numbering = _Numbering()
            texts = [f"#{numbering.number(key, text)}" for text in texts]
        for point, text in zip(points, texts, strict=True):
            point[key] = text
    return points
