"""One system set against its baselines in every spec, with verdicts that allow for their number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from esl_lab.lab.reports.evidence import NOT_MATCHED, error_reduction, unmatched_in
from esl_lab.lab.reports.layout import ComparisonLayout, Layout
from esl_lab.lab.results.contrasts import are_paired
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.metrics.significance import Difference, SignTest, differences, holm

# Holm's thresholds lie near the least p that the usual number of draws can give.
SMALL_P, MORE_RESAMPLES = 0.01, 10_000


@dataclass(frozen=True, eq=False)
class Pair:
    result: Result
    system: SystemResult
    baseline: SystemResult
    against: str
    """The name in the comparison's list that led to this baseline."""
    mismatch: list[str]
    """What differs between the two besides their feature generators."""
    difference: Difference
    """The system minus the baseline. For a matched pair, its p is adjusted for all the others."""
    margin: float

    @property
    def verdict(self) -> str:
        return NOT_MATCHED if self.mismatch else self.difference.verdict(self.margin)

    @property
    def time_ratio(self) -> float | None:
        return _ratio(self.system.train_seconds, self.baseline.train_seconds)

    @property
    def feature_ratio(self) -> float | None:
        return _ratio(self.system.active_features, self.baseline.active_features)


def _ratio(ours: float, theirs: float) -> float | None:
    return ours / theirs if ours and theirs else None


def _rivals(result: Result, name: str, against: str) -> Iterator[tuple[SystemResult, SystemResult]]:
    """Systems pair up by name, never by score: `efg` meets `manual`, and `fr_efg` meets `fr_kernel`.

    Of a name's variants, a baseline meets one that matches it, or else the one in its own variant.
    """
    systems = [system for system in result.measured if system.part == "test" and not system.runs[0].point]
    # Systems with pretrained vectors have a table of their own.
    systems = [system for system in systems if not system.pretrained]
    for baseline in systems:
        if baseline.system != against and not baseline.system.endswith(f"_{against}"):
            continue
        wanted = baseline.system.removesuffix(against) + name
        candidates = [one for one in systems if one.system == wanted and are_paired(one, baseline)]
        candidates.sort(key=lambda one: one.variant != baseline.variant)
        matched = [one for one in candidates if not unmatched_in(one, baseline)]
        in_same_variant = [one for one in candidates if one.variant == baseline.variant]
        if chosen := matched or in_same_variant:
            yield chosen[0], baseline


def _difference(system: SystemResult, baseline: SystemResult) -> Difference:
    sides = (system.metric, [system.counts], baseline.counts)
    (difference,) = differences(*sides)
    if difference.p_value < SMALL_P:
        return replace(difference, p_value=differences(*sides, MORE_RESAMPLES)[0].p_value)
    return difference


def pairs_of(layout: Layout, results: Sequence[Result], comparison: ComparisonLayout) -> list[Pair]:
    found = [
        Pair(
            *(result, system, baseline, against),
            unmatched_in(system, baseline),
            _difference(system, baseline),
            layout.margin(system.metric),
        )
        for against in comparison.against
        for result in results
        for system, baseline in _rivals(result, comparison.system, against)
    ]
    matched = [pair for pair in found if not pair.mismatch]
    adjusted = dict(zip(matched, holm([pair.difference.p_value for pair in matched]), strict=True))
    return [
        replace(pair, difference=replace(pair.difference, p_value=adjusted[pair]))
        if pair in adjusted
        else pair
        for pair in found
    ]


def across_corpora(layout: Layout, pairs: Sequence[Pair]) -> SignTest:
    """Each independent corpus has one vote: the sign of its matched pairs' mean error reduction."""
    group_of = {corpus: name for name, corpora in layout.same_text.items() for corpus in corpora}
    reductions = defaultdict(list)
    for pair in pairs:
        if not pair.mismatch:
            points, baseline = pair.difference.points, pair.baseline.score
            reduction = error_reduction(baseline + points, baseline)
            reductions[group_of.get(pair.result.corpus, _text_of(pair))].append(reduction or points)
    return SignTest.of([fmean(own) for own in reductions.values()])


def _text_of(pair: Pair) -> str:
    """A user's files are known by their contents, since two specs may name them differently."""
    identity = pair.system.runs[0].identity
    if pair.result.is_catalogued or identity is None or not identity.test:
        return pair.result.corpus
    return identity.test
