"""Choosing a task's preset from the training corpus."""

from collections.abc import Mapping
from typing import Any

from esl_lab.advice import option
from esl_lab.corpus.table import Corpus
from esl_lab.errors import EslError
from esl_lab.model.columns import ColumnChoice, choose_columns
from esl_lab.model.settings import resolve_settings
from esl_lab.tasks import task_class


def suitable_preset(task: str, choice: ColumnChoice) -> str | None:
    """The preset that the corpus's answers call for, if they call for any."""
    chosen = task_class(task, getattr(choice.settings, "method", None))
    return chosen(choice.settings).preset_for(choice.corpus) if chosen.presets else None


def names_a_preset(task: str, given: Mapping[str, Any]) -> bool:
    """Whether the settings, or a template file that they name, say which preset to use."""
    return "preset" in resolve_settings(task, given).model_fields_set


def with_preset(task: str, given: Mapping[str, Any], train: Corpus) -> Mapping[str, Any]:
    """The settings with the preset that suits a file of words and answers, unless they name their own."""
    chosen = task_class(task, given.get("method"))
    if not chosen.presets or train.n_tokens == 0 or names_a_preset(task, given):
        return given
    try:
        choice = choose_columns(train, resolve_settings(task, given), chosen.column_defaults)
        preset = suitable_preset(task, choice)
    except EslError:
        # Training reports what is wrong with the corpus.
        return given
    reads_only_words = len(choice.settings.given_inputs) == 1
    return {**given, "preset": preset} if preset and reads_only_words else given


def preset_advice(task: str, given: Mapping[str, Any], choice: ColumnChoice) -> list[str]:
    """A sentence that names the preset for this corpus, if the settings could have it but say nothing."""
    preset = suitable_preset(task, choice)
    if preset is None or names_a_preset(task, given):
        return []
    return [
        f"{choice.corpus.name} seems to hold {preset}. For features and defaults that suit them, use "
        f"{option('preset', preset)}."
    ]
