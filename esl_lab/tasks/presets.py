"""A task's defaults for one kind of data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    """What the setting `preset` puts in the place of a task's `defaults` and `defaults_for_learner`."""

    defaults: Mapping[str, Mapping[str, Any]]
    defaults_for_learner: Mapping[str, Mapping[str, Any]]
