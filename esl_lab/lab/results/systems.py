"""The figures of one system over its seeds and folds, and of all the systems of one spec."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev

from esl_lab.arrays import Floats
from esl_lab.lab.results.configurations import told_apart
from esl_lab.lab.runs.records import RunRecord
from esl_lab.lab.specs.outside import Citation
from esl_lab.learners.monitor import MAIN_STAGE
from esl_lab.metrics.significance import stack_runs


@dataclass(frozen=True, eq=False)
class SystemResult:
    system: str
    variant: str = ""
    runs: list[RunRecord] = field(default_factory=list)
    """Every seed and fold, or none."""
    recipe: str = ""
    """For runs of format version 1, which have no identity: a hash of what the spec said when they ran."""
    note: str = ""
    trials: int = 0
    n_templates: int = 0
    templates: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """The first run's, with their gains. A kernel's are only counted."""
    dev_only: bool = False
    """The spec keeps it from the test set."""
    out_of_date: str = ""
    """What is known to have changed since it ran. Its figures are then neither shown nor compared."""
    cited: Citation | None = None
    """The figure that the spec quotes for it. Such a system has no runs."""
    tuned: list[str] = field(default_factory=list)
    """The dotted keys of the settings that its trials chose."""

    @classmethod
    def of(cls, runs: Sequence[RunRecord], recipe: str = "") -> "SystemResult":
        first = runs[0]
        templates = {
            family: {str(template): template.gain and round(template.gain, 5) for template in members}
            for family, members in first.templates.items()
            if first.kind != "kernel"
        }
        count = round(fmean(sum(map(len, run.templates.values())) for run in runs))
        return cls(
            first.system, first.variant, list(runs), recipe, first.note, first.trials, count, templates
        )

    @property
    def key(self) -> tuple[str, str]:
        return self.system, self.variant

    @property
    def kind(self) -> str:
        return self.runs[0].kind

    @property
    def pretrained(self) -> str:
        return self.runs[0].pretrained if self.runs else ""

    @property
    def predictions(self) -> str:
        """The name of another tool's output, if that was scored. It has no settings, curves or times."""
        return self.runs[0].predictions if self.runs else ""

    @property
    def part(self) -> str:
        """What it is judged on."""
        return "test" if all(run.test for run in self.runs) else "dev"

    @property
    def metric(self) -> str:
        return self.runs[0].evaluations[self.part].metric

    @property
    def has_every_fold(self) -> bool:
        """For each of its seeds, as it has unless a run failed."""
        return len(self.runs) == len({run.seed for run in self.runs}) * len({run.fold for run in self.runs})

    @cached_property
    def counts(self) -> Floats:
        """For the bootstrap."""
        return stack_runs((run.seed, run.fold, run.evaluations[self.part].counts) for run in self.runs)

    @property
    def score(self) -> float:
        return fmean(self.scores(self.part))

    @property
    def std(self) -> float | None:
        return stdev(self.scores(self.part)) if len(self.runs) > 1 else None

    @property
    def train_seconds(self) -> float:
        return fmean(run.train_seconds for run in self.runs)

    @property
    def active_features(self) -> float:
        """At the best epoch, before any refit. 0 for a learner without epochs."""
        counts = [
            epoch.active_features
            for run in self.runs
            for epoch in run.history
            if epoch.stage == MAIN_STAGE and epoch.number == run.best_epochs.get(MAIN_STAGE)
        ]
        return fmean(counts or [0])

    def scores(self, part: str) -> list[float]:
        return [run.evaluations[part].score for run in self.runs if part in run.evaluations]

    def score_text(self, part: str | None = None) -> str:
        """The mean, and the standard deviation if there are several runs."""
        scores = self.scores(part or self.part)
        if len(scores) < 2:
            return "".join(f"{score:.2f}" for score in scores)
        return f"{fmean(scores):.2f} ± {stdev(scores):.2f}"

    def detail(self, name: str) -> float | None:
        """The mean of another of the scorer's figures, such as `recall`."""
        if "las" in name.split("_") and any(run.settings.get("labeller", {}) is None for run in self.runs):
            # A parser that predicts no relations has no such score, and its 0 would mislead.
            return None
        values = [run.evaluations[self.part].details.get(name) for run in self.runs]
        numbers = [value for value in values if isinstance(value, int | float)]
        return fmean(numbers) if numbers else None


def by_system(records: Sequence[RunRecord]) -> list[SystemResult]:
    """Runs are pooled only if they differ in their seed or fold alone. Of a repeated run, the last counts.

    A run without a score, such as a pruned trial, is left out.
    """
    groups: dict[tuple[str, str], dict[tuple[int, int | None], RunRecord]] = {}
    for record in told_apart([record for record in records if record.score is not None]):
        groups.setdefault((record.system, record.variant), {})[record.seed, record.fold] = record
    return [SystemResult.of(list(group.values())) for group in groups.values()]


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    spec_file: str
    """From the project's root."""
    description: str
    task: str
    corpus: str
    corpus_title: str
    is_catalogued: bool
    systems: list[SystemResult]
    corpus_lay_elsewhere: bool = False
    """It came from `--set corpus.path`, so the spec alone may lead to another copy of the corpus."""

    @property
    def measured(self) -> list[SystemResult]:
        return [system for system in self.systems if system.runs and not system.out_of_date]

    @property
    def cited(self) -> list[SystemResult]:
        return [system for system in self.systems if system.cited and not system.out_of_date]
