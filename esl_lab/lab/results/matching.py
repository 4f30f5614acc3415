"""Whether a comparison of two systems is a comparison of their feature generators, and of nothing else."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from esl_lab.errors import EslError
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.keys import flatten
from esl_lab.lab.specs.systems import label_of
from esl_lab.model.settings import resolve_settings, stored_settings

# Besides the generator and the kind of learner, these decide which defaults a model gets.
_CHOICES_OF_DEFAULTS = ("method", "preset", "encoder", "vectors")
# These change nothing that is being compared. `allow` only lifts checks on the data.
_IGNORED = ("features", "seed", "allow")


def are_matched(system: SystemResult, other: SystemResult) -> bool:
    """Whether two systems differ in nothing but the generator, its own defaults and what was tuned.

    Parameters
    ----------
    system
        One of the `systems` of a result file.
    other
        Another.

    Examples
    --------
    >>> are_matched(*read_result(result_file).systems)
    True
    """
    return not unmatched_settings(system, other)


def unmatched_settings(system: SystemResult, other: SystemResult) -> dict[str, tuple[Any, Any]]:
    """The settings that keep two systems from being matched, by dotted key, with the value that each has.

    Everything under `features` may differ. So may a setting that each side either tuned or left at its own
    generator's default. For example, EFG with `dropout: 0` against the default kernel gives
    `{"learner.dropout": (0.0, 0.15)}`. A setting that one side lacks is given as `None`.

    Nothing is known of how another tool or a cited system was trained, so such a system is matched with no
    other, and the one key is `predictions` or `cited`. `are_paired` says whether two had the same corpus.

    Parameters
    ----------
    system
        One of the `systems` of a result file.
    other
        Another.

    Examples
    --------
    >>> unmatched_settings(*read_result(result_file).systems)
    {}
    """
    if system.cited or other.cited:
        return {"cited": (system.cited is not None, other.cited is not None)}
    if system.predictions or other.predictions:
        return {"predictions": (system.predictions or None, other.predictions or None)}
    for side in (system, other):
        if not side.runs:
            raise EslError(f"{label_of(*side.key)} has no runs, so its settings are not known")

    run = system.runs[0]
    # Folds may differ in their size and their columns, so like is set against like.
    other_run = next((found for found in other.runs if found.fold == run.fold), other.runs[0])
    ours, theirs = _settings_of(run), _settings_of(other_run)
    # Both get the first one's other choices, so that the generator alone sets their defaults apart.
    our_defaults, their_defaults = _defaults_for(system.kind, run), _defaults_for(other.kind, run)
    unmatched = {}
    for key in sorted(ours.keys() | theirs.keys()):
        our_value, their_value = ours.get(key), theirs.get(key)
        if our_value == their_value or _lies_under(key, _IGNORED):
            continue
        is_ours_free = _lies_under(key, system.tuned) or our_value == our_defaults.get(key)
        is_theirs_free = _lies_under(key, other.tuned) or their_value == their_defaults.get(key)
        if not (is_ours_free and is_theirs_free):
            unmatched[key] = (our_value, their_value)
    # A refit also changes the number of sentences, and has been named already.
    if run.n_train != other_run.n_train and "learner.refit" not in unmatched:
        unmatched["train_sentences"] = (run.n_train, other_run.n_train)
    return unmatched


def _lies_under(key: str, sections: Sequence[str]) -> bool:
    return any(key == section or key.startswith(f"{section}.") for section in sections)


def _settings_of(run: RunRecord) -> dict[str, Any]:
    """By dotted key, with the settings that a later release added, so that an older run can be compared."""
    settings = run.settings
    # Without its plugin, a run's settings are compared as they were stored.
    with suppress(EslError):
        settings = stored_settings(run.task, settings)
    return flatten({"task": run.task, **settings})


def _defaults_for(generator: str, run: RunRecord) -> Mapping[str, Any]:
    """The defaults, by dotted key, of a model like this run's that has the given kind of generator."""
    given = {key: run.settings[key] for key in _CHOICES_OF_DEFAULTS if run.settings.get(key) is not None}
    if learner := run.settings.get("learner", {}).get("kind"):
        given["learner"] = {"kind": learner}
    try:
        return flatten(resolve_settings(run.task, given | {"features": generator}).model_dump(mode="json"))
    except EslError:
        # A plugin is gone, so no difference can be put down to its defaults.
        return {}
