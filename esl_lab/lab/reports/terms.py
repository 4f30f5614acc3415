"""The report's own words, defined for its readers."""

from esl_lab.lab.reports.evidence import NOT_MATCHED
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import CITED, EXACT, MEASURED, NOT_RUN, OTHER_SPLIT, OUT_OF_DATE, STAND_IN
from esl_lab.lab.reports.scorecard import FURTHEST_REPRODUCED, HIGHER, LOWER, NOT_COMPARABLE, REPRODUCED
from esl_lab.metrics.significance import AHEAD, BEHIND, CONFIDENCE, LEVEL, UNDECIDED

_OF_REPLICATION = {
    REPRODUCED: (
        f"Our interval holds the published value. A score must also be within {FURTHEST_REPRODUCED:g} point "
        "of it, and a lead must be shown to be one."
    ),
    f"{HIGHER}, {LOWER}": "Our whole interval lies above, or below, the published value.",
    NOT_COMPARABLE: (
        "We have a score, but on other data, of a system that is not built as published, of a pair that is "
        "not matched, or on a test set too small to tell."
    ),
    EXACT: "The published corpus and split.",
    OTHER_SPLIT: "The published corpus, cut otherwise into training and test data.",
    STAND_IN: "A similar corpus in the place of the published one. Its scores reproduce nothing.",
}
_OF_STATUS = {
    MEASURED: "Scored here, from a model that we trained or from another tool's predictions.",
    CITED: "Quoted from a paper, and not measured here.",
    NOT_RUN: "There is no score yet, as when a corpus is licensed and must be supplied.",
    OUT_OF_DATE: "Its settings, data or code have changed since it ran, so its score is withheld.",
    "gold inputs": "Annotation by people that the system reads, and that new text would not have.",
}


def definitions(project: Project) -> dict[str, str]:
    """The project's own terms, and then the verdicts and statuses."""
    metrics = dict.fromkeys(system.metric for result in project.results for system in result.measured)
    margins = ", ".join(f"{project.layout.margin(metric):g} for {metric}" for metric in metrics)
    verdicts = {
        f"{AHEAD}, {BEHIND}": f"The difference is significant: p is under {1 - CONFIDENCE:.2f}.",
        LEVEL: (
            f"No difference is shown, and the {CONFIDENCE:.0%} interval rules out any beyond a margin."
            + (f" In points, that is {margins}." if margins else "")
        ),
        UNDECIDED: "No difference is shown, but one beyond the margin is not ruled out either.",
        NOT_MATCHED: (
            "Two systems differ in more than the feature generator, its own defaults and what was tuned, or "
            "were tuned unequally. Their difference says nothing of the generators."
        ),
    }
    return project.layout.terms | (_OF_REPLICATION if project.replicates else {}) | verdicts | _OF_STATUS
