from dataclasses import replace

import pytest

from esl_lab.lab.reports.layout import Layout
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.scorecard import findings
from esl_lab.lab.reports.scorecard_part import summary_table
from esl_lab.lab.reports.tables import laid_out_table
from esl_lab.lab.results.systems import SystemResult
from tests.fixtures.results import cells_of, result, system

PLAIN = {"dropout": 0, "pruner": None}
ROW = {"system": "efg", "published": {"score": 90, "recall": 85, "error_reduction": 16.66}, "settings": PLAIN}
TABLE = {
    "title": "Table 1",
    "spec": "a",
    "columns": ["name", "published_error_reduction", "score", "error_reduction", "verdict", "data"],
    "rows": {
        "Chunks": ROW
        | {"baseline": {"system": "kernel", "published": 88}, "stand_in": {"spec": "b", "system": "efg"}},
        "Smith": {"cited": "smith", "published": 87},
    },
    "claims": {
        "beats the kernel": {"row": "Chunks"},
        "beats Smith": {"row": "Chunks", "against": "Smith"},
        "is simpler": {"not_comparable": "It has no figure.", "see": "b"},
        "is faster": {"row": "Chunks", "measure": "time"},
    },
}
LAYOUT = Layout.model_validate({"tables": {"one": TABLE}})


def build(name, score, **options):
    return system(name, [score], **{"settings": PLAIN, "spread": 2} | options)


def project_of(*systems):
    stand_in = result("b", "chunk", "other", build("efg", 70, gold_inputs=["pos"]))
    return Project(LAYOUT, [result("a", "chunk", "c", *systems), stand_in])


def scorecard(*systems):
    records = [finding.to_record() for finding in findings(project_of(*systems))]
    return {record["metric"] if record["kind"] == "detail" else record["row"]: record for record in records}


@pytest.mark.parametrize(
    ("efg", "verdict", "reason"),
    [
        (build("efg", 90.2), "reproduced", ""),
        (build("efg", 91), "higher", ""),
        (build("efg", 89), "lower", ""),
        (build("efg", 88, spread=10), "not comparable", "too small to tell"),
        (build("efg", 80, n_sentences=4), "not comparable", "too small to tell"),
        (build("efg", 90, data_status="stand-in"), "not comparable", "stand-in"),
        (build("efg", 90, data_status="other split"), "not comparable", "split otherwise"),
        (build("efg", 90, settings=PLAIN | {"dropout": 0.1}), "not comparable", "dropout is 0.1, not 0"),
        (
            build("efg", 90, settings=PLAIN | {"pruner": {"beam": 2}}),
            "not comparable",
            "pruner is set, not none",
        ),
        (build("efg", 90, part="dev"), "not comparable", "development data"),
        (SystemResult("efg"), "not run", "no result"),
        (replace(build("efg", 90), out_of_date="its data changed"), "not run", "its data changed"),
    ],
)
def test_only_the_same_system_on_the_same_data_can_reproduce_a_figure(efg, verdict, reason):
    found = scorecard(efg, build("kernel", 88))["Chunks: efg"]
    assert (found["published"], found["verdict"]) == (90, verdict)
    assert reason in found["reason"] and bool(reason) == bool(found["reason"])


def test_every_published_number_has_a_row_with_its_difference_and_interval():
    found = scorecard(build("efg", 91), build("kernel", 88))
    assert {name: (row["kind"], row["published"], row["verdict"]) for name, row in found.items()} == {
        "Chunks: efg": ("score", 90, "higher"),
        "recall": ("detail", 85, "higher"),
        "error reduction, %": ("detail", 16.66, "higher"),
        "Chunks: kernel": ("score", 88, "reproduced"),
        "Smith": ("cited", 87, "not run"),
        "beats the kernel": ("claim", 2, "higher"),
        "beats Smith": ("claim", 3, "higher"),
        "is simpler": ("claim", None, "not comparable"),
        "is faster": ("claim", None, "lower"),
    }
    score, reduction = found["Chunks: efg"], found["error reduction, %"]
    # The standard error of the mean of 50 sentences that are each 2 off is 0.28.
    assert [score[key] for key in ("difference", "low", "high")] == pytest.approx([1, 0.45, 1.55], abs=0.07)
    assert (reduction["measured"], reduction["difference"]) == pytest.approx((25, 25 - 16.66))


@pytest.mark.parametrize(
    ("kernel", "lead", "verdict"),
    [
        (build("kernel", 88, spread=0), "ahead", "reproduced"),
        (build("kernel", 89.2, spread=0), "ahead", "lower"),
        (build("kernel", 91, spread=0), "behind", "lower"),
        (build("kernel", 89, spread=10), "undecided", "not comparable"),
        (build("kernel", 88, settings=PLAIN | {"epochs": 1}), "not matched", "not comparable"),
        (build("kernel", 88, trials=3), "not matched", "not comparable"),
    ],
)
def test_a_claim_needs_a_matched_pair_and_a_lead_that_is_shown(kernel, lead, verdict):
    found = scorecard(build("efg", 90), kernel)["beats the kernel"]
    assert (found["lead"], found["verdict"]) == (lead, verdict)


def test_a_claim_of_speed_holds_if_every_run_is_faster():
    found = scorecard(build("efg", 90), build("kernel", 88, train_seconds=8.0))["is faster"]
    assert (found["measured"], found["verdict"]) == (0.25, "reproduced")


def test_a_row_that_was_not_run_points_to_its_stand_in():
    systems = (SystemResult("efg"), SystemResult("kernel"))
    found = scorecard(*systems)["Chunks: efg"]
    assert (found["measured"], found["stand_in"], found["stand_in_score"]) == (None, "experiments/b.yaml", 70)
    project = project_of(*systems)
    remarks = cells_of(summary_table(project, findings(project)), "Chunks: efg")["Remarks"]
    assert remarks == "stand-in: b: other, 70.00 with gold pos"
    assert not scorecard(build("efg", 90), build("kernel", 88))["Chunks: efg"]["stand_in"]


def test_a_table_quotes_what_was_printed_and_refuses_to_judge_an_unmatched_pair():
    project = project_of(
        build("efg", 91, settings=PLAIN | {"dropout": 0.1}, gold_inputs=["pos"]), build("kernel", 88)
    )
    table = laid_out_table(project, "one", LAYOUT.tables["one"])
    assert list(cells_of(table, "Chunks").values())[1:] == [
        *("16.66%", "91.00 ‡", "25.0%", "not matched", "exact; gold pos")
    ]
    assert cells_of(table, "Smith")["Score"] == "cited"
    assert "Chunks. Not matched, as these settings differ too: dropout." in table.notes
