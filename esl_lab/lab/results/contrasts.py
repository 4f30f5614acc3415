"""Which systems of a spec are set against which, and with what result."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from esl_lab.errors import EslWarning
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.metrics.evaluation import metric_named
from esl_lab.metrics.significance import CONFIDENCE, Difference, differences
from esl_lab.plugins import PluginMismatch

INTERVAL_NOTE = (
    f"Differences have {CONFIDENCE:.0%} intervals and two-sided p-values from a paired bootstrap over "
    "sentences or documents, with seeds averaged and folds pooled."
)


@dataclass(frozen=True)
class Contrast:
    reference: SystemResult
    difference: Difference


def are_paired(system: SystemResult, other: SystemResult) -> bool:
    """Whether two systems learned from one corpus, and were scored on the same answers in the same way."""

    def data(one: SystemResult) -> tuple:
        return one.part, one.metric, one.counts.shape[1:], {run.fold for run in one.runs}

    if not (system.has_every_fold and other.has_every_fold and data(system) == data(other)):
        return False
    by_fold = {run.fold: run for run in other.runs}
    return all(share_a_corpus(run, by_fold[run.fold]) for run in system.runs) and _is_loaded(system.metric)


def _is_loaded(metric: str) -> bool:
    """Stored scores can be shown without a plugin's metric, but their counts cannot be resampled."""
    try:
        metric_named(metric)
    except PluginMismatch:
        message = f"scores in {metric!r} are not compared, as that metric's file is not in ESL_PLUGINS."
        warnings.warn(message, EslWarning, stacklevel=1)
        return False
    return True


def share_a_corpus(run: RunRecord, other: RunRecord) -> bool:
    """Whether two runs had the same version of a corpus, though one may have learned from a sample."""
    ours, theirs = run.identity, other.identity
    if run.predictions or other.predictions:
        # What another tool learned from is not known.
        return ours is not None and theirs is not None and ours.test == theirs.test
    if ours and theirs:
        has_same_test = ours.test == theirs.test or not (run.test and other.test)
        return (ours.train, ours.dev) == (theirs.train, theirs.dev) and has_same_test
    # Format version 1 has one hash for all the data, which a sweep over the training size changes.
    return run.data_hash == other.data_hash or "train_sentences" in run.point | other.point


def contrast(system: SystemResult, reference: SystemResult) -> Difference | None:
    if not are_paired(system, reference):
        return None
    return differences(system.metric, [system.counts], reference.counts)[0]


def contrasts(systems: Sequence[SystemResult]) -> dict[tuple[str, str], Contrast]:
    """Each system against the leading one of its variant, and each variant of that one against its first.

    The leader is `efg`, or a name that ends in it, or else the first. It is never chosen by its score.
    """
    by_reference: dict[SystemResult, list[SystemResult]] = {}
    for system in systems:
        peers = [other for other in systems if are_paired(system, other)]
        if not peers:
            continue
        leader = min(peers, key=lambda peer: (peer.system != "efg", not peer.system.endswith("efg"))).system
        leaders = [peer for peer in peers if peer.system == leader]
        alike = (peer for peer in leaders if peer.variant == system.variant and peer is not system)
        # A point of a sweep goes against the first of that sweep, and an ablation against the whole system.
        varied = set(system.runs[0].point) - {"without"}
        first = next((peer for peer in leaders if set(peer.runs[0].point) == varied), leaders[0])
        if (reference := next(alike, first)) is not system:
            by_reference.setdefault(reference, []).append(system)
    return {
        system.key: Contrast(reference, difference)
        for reference, group in by_reference.items()
        for system, difference in zip(
            group, differences(reference.metric, [one.counts for one in group], reference.counts), strict=True
        )
    }
