"""The rows of `results.csv`: every system that was measured, cited or not run, once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from esl_lab.corpus.catalogue import CORPORA, Entry, find_entry
from esl_lab.lab.published import Figure, RowKey, published, published_figure, specs_of_the_papers
from esl_lab.lab.results.systems import Result, SystemResult

MEASURED, NOT_RUN, CITED, OUT_OF_DATE = "measured", "not run", "cited", "out of date"
_CLOSEST_FIRST = ("exact", "other split", "stand-in", "not in the papers")


@dataclass(frozen=True, eq=False)
class Row:
    key: RowKey
    spec: str = ""
    figure: Figure | None = None
    parts: Sequence[SystemResult] = ()
    """What was measured: one system, or for a mean over corpora, one on each."""
    is_catalogued: bool = True
    out_of_date: str = ""
    """What has changed since it was measured."""

    @classmethod
    def of(cls, key: RowKey, result: Result, system: SystemResult) -> "Row":
        parts = [system] if system.runs and not system.out_of_date else []
        figure = figure_for(result, system)
        return cls(key, result.spec_file, figure, parts, result.is_catalogued, system.out_of_date)

    @property
    def measured(self) -> SystemResult | None:
        return self.parts[0] if len(self.parts) == 1 else None

    @property
    def status(self) -> str:
        if self.parts:
            return MEASURED
        if self.out_of_date:
            return OUT_OF_DATE
        return CITED if self.figure and self.figure.is_cited else NOT_RUN

    @property
    def score(self) -> float | None:
        return fmean(part.score for part in self.parts) if self.parts else None

    @property
    def score_text(self) -> str:
        if self.measured:
            return self.measured.score_text()
        return self.status if self.score is None else f"{self.score:.2f}"

    @property
    def entry(self) -> Entry | None:
        return find_entry(self.key[1]) if self.is_catalogued and self.key[1] in CORPORA else None

    @property
    def data(self) -> str:
        """How the corpus that was used, or would be, relates to the papers'."""
        if self.parts:
            return max((part.runs[0].data_status for part in self.parts), key=_CLOSEST_FIRST.index)
        if self.status in (NOT_RUN, OUT_OF_DATE) and self.entry:
            return self.entry.status
        return "exact" if self.figure else "not in the papers"

    @property
    def gold_inputs(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.runs[0].gold_inputs))

    @property
    def pretrained(self) -> str:
        return ", ".join(dict.fromkeys(part.pretrained for part in self.parts if part.pretrained))

    def to_record(self) -> dict[str, Any]:
        system, figure = self.measured, self.figure
        runs = system.runs if system else []
        notes = [figure and figure.note and f"the published figure is {figure.note}", system and system.note]
        if self.status == NOT_RUN and self.entry:
            notes.append(self.entry.supply)
        notes.append(self.out_of_date)
        return dict(zip(("task", "corpus", "system", "variant"), self.key, strict=True)) | {
            "status": self.status,
            "data": self.data,
            "metric": self.parts[0].metric if self.parts else figure and figure.metric,
            "published": figure and figure.score,
            "score": self.score,
            "std": system and system.std,
            "dev_score": fmean(system.scores("dev")) if system and system.scores("dev") else None,
            "seeds": len({run.seed for run in runs}) or None,
            "folds": len({run.fold for run in runs}) or None,
            "gold_inputs": " ".join(self.gold_inputs),
            "pretrained": self.pretrained,
            "n_train": round(fmean(run.n_train for run in runs)) if runs else None,
            "trials": system and system.trials,
            "templates": system and system.n_templates,
            "train_seconds": system and system.train_seconds,
            "spec": self.spec,
            "note": "; ".join(note for note in notes if isinstance(note, str) and note),
        }


def figure_for(result: Result, system: SystemResult) -> Figure | None:
    """A published figure is a test score on a catalogued corpus, with nothing pretrained."""
    if system.pretrained:
        return None
    if not result.is_catalogued or system.dev_only or (system.runs and system.part != "test"):
        return None
    return published_figure(result.task, result.corpus, *system.key)


def collect_rows(results: Sequence[Result]) -> dict[RowKey, Row]:
    """Systems that were scored on development data only are left out, as their scores chose settings."""
    figures = published().figures
    rows: dict[RowKey, Row] = {}
    for result in sorted(results, key=lambda result: result.name not in specs_of_the_papers()):
        for system in result.systems:
            if system.dev_only or (system.runs and system.part != "test"):
                continue
            key = (result.task, result.corpus, *system.key)
            # Another spec's system may have the same name. One that is named as in the papers may be on a
            # user's own files, or have an encoder.
            is_unlike_papers = not result.is_catalogued or system.pretrained
            if key in rows or (is_unlike_papers and published_figure(*key)):
                key = (*key[:3], ", ".join(filter(None, [system.variant, result.name])))
            rows[key] = Row.of(key, result, system)
    shown = {(row.figure.key) for row in rows.values() if row.figure}
    for figure in figures:
        if figure.key not in shown:
            rows[figure.key] = Row(figure.key, figure.spec and f"experiments/{figure.spec}.yaml", figure)
    for key, row in rows.items():
        members = [rows.get((key[0], corpus, *key[2:])) for corpus in published().means.get(key[1], ())]
        if members and all(member and member.parts for member in members):
            rows[key] = replace(row, parts=[part for member in members if member for part in member.parts])
    return dict(sorted(rows.items(), key=lambda item: item[0][:2]))


def find_row(rows: dict[RowKey, Row], key: RowKey) -> Row:
    """A row that no result or figure mentions is one that was not run."""
    return rows.get(key) or Row(key, figure=published_figure(*key))
