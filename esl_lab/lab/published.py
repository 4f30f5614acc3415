"""The papers' figures and tables, from `published.yaml`."""

from functools import cache
from importlib.resources import files
from typing import Literal

from ruamel.yaml import YAML

from esl_lab.validation import Section

RowKey = tuple[str, str, str, str]
"""Task, corpus, system and variant."""

CAVEATS = {
    "stand-in": "The corpus is a stand-in: the published figures are for other data, and are not comparable.",
    "other split": "The published figures are for another split of the corpus.",
}


class Figure(Section):
    task: str
    corpus: str
    system: str
    variant: str = ""
    """Empty: the figure holds for every variant that has none of its own."""
    metric: str
    score: float
    precision: float | None = None
    recall: float | None = None
    source: str
    spec: str = ""
    """The spec that measures this system. Without one, it is another author's and only cited."""
    note: str = ""

    @property
    def key(self) -> RowKey:
        return self.task, self.corpus, self.system, self.variant

    @property
    def is_cited(self) -> bool:
        return not self.spec


class TableRow(Section):
    label: str
    task: str
    corpus: str
    system: str
    variant: str = ""
    baseline: str | None = None
    """The system, of the same variant, that this one is set against."""

    @property
    def key(self) -> RowKey:
        return self.task, self.corpus, self.system, self.variant


class PaperTable(Section):
    title: str
    source: str
    layout: Literal["pairs", "systems"]
    """Each row sets a system against its baseline, or gives one system's precision, recall and F1."""
    rows: list[TableRow]
    notes: list[str]


class Published(Section):
    sources: dict[str, str]
    figures: list[Figure]
    means: dict[str, list[str]]
    """Corpora that stand for the mean over some others."""
    tables: dict[str, PaperTable]


@cache
def published() -> Published:
    text = files("esl_lab.lab").joinpath("published.yaml").read_text(encoding="utf-8")
    return Published.model_validate(YAML(typ="safe").load(text))


def published_figure(task: str, corpus: str, system: str, variant: str = "") -> Figure | None:
    by_key = {figure.key: figure for figure in published().figures}
    return by_key.get((task, corpus, system, variant)) or by_key.get((task, corpus, system, ""))


def specs_of_the_papers() -> list[str]:
    return list(
        dict.fromkeys(f.spec for f in published().figures if f.spec and f.corpus not in published().means)
    )


def error_reduction(score: float, baseline: float) -> float | None:
    """The share of the baseline's error that is gone, in percent."""
    return 100 * (score - baseline) / (100 - baseline) if baseline < 100 else None
