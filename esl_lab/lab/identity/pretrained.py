"""The encoders and files of vectors that settings name, and what they count as in a run's identity."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from esl_lab.corpus.catalogue.sources import is_offline
from esl_lab.errors import EslError, SettingsError
from esl_lab.pretrained.checkpoints import is_exact
from esl_lab.pretrained.checksums import checksum_of
from esl_lab.pretrained.encoder import pinned
from esl_lab.pretrained.settings import EncoderSettings, VectorSettings
from esl_lab.validation import validate

Pretrained = EncoderSettings | VectorSettings

_CLASSES: dict[str, type[Pretrained]] = {"encoder": EncoderSettings, "vectors": VectorSettings}


def _places(settings: Any, prefix: str = "") -> Iterator[tuple[dict[str, Any], str, Pretrained]]:
    """Each encoder and file of vectors of a model and its linked models, with the section and key of it."""
    for key, settings_class in _CLASSES.items():
        if settings.get(key) is not None:
            try:
                found = validate(settings_class, settings[key])
            except SettingsError as error:
                raise SettingsError(f"{prefix}{key}.{error.key}".rstrip("."), error.problem) from None
            yield settings, key, found
    for column, link in (settings.get("predicted") or {}).items():
        yield from _places(link, f"{prefix}predicted.{column}.")


def pretrained_in(settings: Mapping[str, Any]) -> list[Pretrained]:
    """The encoders and files of vectors of a model and of its linked models."""
    return [found for _, _, found in _places(settings)]


def short_name(found: Pretrained) -> str:
    """A name on the Hub, or that of a folder or file without its place."""
    name = found.name if isinstance(found, EncoderSettings) else found.file
    is_path = isinstance(found, VectorSettings) or Path(name).is_absolute()
    return Path(name).name if is_path else name


def pretrained_names(settings: Mapping[str, Any]) -> str:
    """What a table says of a run's encoders and vectors. It is empty if there are none."""
    return ", ".join(dict.fromkeys(map(short_name, pretrained_in(settings))))


def with_short_names(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Pinned settings without the places of their folders and files, which their checksums stand for."""
    short = deepcopy(dict(settings))
    for section, key, found in _places(short):
        section[key] = found.model_dump() | {"name" if key == "encoder" else "file": short_name(found)}
    return short


def with_pins(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with each encoder's exact revision, layers and precision, and each file's checksum.

    What cannot be found out on this machine is left as it is written, and fails its own run and no other.
    """
    pins = deepcopy(dict(settings))
    for section, key, found in _places(pins):
        with suppress(EslError):
            section[key] = _pinned(found).model_dump()
    return pins


def _pinned(found: Pretrained) -> Pretrained:
    if isinstance(found, EncoderSettings):
        return pinned(found, fetch=not is_offline())
    return found.model_copy(update={"checksum": found.checksum or checksum_of(Path(found.file).expanduser())})


def can_be_pinned(settings: Mapping[str, Any]) -> bool:
    """It is false without a file of vectors, or without the encoder or PyTorch where a setting is open."""
    try:
        for found in pretrained_in(settings):
            _pinned(found)
    except EslError:
        return False
    return True


def with_pins_of(settings: Mapping[str, Any], earlier: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with what this machine cannot find out taken from an earlier run's pinned settings.

    A report can then tell that a spec was edited, although it has neither the encoder nor PyTorch.
    """
    completed = with_pins(settings)
    for (section, key, found), before in zip(_places(completed), pretrained_in(earlier), strict=False):
        if type(found) is type(before) and short_name(found) == short_name(before):
            written = found.model_dump(exclude_defaults=True)
            if isinstance(found, EncoderSettings) and not is_exact(found.revision):
                # A branch or tag stands for the commit that the run recorded.
                written.pop("revision", None)
            section[key] = before.model_dump(exclude={"max_words"}) | written
    return completed


def pretrained_meaning(settings: Mapping[str, Any]) -> dict[str, Any]:
    """One model's own `encoder` and `vectors`, known by their contents and not by their names."""
    meaning = {}
    if encoder := settings.get("encoder"):
        meaning["encoder"] = encoder | {"name": None if is_exact(encoder["revision"]) else encoder["name"]}
    if vectors := settings.get("vectors"):
        meaning["vectors"] = vectors | {"file": None}
    return meaning
