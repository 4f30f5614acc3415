"""Telling apart runs that bear one name but had other settings, data or code, so that none are averaged."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from esl_lab.lab.identity.settings import without_later_settings
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.runs.version1 import is_same_but_for_seed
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


def told_apart(records: Sequence[RunRecord]) -> list[RunRecord]:
    """The records, with what sets them apart added to the variant wherever one name covers unlike runs.

    If `efg` ran before and after `--set learner.epochs=1`, its variants become `epochs=10` and `epochs=1`.
    What has no short value, such as a version of the data, is numbered: `data=1` and `data=2`.
    """
    numbering = _Numbering()
    identified = _with_borrowed_identities(records)
    traits = [
        (settings, _circumstances(record, numbering))
        for record, settings in zip(identified, _telling_settings(identified), strict=True)
    ]
    namesakes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, record in enumerate(records):
        namesakes[record.system, record.variant].append(place)

    renamed = list(records)
    for places in namesakes.values():
        points = _telling_values(
            [traits[place][0] for place in places], [traits[place][1] for place in places]
        )
        for place, point in zip(places, points, strict=True):
            if point:
                renamed[place] = replace(records[place], variant=variant_of(records[place].variant, point))
    return renamed


def _with_borrowed_identities(records: Sequence[RunRecord]) -> list[RunRecord]:
    """A run of format version 1 has no identity, so it stands as a later run that only adds a seed to it."""
    later = [record for record in records if record.identity]
    return [
        record
        if record.identity
        else next((new for new in later if is_same_but_for_seed(record, new)), record)
        for record in records
    ]


def _telling_settings(records: Sequence[RunRecord]) -> list[dict[str, Any]]:
    """Each run's task and settings by dotted key, without what differs between like runs."""
    by_meaning: dict[str, dict[str, Any]] = {}
    telling = []
    for record in records:
        settings = flatten({"task": record.task} | without_later_settings(record.settings) | {"seed": None})
        if record.identity:
            # Like runs may spell their settings otherwise: a lexicon moves, a template file gains a comment,
            # or a fold settles on other columns, which its circumstances cover.
            settings = by_meaning.setdefault(record.identity.settings, settings)
        telling.append(settings)
    return telling


def _circumstances(record: RunRecord, numbering: _Numbering) -> dict[str, Any]:
    """What a run had besides its settings, most telling first. One corpus's folds get the same numbers."""
    identity, code = record.identity, record.code_hash[:6]
    if identity is None:
        return {"data": numbering.number(("data", record.fold), record.data_hash), "code": code}
    if record.partition:
        data = numbering.number("partition", record.partition)
    else:
        data = numbering.number(("data", record.fold), (identity.train, identity.dev))
    test: int | str = "unopened"
    if identity.test:
        # A fold's test set follows from its corpus. Tuning may cut it down, and the later run then counts.
        test = numbering.number("test", identity.test) if record.fold is None else "opened"
    name = (record.system, record.variant)
    alike = (*name, record.fold, identity.settings, data)
    return {
        "data": data,
        "test": test,
        "files": numbering.number(("files", *name), identity.settings),
        "code": code,
        "sample": numbering.number(("sample", *alike), identity.inputs),
        "plugins": numbering.number(("plugins", *alike, identity.test), tuple(identity.plugins.items())),
    }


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
