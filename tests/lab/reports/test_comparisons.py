from dataclasses import replace

from esl_lab.lab.reports.comparisons import comparison_part, pairs_table
from esl_lab.lab.reports.layout import Layout
from esl_lab.lab.reports.pairs import across_corpora, pairs_of
from esl_lab.lab.reports.plots import Plotter
from esl_lab.lab.reports.project import Project
from esl_lab.lab.results.systems import SystemResult
from esl_lab.metrics.evaluation import Evaluation
from tests.fixtures.results import cells_of, result, system

NAME = "efg_minus_baselines"


def rival(name, score, variant="", trials=4, margin=1, **labels):
    settings = {"features": {"kind": name.removeprefix("fr_")}, "margin": margin}
    return system(name, [score], variant, settings=settings, trials=trials, **labels)


def pairs(*results, layout=None):
    layout = layout or Layout()
    return pairs_of(layout, results, layout.comparisons[NAME])


def test_a_baseline_meets_the_efg_that_was_treated_as_it_was():
    systems = [
        *(rival("efg", 90), rival("efg", 99, "other"), rival("manual", 91), rival("basic", 80)),
        *(rival("efg", 90, "dev", part="dev"), rival("kernel", 91, "dev", part="dev")),
        *(rival("fr_efg", 95), rival("fr_efg", 93, "plain", 0, 0), rival("fr_kernel", 92, "", 0, 0)),
        rival("kernel", 85, trials=2, margin=5),
    ]
    found = pairs(result("a", "chunk", "c", *systems))
    assert [(p.system.key, p.baseline.system, p.difference.points, p.verdict, p.mismatch) for p in found] == [
        (("efg", ""), "manual", -1, "behind", []),
        (("fr_efg", "plain"), "fr_kernel", 1, "ahead", []),
        (("efg", ""), "kernel", 5, "not matched", ["margin", "trials"]),
    ]


def test_a_lead_that_holds_alone_may_not_hold_among_many():
    efg = rival("efg", 90)
    counts = efg.runs[0].test.counts.copy()
    counts[:7, 0] -= 1
    manual = SystemResult.of([replace(rival("manual", 90).runs[0], test=Evaluation("F1", counts))])
    one = result("a", "chunk", "c", efg, manual)
    assert [pair.verdict for pair in pairs(one)] == ["ahead"]
    assert [pair.verdict for pair in pairs(*[one] * 4)] == ["undecided"] * 4


def test_the_project_states_its_own_margin():
    close = result("a", "chunk", "c", rival("efg", 90, spread=2), rival("manual", 90))
    assert [pair.verdict for pair in pairs(close)] == ["undecided"]
    assert [pair.verdict for pair in pairs(close, layout=Layout(margins={"F1": 1}))] == ["level"]


def small_wins(corpora):
    return [
        result(f"spec{number}", "chunk", corpus, rival("efg", 90.1, spread=2), rival("manual", 90))
        for number, corpus in enumerate(corpora)
    ]


def test_small_wins_add_up_over_independent_corpora_only():
    found = pairs(*small_wins("abcdeff"))
    assert {pair.verdict for pair in found} == {"undecided"}
    test = across_corpora(Layout(), found)
    assert (test.wins, test.losses, test.verdict) == (6, 0, "ahead")
    assert across_corpora(Layout(same_text={"news": ["a", "b"]}), found).verdict == "undecided"


def test_an_unmatched_pair_is_listed_but_neither_counted_nor_drawn():
    unfair = result("unfair", "chunk", "z", rival("efg", 80), rival("manual", 90, margin=2))
    project = Project(Layout(), [*small_wins("ab"), unfair])
    found = pairs(*project.results)
    summary, plot = comparison_part(project, NAME, found, Plotter(project)).blocks
    cells = cells_of(summary, "manual")
    shown = [
        cells[key] for key in ("Pairs: behind", "Pairs: undecided", "Pairs: not matched", "Corpora: won")
    ]
    assert shown == ["0", "2", "1", "2 / 2"]
    assert "spec0" in plot.svg and "unfair" not in plot.svg
    row = cells_of(pairs_table(project, NAME, found), "unfair: z")
    assert (row["Verdict"], row["Remarks"]) == ("not matched", "these differ too: margin")
