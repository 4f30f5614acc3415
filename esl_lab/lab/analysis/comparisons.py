"""Systems side by side: those of some runs, and those of the project's result files."""

from dataclasses import asdict

import pandas as pd

from esl_lab.home import project_root
from esl_lab.lab.published import published, stored_results
from esl_lab.lab.reports.markup import Table
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import RESULT_COLUMNS, collect_rows
from esl_lab.lab.reports.scorecard import REPLICATION_COLUMNS, findings
from esl_lab.lab.reports.tables import laid_out_table
from esl_lab.lab.results.contrasts import contrasts
from esl_lab.lab.results.frames import Runs, records_of
from esl_lab.lab.results.freshness import current_results
from esl_lab.lab.results.systems import by_system
from esl_lab.lab.specs.systems import label_of
from esl_lab.metrics.significance import level_margin


def comparison_table(runs: Runs) -> pd.DataFrame:
    """A row per system, with its difference in `points` from the one that it is set `against`.

    Parameters
    ----------
    runs
        The name of a spec that MLflow has tracked, or records such as `run_spec(spec).records`.

    Examples
    --------
    >>> table = analysis.comparison_table(runs)
    """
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
            row["verdict"] = found.difference.verdict_text(level_margin(system.metric))
        rows.append({"runs": len(system.runs), "train_seconds": system.train_seconds} | row)
    names = ["label", "scored_on", "score", "std", "against", "points", "low", "high", "p_value", "verdict"]
    return (
        pd.DataFrame(rows, columns=[*names, "runs", "train_seconds"])
        .astype({"std": float, "against": object, "verdict": object})
        .fillna({"against": "", "verdict": ""})
    )


def _project(papers: bool) -> Project:
    return Project(published(), stored_results()) if papers else Project.at(project_root())


def results_table(papers: bool = False) -> pd.DataFrame:
    """The rows of `reports/results.csv`, from the project's result files as they are now.

    Parameters
    ----------
    papers
        Use the results that ESL Lab stores for the papers, and not the project's.

    Examples
    --------
    >>> table = analysis.results_table()
    """
    project = _project(papers)
    rows = collect_rows(project.layout, project.results).values()
    return pd.DataFrame([row.to_record() for row in rows], columns=RESULT_COLUMNS)


def replication_table(papers: bool = False) -> pd.DataFrame:
    """Each published figure beside ours, with a verdict: the rows of `reports/replication.csv`.

    Parameters
    ----------
    papers
        Use the results that ESL Lab stores for the papers, and not the project's.

    Examples
    --------
    >>> table = analysis.replication_table()
    """
    records = [finding.to_record() for finding in findings(_project(papers))]
    return pd.DataFrame(records, columns=REPLICATION_COLUMNS)


def report_tables() -> dict[str, Table]:
    """The tables that the project's `report.yaml` lays out, by name.

    Examples
    --------
    >>> tables = analysis.report_tables()
    """
    project = _project(papers=False)
    return {name: laid_out_table(project, name, table) for name, table in project.layout.tables.items()}


def paper_tables(papers: bool = False) -> list[Table]:
    """The papers' four tables, filled from the project's result files.

    Parameters
    ----------
    papers
        Use the results that ESL Lab stores for the papers, and not the project's.

    Examples
    --------
    >>> tables = analysis.paper_tables(papers=True)  # doctest: +SKIP
    """
    project = Project(published(), stored_results() if papers else current_results(project_root()))
    return [laid_out_table(project, name, table) for name, table in project.layout.tables.items()]
