"""Reading models and runs: pandas tables and matplotlib figures, for notebooks and scripts."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a table does not wait for matplotlib, nor a figure for MLflow.
_CONTENTS = {
    ".bars": ("plot_confusions", "plot_explanation", "plot_templates"),
    ".calibration": ("calibration_error", "plot_reliability", "reliability_table"),
    ".comparisons": (
        "comparison_table",
        "paper_tables",
        "replication_table",
        "report_tables",
        "results_table",
    ),
    ".documents": ("draw_document",),
    ".examples": ("corpus_at_hand", "is_at_hand", "spec_from_text", "treebank_at_hand"),
    ".explanations": ("decision_table", "explain"),
    ".forest": ("draw_efg_tree", "forest_of"),
    ".mistakes": ("confusions", "worst_sentences"),
    ".sentences": ("draw_dependencies", "draw_spans"),
    ".templates": (
        "compare_templates",
        "heaviest_features",
        "recurring_templates",
        "template_losses",
        "template_table",
    ),
    "..figures.curves": ("plot_curves", "plot_filters", "plot_score_against_time"),
    "..projects.pipeline": ("project_specs",),
    "..results.frames": ("curve_table", "run_table"),
    "..tracking.queries": ("load_model", "tracked_runs"),
}
_HOMES = {name: module for module, names in _CONTENTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
