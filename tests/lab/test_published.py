import csv
import re
from pathlib import Path

import pytest

from esl_lab.lab import analysis
from esl_lab.lab.published import published
from esl_lab.lab.reports.evidence import error_reduction
from esl_lab.lab.reports.layout import project_layout
from esl_lab.lab.specs import load_spec

ROOT = Path(__file__).parents[2]


def test_published_precision_and_recall_give_the_published_f1():
    for figure in (entry.published for entry in published().figures):
        if figure.precision:
            f1 = 2 * figure.precision * figure.recall / (figure.precision + figure.recall)
            assert f1 == pytest.approx(figure.score, abs=0.011), figure


def test_the_quoted_error_reductions_are_those_of_the_quoted_scores():
    rows = [row for table in published().tables.values() for row in table.rows.values() if row.baseline]
    assert len(rows) == 13
    for row in rows:
        # The thesis worked from unrounded scores, so that it prints 4.5 where the rounded ones give 4.55.
        computed = error_reduction(row.published.score, row.baseline.published.score)
        assert row.published.error_reduction == pytest.approx(computed, abs=0.06)


def test_a_figure_is_lent_only_to_the_systems_that_it_lists():
    assert published().figure_for("chunk", "conll2000", "kernel", "rich").published.score == 93.48
    assert published().figure_for("parse", "conllx_portuguese", "efg", "higher_order") is None


def test_every_row_of_the_reports_tables_is_cited_or_has_a_system_in_a_spec():
    rows = [row for table in project_layout(ROOT).tables.values() for row in table.rows.values()]
    entries = [one for row in rows for one in (row, row.baseline, row.stand_in, row.improved) if one]
    specs = {name: load_spec(name) for name in {entry.spec for entry in entries} - {""}}
    for entry in entries:
        for spec in [specs[name] for name in entry.mean_of or [entry.spec] if entry.system]:
            assert (entry.system, entry.variant) in [(one.name, one.variant) for one in spec.systems], entry
            assert entry.mean_of or entry.corpus in ("", spec.corpus_name)


def test_the_stored_results_of_the_papers_are_at_hand_in_any_project(project):
    assert analysis.results_table().empty and analysis.replication_table().empty
    stored = analysis.results_table(papers=True).set_index(["corpus", "system"])
    assert set(stored.loc[[("mac_morpho", "efg")], "status"]) == {"measured"}
    assert list(stored.loc[[("conll2001", "adaboost")], "published"]) == [83.71]


def test_the_readmes_table_agrees_with_the_scorecard():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = re.search(r"esl table: replication_summary -->(.*?)<!--", readme, re.DOTALL)[1]
    lines = [line for line in table.strip().splitlines()[2:] if not line.startswith("| **")]
    shown = {tuple(cell.strip() for cell in line.split("|")[2:5]) for line in lines}
    with (ROOT / "reports/replication.csv").open(encoding="utf-8") as file:
        scores = [row for row in csv.DictReader(file) if row["kind"] == "score"]
    assert shown == {(row["published"], row["measured"], row["verdict"]) for row in scores}, "Run: esl report"
