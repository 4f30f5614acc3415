"""The `basic_features` setting of the tasks that read a window of tokens."""

from collections.abc import Mapping, Sequence
from typing import Any

from esl_lab.errors import EslError, SettingsError
from esl_lab.tasks.lexicon import split_attribute
from esl_lab.tasks.windows import Window, window_of


def checked_window(basic_features: Mapping[str, Any], columns: Sequence[str]) -> Window:
    """The window, once each of its attributes is known to be one of these columns'."""
    for attribute in basic_features:
        try:
            split_attribute(attribute, columns)
        except EslError as error:
            raise SettingsError(f"basic_features.{attribute}", str(error)) from None
    return window_of(basic_features)
