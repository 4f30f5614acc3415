"""Training a spec afresh, and setting its figures against those of its result file."""

from dataclasses import dataclass

from esl_lab.lab.results.contrasts import contrast
from esl_lab.lab.results.recipes import recipe_of
from esl_lab.lab.results.systems import Result, SystemResult, by_system
from esl_lab.lab.runner import SpecRuns
from esl_lab.metrics.significance import Difference, level_margin


@dataclass(frozen=True)
class Reproduction:
    new: SystemResult
    stored: SystemResult | None
    difference: Difference | None
    """New minus stored, where both were scored on the same data."""
    obstacle: str = ""
    """Why there is no difference."""

    @property
    def verdict(self) -> str:
        if self.difference is None:
            return self.obstacle
        if self.difference.points == self.difference.low == self.difference.high == 0:
            return "identical"
        if self.difference.is_significant:
            return "differs"
        return self.difference.verdict_text(level_margin(self.new.metric))


def _hashes_of_predictions(system: SystemResult) -> list[str]:
    return [run.identity.settings for run in system.runs if run.predictions and run.identity]


def reproductions(runs: SpecRuns, result: Result | None) -> list[Reproduction]:
    """A change in the library's behaviour is no obstacle here: its effect is what the user wants to see."""
    stored = {system.key: system for system in result.systems if system.runs} if result else {}
    systems = {(system.name, system.variant): system for system in runs.spec.systems}

    def has_same_settings(new: SystemResult, old: SystemResult) -> bool:
        ours, theirs = new.runs[0].identity, old.runs[0].identity
        if new.predictions or old.predictions:
            return _hashes_of_predictions(new) == _hashes_of_predictions(old)
        if ours and theirs:
            return ours.settings == theirs.settings and {run.seed for run in old.runs} == set(
                systems[new.key].options.seeds
            )
        return old.recipe == recipe_of(runs.spec, systems[new.key])

    def one(new: SystemResult) -> Reproduction:
        if (old := stored.get(new.key)) is None:
            return Reproduction(new, None, None, "no stored figure")
        if {run.data_hash for run in new.runs} != {run.data_hash for run in old.runs}:
            return Reproduction(new, old, None, "other data")
        if not has_same_settings(new, old):
            return Reproduction(new, old, None, "the spec has changed")
        return Reproduction(new, old, contrast(new, old), "some runs failed")

    return [one(system) for system in by_system(runs.records)]
