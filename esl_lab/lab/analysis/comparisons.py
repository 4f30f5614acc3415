"""Systems side by side: those of some runs, and those of the project's result files."""

from dataclasses import asdict

import pandas as pd

from esl_lab.home import project_root
from esl_lab.lab.published import published
from esl_lab.lab.reports.markup import Table
from esl_lab.lab.reports.rows import collect_rows
from esl_lab.lab.reports.tables import paper_table
from esl_lab.lab.results.contrasts import contrasts
from esl_lab.lab.results.frames import Runs, records_of
from esl_lab.lab.results.freshness import current_results
from esl_lab.lab.results.systems import by_system
from esl_lab.lab.specs.systems import label_of


def comparison_table(runs: Runs) -> pd.DataFrame:
    """A row per system, with its difference in `points` from the one that it is set `against`."""
    systems = by_system(records_of(runs))
    against, rows = contrasts(systems), []
    for system in systems:
        row = {
            "label": label_of(*system.key),
            "scored_on": system.part,
            "score": system.score,
            "std": system.std,
        }
        if found := against.get(system.key):
            row |= {"against": label_of(*found.reference.key), **asdict(found.difference)}
        rows.append({"runs": len(system.runs), "train_seconds": system.train_seconds} | row)
    names = ["label", "scored_on", "score", "std", "against", "points", "low", "high", "p_value", "runs"]
    return (
        pd.DataFrame(rows, columns=[*names, "train_seconds"])
        .astype({"std": float, "against": object})
        .fillna({"against": ""})
    )


def results_table() -> pd.DataFrame:
    """The rows of `reports/results.csv`, from the result files as they are now."""
    return pd.DataFrame([row.to_record() for row in collect_rows(current_results(project_root())).values()])


def paper_tables() -> list[Table]:
    """The papers' four tables, from the result files as they are now."""
    rows = collect_rows(current_results(project_root()))
    return [paper_table(name, layout, rows) for name, layout in published().tables.items()]
