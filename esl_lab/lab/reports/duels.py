"""EFG set against manual templates and kernels on test data, with verdicts that allow for their number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from esl_lab.lab.results.contrasts import are_paired
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.metrics.significance import CONFIDENCE, Difference, differences

BASELINES = {"manual": "manual templates", "kernel": "the kernel"}
AHEAD, LEVEL, BEHIND = VERDICTS = ("ahead", "level", "behind")
# Holm's thresholds lie near the least p that the usual number of draws can give.
SMALL_P, MORE_RESAMPLES = 0.01, 10_000


@dataclass(frozen=True)
class Duel:
    result: Result
    efg: SystemResult
    baseline: SystemResult
    difference: Difference
    """EFG minus the baseline."""
    adjusted_p: float = 1.0

    @property
    def label(self) -> str:
        """With the variant, and whatever the system's name says beside `efg`."""
        own = self.efg.system.replace("efg", "").replace("published", "").strip("_-")
        return ", ".join(filter(None, [f"{self.result.corpus} {self.result.task}", own, self.efg.variant]))

    @property
    def is_tuned_equally(self) -> bool:
        return self.efg.trials == self.baseline.trials > 0

    @property
    def verdict(self) -> str:
        if self.adjusted_p >= 1 - CONFIDENCE:
            return LEVEL
        return AHEAD if self.difference.points > 0 else BEHIND

    @property
    def time_ratio(self) -> float | None:
        return _ratio(self.efg.train_seconds, self.baseline.train_seconds)

    @property
    def feature_ratio(self) -> float | None:
        return _ratio(self.efg.active_features, self.baseline.active_features)


def _ratio(ours: float, theirs: float) -> float | None:
    return ours / theirs if ours and theirs else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false verdict among them all is that of a single test."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _peer(baseline: SystemResult, candidates: Sequence[SystemResult]) -> SystemResult | None:
    """The one of its variant; or, if only that one was tuned, one that differs in its features alone."""

    def rest(system: SystemResult) -> tuple:
        run = system.runs[0]
        return system.trials, run.n_train, run.settings | {"features": None, "seed": None}

    same = next((efg for efg in candidates if efg.variant == baseline.variant), None)
    if same is None or same.trials == baseline.trials:
        return same
    return next((efg for efg in candidates if rest(efg) == rest(baseline)), same)


def _duels_of(result: Result, name: str) -> Iterator[Duel]:
    systems = [system for system in result.measured if system.part == "test" and not system.runs[0].point]
    # The papers asked their question of templates alone.
    systems = [system for system in systems if not system.pretrained]
    for baseline in systems:
        if baseline.kind not in BASELINES:
            continue
        wanted = (baseline.system.replace(baseline.kind, name), "efg")
        candidates = [
            one for one in systems if (one.system, one.kind) == wanted and are_paired(one, baseline)
        ]
        if efg := _peer(baseline, candidates):
            sides = (efg.metric, [efg.counts], baseline.counts)
            (difference,) = differences(*sides)
            if difference.p_value < SMALL_P:
                difference = replace(difference, p_value=differences(*sides, MORE_RESAMPLES)[0].p_value)
            yield Duel(result, efg, baseline, difference)


def duels(results: Sequence[Result], name: str = "efg") -> list[Duel]:
    """Systems pair up by name, never by score: `efg` meets `manual`, and `fr_efg` meets `fr_kernel`."""
    found = [duel for result in results for duel in _duels_of(result, name)]
    found.sort(key=lambda duel: (duel.result.task, duel.result.corpus))
    adjusted = holm([duel.difference.p_value for duel in found])
    return [replace(duel, adjusted_p=p) for duel, p in zip(found, adjusted, strict=True)]
