"""The jobs of one system's trials, and the key that says which study they belong to."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from esl_lab.corpus.catalogue import Splits
from esl_lab.lab.identity.digests import digest_of
from esl_lab.lab.identity.run import Identifier
from esl_lab.lab.runs.jobs import Job
from esl_lab.lab.runs.plans import job_for
from esl_lab.lab.runs.version1 import released_key
from esl_lab.lab.specs import Spec
from esl_lab.lab.specs.systems import System
from esl_lab.lab.studies.search import Params
from esl_lab.lab.studies.space import Axis, current_value


@dataclass(frozen=True)
class TrialPlan:
    spec: Spec
    system: System
    axes: list[Axis]
    splits: Splits
    identifier: Identifier = field(default_factory=Identifier)

    def point(self, number: int, params: Params) -> dict[str, Any]:
        """A trial's settings, by dotted key. Trial 0 has the spec's own."""
        if number == 0:
            return {axis.key: current_value(self.system, axis.key) for axis in self.axes}
        return {axis.key: axis.value_of(params[axis.key]) for axis in self.axes}

    def job(self, number: int, params: Params, prune_below: dict[str, float]) -> Job:
        point = self.point(number, params)
        job = self._job_with(point if number else {}, f"trial {number}")
        return replace(job, labels=replace(job.labels, point=point), prune_below=prune_below, study=self.key)

    @cached_property
    def key(self) -> str:
        """The same for two studies only if they would try the same settings, and get the same scores."""
        # A choice may name a file or take up another generator, so each has an identity of its own.
        choices = [{axis.key: value} for axis in self.axes for value in (axis.choices or {}).values()]
        jobs = [self._job_with(values, "") for values in ({}, *choices)]
        identities = [job.labels.identity for job in jobs]
        if not all(identity and identity.is_complete for identity in identities):
            return jobs[0].key
        hashes = [asdict(identity) for identity in identities if identity]
        return digest_of(hashes, self.system.options.seeds[0], *self._search())

    @cached_property
    def released_key(self) -> str:
        """The key under which version 0.1.0 would have stored this study."""
        return digest_of(1, released_key(self.job(0, {}, {})), *self._search())

    def _search(self) -> tuple[Any, Any]:
        space = [(axis.key, repr(axis.distribution)) for axis in self.axes]
        return space, self.system.options.tune.model_dump(exclude={"trials", "space"})

    def _job_with(self, values: dict[str, Any], name: str) -> Job:
        variant = ", ".join(filter(None, [self.system.variant, name]))
        options = {"variant": variant, "keep_model": False, "score_train": False, "trials": 0}
        fold = None if None in self.spec.folds else 0
        job = job_for(self.spec, self.system.with_values(values | options), self.splits, fold, dev_only=True)
        return job.identified(self.identifier)
