"""The `without` setting, which leaves basic features out."""

import re
from collections.abc import Sequence

from esl_lab.errors import SettingsError, suggestion
from esl_lab.features.rows import Family


def is_left_out(name: str, without: Sequence[str]) -> bool:
    """Whether a pattern names the basic feature, with or without its offset; `*` stands for anything."""
    patterns = (re.escape(pattern).replace(r"\*", ".*") + r"(\[-?\d+\])?" for pattern in without)
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def usable_features(family: Family, without: Sequence[str]) -> list[str]:
    """The names of the family's basic features that are not left out."""
    usable = [name for name in family.symbolic_names if not is_left_out(name, without)]
    if not usable:
        raise SettingsError("without", f"no basic feature is left for {family.name}")
    return usable


def check_without(without: Sequence[str], names: Sequence[str]) -> None:
    """Refuse a pattern that names none of these basic features, as it would seem to change nothing."""
    for pattern in without:
        if not any(is_left_out(name, [pattern]) for name in names):
            hint = suggestion(pattern, names)
            raise SettingsError("without", f"no basic feature is called {pattern!r}. {hint}")
