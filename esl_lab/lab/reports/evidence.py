"""What two rows allow us to say: how far apart they are, and whether they can be compared at all."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from esl_lab.lab.reports.rows import OTHER_SPLIT, STAND_IN, Row
from esl_lab.lab.results.contrasts import are_paired
from esl_lab.lab.results.matching import unmatched_settings
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.specs.keys import flatten
from esl_lab.lab.specs.systems import as_text
from esl_lab.metrics.significance import Difference, difference_from_figure, differences

NOT_MATCHED = "not matched"
_OTHER_DATA = {STAND_IN: "The corpus is a stand-in.", OTHER_SPLIT: "The corpus is split otherwise."}


def error_reduction(score: float, baseline: float) -> float | None:
    """The share of the baseline's error that is gone, in percent."""
    return 100 * (score - baseline) / (100 - baseline) if baseline < 100 else None


def unmatched_in(system: SystemResult, other: SystemResult, varies: Sequence[str] = ()) -> list[str]:
    """What keeps two systems from being a fair pair. `varies` has patterns for what is being compared."""
    found = list(unmatched_settings(system, other))
    if system.trials != other.trials:
        found.append("trials")
    return [key for key in found if not any(fnmatchcase(key, pattern) for pattern in varies)]


def mismatch_of(row: Row, other: Row, varies: Sequence[str]) -> list[str]:
    """Only systems that we trained have settings, so no other pair is called matched or unmatched."""
    return unmatched_in(row.trained, other.trained, varies) if row.trained and other.trained else []


def mismatch_text(keys: Sequence[str]) -> str:
    return f"Not matched, as these settings differ too: {', '.join(keys)}." if keys else ""


def departures(row: Row) -> list[str]:
    """The settings in which a build is not the published system, each with the value that it has."""
    found = []
    for system in row.parts:
        # Whole sections are there too, so that `pruner: null` is not taken to match a pruner's settings.
        ours = system.runs[0].settings | flatten(system.runs[0].settings)
        published = flatten(row.entry.settings if row.entry else {})
        unlike = [key for key, value in published.items() if ours.get(key) != value]
        # Another kind of generator lacks the published one's settings, which need not be said as well.
        for key in [key for key in unlike if key in ours] or unlike:
            found.append(f"{key} is {_in_words(ours.get(key))}, not {_in_words(published[key])}")
    return list(dict.fromkeys(found))


def _in_words(value: object) -> str:
    if value is None:
        return "none"
    if isinstance(value, dict):
        return "set"
    return f"{value:g}" if isinstance(value, float) else as_text(value)


def data_obstacles(row: Row) -> list[str]:
    """Why a measured score cannot be set against anyone's published figure, in sentences."""
    reasons = [row.entry.not_comparable] if row.entry and row.entry.not_comparable else []
    if row.data in _OTHER_DATA:
        reasons.append(_OTHER_DATA[row.data])
    if row.is_on_development_data:
        reasons.append("It is scored on development data.")
    if row.pretrained:
        reasons.append(f"It uses the pretrained {row.pretrained}.")
    return reasons


def gap_to_figure(row: Row, figure: float) -> Difference | None:
    """A mean over corpora has no one test set to resample, and so no interval."""
    system = row.measured
    # A system can be paired with itself if it has every fold, and its metric is at hand.
    if system is None or not are_paired(system, system):
        return None
    return difference_from_figure(system.metric, system.counts, figure)


def score_to_beat(row: Row, other: Row) -> float | None:
    """The other's measured score, or else its cited one if that is for the same data."""
    if other.parts:
        return other.score if row.is_on_development_data == other.is_on_development_data else None
    is_cited = other.citation or (other.entry and other.entry.cited)
    return other.figure.score if is_cited and other.figure and not data_obstacles(row) else None


def paired_gap(row: Row, other: Row, minus: float = 0.0) -> Difference | None:
    """The row's lead over another that was measured on the same data, less some points."""
    ours, theirs = row.measured, other.measured
    if not (ours and theirs and are_paired(ours, theirs)):
        return None
    return differences(ours.metric, [ours.counts], theirs.counts, minus=minus)[0]
