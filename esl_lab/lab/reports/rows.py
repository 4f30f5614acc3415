"""One system as the report knows it, whether measured, cited or not run; and the rows of `results.csv`."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from esl_lab.corpus.catalogue import CORPORA, find_entry
from esl_lab.errors import EslError, EslWarning, suggestion
from esl_lab.lab.reports.layout import Entry, Layout
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.specs.outside import Citation
from esl_lab.lab.specs.systems import label_of

RowKey = tuple[str, str, str, str]
"""Task, corpus, system and variant."""

MEASURED, NOT_RUN, CITED, OUT_OF_DATE = "measured", "not run", "cited", "out of date"
EXACT, OTHER_SPLIT, STAND_IN, OWN_DATA = _CLOSEST_FIRST = (
    "exact",
    "other split",
    "stand-in",
    "not in the papers",
)
CAVEATS = {
    STAND_IN: "The corpus is a stand-in: the published figures are for other data, and are not comparable.",
    OTHER_SPLIT: "The published figures are for another split of the corpus.",
}
LENT_FIGURE = "is only for reference, as it is of the system as published"
RESULT_COLUMNS = (
    *("task", "corpus", "system", "variant", "status", "data", "metric", "published", "score", "std"),
    *("dev_score", "seeds", "folds", "gold_inputs", "pretrained", "n_train", "trials", "templates"),
    *("train_seconds", "spec", "note"),
)


@dataclass(frozen=True, eq=False)
class Row:
    key: RowKey
    result: Result | None = None
    entry: Entry | None = None
    """What `report.yaml` says of it, or of the system whose published figure it is given."""
    parts: Sequence[SystemResult] = ()
    """What was measured: one system, or for a mean over corpora, one on each."""
    citation: Citation | None = None
    """The figure that its spec quotes."""
    note: str = ""
    out_of_date: str = ""
    """What has changed since it was measured."""

    @classmethod
    def of(cls, result: Result, system: SystemResult, entry: Entry | None = None) -> "Row":
        row = cls((result.task, result.corpus, *system.key), result, entry, note=system.note)
        if system.out_of_date:
            return replace(row, out_of_date=system.out_of_date)
        return replace(row, parts=[system] if system.runs else [], citation=system.cited)

    @property
    def measured(self) -> SystemResult | None:
        return self.parts[0] if len(self.parts) == 1 else None

    @property
    def trained(self) -> SystemResult | None:
        """Another tool's predictions are measured too, but have no times, curves or settings."""
        return self.measured if self.measured and not self.measured.predictions else None

    @property
    def figure(self) -> Citation | None:
        return self.citation or (self.entry.published if self.entry else None)

    @property
    def status(self) -> str:
        if self.parts:
            return MEASURED
        if self.out_of_date:
            return OUT_OF_DATE
        return CITED if self.citation or (self.entry and self.entry.cited) else NOT_RUN

    @property
    def metric(self) -> str:
        if self.parts:
            return self.parts[0].metric
        if self.result and self.result.measured:
            return self.result.measured[0].metric
        return self.entry.metric if self.entry else ""

    @property
    def score(self) -> float | None:
        return fmean(part.score for part in self.parts) if self.parts else None

    @property
    def is_on_development_data(self) -> bool:
        return any(part.part != "test" for part in self.parts)

    @property
    def score_text(self) -> str:
        if self.score is None:
            return self.status
        text = self.measured.score_text() if self.measured else f"{self.score:.2f}"
        return f"{text} [development]" if self.is_on_development_data else text

    @property
    def spec_file(self) -> str:
        if self.result:
            return self.result.spec_file
        return f"experiments/{self.entry.spec}.yaml" if self.entry and self.entry.spec else ""

    @property
    def _is_catalogued(self) -> bool:
        return self.key[1] in CORPORA and (self.result is None or self.result.is_catalogued)

    @property
    def supply(self) -> str:
        """How to get a corpus that cannot be downloaded."""
        return find_entry(self.key[1]).supply if self._is_catalogued else ""

    @property
    def data(self) -> str:
        """How the corpus that was used, or would be, relates to that of the published figures."""
        if self.entry and (self.entry.same_data or self.entry.cited):
            return EXACT
        status: str = OWN_DATA
        if self.parts:
            status = max((part.runs[0].data_status for part in self.parts), key=_CLOSEST_FIRST.index)
        elif self._is_catalogued:
            status = find_entry(self.key[1]).status
        # Whoever quotes a figure beside a corpus of their own says that it is for that corpus.
        return EXACT if status == OWN_DATA and self.entry and self.entry.published else status

    @property
    def gold_inputs(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.runs[0].gold_inputs))

    @property
    def pretrained(self) -> str:
        return ", ".join(dict.fromkeys(part.pretrained for part in self.parts if part.pretrained))

    def conditions(self, with_status: bool = True) -> str:
        """What a reader must know beside the score: a stand-in corpus, gold inputs and pretrained models."""
        texts = [self.data] if with_status and self.parts and self.data != OWN_DATA else []
        if self.gold_inputs:
            texts.append(f"gold {', '.join(self.gold_inputs)}")
        if self.pretrained:
            texts.append(f"pretrained {self.pretrained}")
        return "; ".join(texts)

    def to_record(self) -> dict[str, Any]:
        """With the keys of `RESULT_COLUMNS`."""
        record: dict[str, Any] = dict.fromkeys(RESULT_COLUMNS) | dict(zip(RESULT_COLUMNS, self.key))  # noqa: B905
        record |= {
            "status": self.status,
            "data": self.data,
            "metric": self.metric,
            "published": self.figure.score if self.figure else None,
            "score": self.score,
            "gold_inputs": " ".join(self.gold_inputs),
            "pretrained": self.pretrained,
            "spec": "" if self.entry and self.entry.cited else self.spec_file,
            "note": "; ".join(filter(None, self._remarks())),
        }
        if system := self.measured:
            record |= {"std": system.std, "folds": len({run.fold for run in system.runs})}
        if system := self.trained:
            record |= {
                "dev_score": fmean(system.scores("dev")) if system.scores("dev") else None,
                "seeds": len({run.seed for run in system.runs}),
                "n_train": round(fmean(run.n_train for run in system.runs)),
                "trials": system.trials,
                "templates": system.n_templates,
                "train_seconds": system.train_seconds,
            }
        return record

    def _remarks(self) -> list[str]:
        remarks = [self.note, self.out_of_date, self.figure.source if self.figure else ""]
        if self.entry:
            remarks.append(self.entry.not_comparable)
            if self.entry.key[2:] != self.key[2:]:
                remarks.append(f"the published figure {LENT_FIGURE}")
        if self.measured and self.measured.predictions:
            remarks.append(f"scored from {self.measured.predictions}")
        if self.status == NOT_RUN:
            remarks.append(self.supply)
        return remarks


def _results_named(results: Sequence[Result], spec: str, corpus: str) -> list[Result]:
    """A spec with several corpora has a result for each."""
    found = [result for result in results if spec in (result.name, Path(result.spec_file).stem)]
    return [result for result in found if corpus in ("", result.corpus)]


def find_row(results: Sequence[Result], entry: Entry) -> Row:
    """What was measured of a system that `report.yaml` names."""
    if entry.cited:
        return Row(entry.key, entry=entry)
    if entry.mean_of:
        alone = {"mean_of": [], "corpus": ""}
        members = [find_row(results, entry.model_copy(update=alone | {"spec": s})) for s in entry.mean_of]
        is_complete = all(member.parts for member in members)
        return Row(entry.key, entry=entry, parts=[m.parts[0] for m in members] if is_complete else [])
    found = _results_named(results, entry.spec, entry.corpus)
    if len(found) > 1:
        corpora = ", ".join(result.corpus for result in found)
        raise EslError(
            f"the spec {entry.spec} has several corpora. Give its rows a corpus: one of {corpora}."
        )
    if not found:
        if results:
            hint = suggestion(entry.spec, [result.name for result in results])
            _warn_of(entry, f"the spec {entry.spec!r}, which has no result. {hint}")
        return Row(entry.key, entry=entry)
    (result,) = found
    for system in result.systems:
        if system.key == (entry.system, entry.variant):
            return Row.of(result, system, entry)
    label = label_of(entry.system, entry.variant)
    hint = suggestion(label, [label_of(*system.key) for system in result.systems])
    _warn_of(entry, f"{label!r}, which the result of {entry.spec} lacks. {hint}")
    return Row((result.task, result.corpus, entry.system, entry.variant), result, entry)


def _warn_of(entry: Entry, absent: str) -> None:
    """A name may be misspelt. But an entry that gives its task is meant to stand before anything has run."""
    if not entry.task:
        warnings.warn(f"a table names {absent}", EslWarning, stacklevel=1)


def own_figure(layout: Layout, result: Result, system: SystemResult) -> Entry | None:
    """The entry that calls this very system a build of a published one."""
    for entry in layout.figures:
        if (entry.system, entry.variant) == system.key and _results_named([result], entry.spec, entry.corpus):
            return entry
    return None


def collect_rows(layout: Layout, results: Sequence[Result]) -> dict[RowKey, Row]:
    """Systems that were scored on development data only are left out, as their scores chose settings."""
    rows: dict[RowKey, Row] = {}
    for result in sorted(results, key=lambda result: result.name not in layout.replicating_specs):
        for system in result.systems:
            if system.dev_only or (system.runs and system.part != "test"):
                continue
            key = (result.task, result.corpus, *system.key)
            entry, namesake = own_figure(layout, result, system), layout.figure_for(*key)
            # One that is named as in a paper may be on a user's own files, or have an encoder.
            is_unlike_papers = not entry and bool(not result.is_catalogued or system.pretrained)
            row = Row.of(result, system, None if is_unlike_papers else entry or namesake)
            if key in rows or (is_unlike_papers and namesake):
                key = (*key[:3], ", ".join(filter(None, [system.variant, result.name])))
            rows[key] = replace(row, key=key)
    for entry in layout.figures:
        row = find_row(results, entry)
        if row.key[0] and not row.is_on_development_data:
            rows.setdefault(row.key, row)
    return dict(sorted(rows.items(), key=lambda item: item[0][:2]))
