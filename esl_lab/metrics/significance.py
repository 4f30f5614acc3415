"""Could a difference between two systems be an accident of the test set?

In the paired bootstrap, sentences or documents are drawn with replacement, the same ones for every system,
and their counts are pooled as the metric pools them. A system with several seeds scores their mean on each
draw. The sign test asks the same question of several corpora at once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from esl_lab.arrays import Floats
from esl_lab.errors import EslError
from esl_lab.metrics.evaluation import Evaluation, metric_named

N_RESAMPLES = 2000
CONFIDENCE = 0.95
AHEAD, LEVEL, BEHIND, UNDECIDED = VERDICTS = ("ahead", "level", "behind", "undecided")
_DRAWS_AT_ONCE = 1 << 18
_ENOUGH_DISAGREEMENTS = 10
"""With fewer sentences or documents on which two systems differ, the bootstrap's interval is too narrow."""


def level_margin(metric: str) -> float:
    """How many points two systems may be apart, by default, and still be called level."""
    # Taggers have only a few points of error left, so that a tenth of a point matters to them.
    return 0.1 if metric == "accuracy" else 0.3


@dataclass(frozen=True)
class Difference:
    """One system's score minus another's, with its percentile interval and two-sided p-value."""

    points: float
    low: float
    high: float
    p_value: float
    resolution: float = 0.0
    """A gap of this many points could hide in the test set, however narrow the interval is."""

    @property
    def is_significant(self) -> bool:
        return self.p_value < 1 - CONFIDENCE

    def verdict(self, margin: float) -> str:
        """Ahead or behind if that is shown; level if a gap beyond `margin` is ruled out; else undecided."""
        if self.is_significant:
            return AHEAD if self.points > 0 else BEHIND
        if max(-self.low, self.high, self.resolution) <= margin:
            return LEVEL
        return UNDECIDED

    def verdict_text(self, margin: float) -> str:
        verdict = self.verdict(margin)
        return f"{LEVEL} within {margin:g}" if verdict == LEVEL else verdict

    @property
    def interval_text(self) -> str:
        return f"{self.points:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"

    def __str__(self) -> str:
        return f"{self.interval_text}, p = {self.p_value:.3f}"


def stack_runs(runs: Iterable[tuple[int, int | None, Floats]]) -> Floats:
    """Counts of shape (seeds, units, counts) from runs given as (seed, fold, counts). Folds are pooled."""
    by_seed: dict[int, dict[int, Floats]] = {}
    for seed, fold, counts in runs:
        by_seed.setdefault(seed, {})[fold or 0] = counts
    pooled = [np.concatenate([folds[fold] for fold in sorted(folds)]) for folds in by_seed.values()]
    if len({counts.shape for counts in pooled}) != 1:
        raise EslError("the seeds of one system were not all scored on the same data")
    return np.stack(pooled)


def differences(
    metric: str,
    systems: Sequence[Floats],
    baseline: Floats,
    n_resamples: int = N_RESAMPLES,
    seed: int = 0,
    minus: float = 0.0,
) -> list[Difference]:
    """Each system against the baseline. Counts have shape (units, counts) or (seeds, units, counts).

    `minus` is taken from each difference, to test it against a lead of that many points.
    """
    stacks = [np.array(counts, np.float64, ndmin=3) for counts in (baseline, *systems)]
    n_units = stacks[0].shape[1]
    for stack in stacks:
        if stack.shape[1:] != stacks[0].shape[1:]:
            raise EslError(
                f"a paired test needs the same data on both sides, but one has {stack.shape[1]:,} "
                f"sentences or documents and the other {n_units:,}"
            )
    scores = _resampled_scores(metric, stacks, n_resamples, seed)
    return [
        _summarise(system_scores - scores[0] - minus, n_units, _n_unlike(stack, stacks[0]))
        for system_scores, stack in zip(scores[1:], stacks[1:], strict=True)
    ]


def paired_bootstrap(
    system: Evaluation | Sequence[Evaluation],
    baseline: Evaluation | Sequence[Evaluation],
    n_resamples: int = N_RESAMPLES,
    seed: int = 0,
) -> Difference:
    """`system` minus `baseline`, each one evaluation or one per seed, all on the same data."""
    sides = [[side] if isinstance(side, Evaluation) else list(side) for side in (system, baseline)]
    metrics = sorted({evaluation.metric for side in sides for evaluation in side})
    if len(metrics) != 1:
        raise EslError(f"cannot compare {' with '.join(metrics)}")
    ours, theirs = (stack_runs((i, None, run.counts) for i, run in enumerate(side)) for side in sides)
    return differences(metrics[0], [ours], theirs, n_resamples, seed)[0]


def difference_from_figure(metric: str, counts: Floats, figure: float) -> Difference:
    """A system's score minus a quoted one. That has no counts, so the interval is of our side alone."""
    stack = np.array(counts, np.float64, ndmin=3)
    (scores,) = _resampled_scores(metric, [stack], N_RESAMPLES, seed=0)
    return _summarise(scores - figure, stack.shape[1], n_unlike=stack.shape[1])


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false verdict among them all is that of a single test."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


@dataclass(frozen=True)
class SignTest:
    """Whether one system wins on more corpora than a coin would. The corpora must be independent.

    It counts only who won, so that corpora with unlike metrics can be put together. For the same reason
    it can never show that two systems are level.
    """

    wins: int
    losses: int

    @classmethod
    def of(cls, gaps: Sequence[float]) -> "SignTest":
        """From one gap for each corpus. Ties count for neither side."""
        return cls(sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps))

    @property
    def p_value(self) -> float:
        """Exact and two-sided."""
        n_corpora = self.wins + self.losses
        as_lopsided = sum(comb(n_corpora, count) for count in range(min(self.wins, self.losses) + 1))
        return min(1.0, 2 * as_lopsided / 2**n_corpora)

    @property
    def verdict(self) -> str:
        if self.p_value >= 1 - CONFIDENCE:
            return UNDECIDED
        return AHEAD if self.wins > self.losses else BEHIND


def _resampled_scores(metric: str, stacks: Sequence[Floats], n_resamples: int, seed: int) -> list[Floats]:
    """For each system, its mean score over seeds: on the data itself, and then on each draw."""
    by_run = metric_named(metric).scores(_resampled_totals(np.concatenate(stacks), n_resamples, seed))
    seed_ends = np.cumsum([len(stack) for stack in stacks])[:-1]
    return [part.mean(axis=1) for part in np.split(by_run, seed_ends, axis=1)]


def _resampled_totals(runs: Floats, n_resamples: int, seed: int) -> Floats:
    """Of shape (1 + resamples, runs, counts): the sums over the data itself, and then over each draw."""
    n_runs, n_units, n_counts = runs.shape
    by_unit = runs.transpose(1, 0, 2).reshape(n_units, n_runs * n_counts)
    random = np.random.default_rng(seed)
    totals = [by_unit.sum(axis=0, keepdims=True)]
    at_once = _DRAWS_AT_ONCE // n_units + 1
    for first in range(0, n_resamples, at_once):
        size = min(at_once, n_resamples - first)
        drawn = random.integers(n_units, size=(size, n_units)) + n_units * np.arange(size)[:, None]
        totals.append(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) @ by_unit)
    return np.concatenate(totals).reshape(-1, n_runs, n_counts)


def _n_unlike(first: Floats, second: Floats) -> int:
    return int((~np.isclose(first.mean(axis=0), second.mean(axis=0))).any(axis=1).sum())


def _summarise(gaps: Floats, n_units: int, n_unlike: int) -> Difference:
    # Means of equal scores over different numbers of seeds differ in their last bits.
    observed, drawn = float(gaps[0].round(9)), gaps[1:].round(9)
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(drawn, [tail, 1 - tail]) if n_units > 1 else (-100, 100)
    p_value = 2 * (1 + min((drawn <= 0).sum(), (drawn >= 0).sum())) / (1 + len(drawn))
    # The bootstrap is too sure of itself on a handful of units. Even if every unit on which the systems
    # differ favours one of them, a coin would do the same this often.
    by_coin = 0.5 ** (n_unlike - 1)
    p_value = float(min(1, max(p_value, by_coin)))
    # By the rule of three, what happened in none of n units may still happen in 3 of every n.
    resolution = min(100.0, 100 * (3 + n_unlike) / n_units) if n_unlike < _ENOUGH_DISAGREEMENTS else 0.0
    return Difference(observed + 0.0, float(low) + 0.0, float(high) + 0.0, p_value, resolution)
