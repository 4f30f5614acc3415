import io
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from esl_lab.lab import analysis
from esl_lab.lab.figures.colours import system_colours
from esl_lab.lab.figures.curves import FILTER_CURVES
from esl_lab.lab.published import published
from esl_lab.lab.reports.folder import ReportFiles
from esl_lab.lab.reports.layout import Layout
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.rows import collect_rows
from esl_lab.lab.reports.spec_tables import spec_table
from esl_lab.lab.results.contrasts import contrasts
from esl_lab.lab.results.file import write_result
from esl_lab.lab.results.systems import SystemResult
from esl_lab.lab.specs.outside import Citation
from tests.fixtures.results import AWKWARD, cells_of, result, system

FILTERS = {name: 91.0 for name in FILTER_CURVES if name != "dev_score"}
RESULTS = [
    result(
        "chunking_en",
        *("chunk", "conll2000"),
        system("efg", [94, 96], "words"),
        system("kernel", [90, 90], "words", gold_inputs=["pos"]),
        system("efg_published", [96], "words"),
        system("manual", [], "rich"),
    ),
    result("chunking_pt", "chunk", "floresta", system("efg_published", [99], data_status="stand-in")),
    result(
        "a_sweep",
        *("chunk", "conll2000"),
        *(system("kernel", [90], f"degree={d}", "dev", point={"features.degree": d}) for d in (1, 2)),
        system("kernel", [90], "degree=null", "dev", point={"features.degree": None}),
    ),
    result("awkward", "chunk", "mine", *(system(name, [50], extra=FILTERS) for name in AWKWARD)),
]


@pytest.fixture(scope="module")
def report():
    return ReportFiles(Project(published(), RESULTS))


@pytest.fixture(scope="module")
def files(report):
    return report.contents()


def test_results_csv_has_one_row_for_each_system_whatever_its_status(files):
    table = pd.read_csv(io.StringIO(files["results.csv"]), dtype=str, keep_default_na=False)
    table = table.set_index(["task", "corpus", "system", "variant"])
    assert table.index.is_unique
    shown = table[["status", "data", "published", "score", "std", "seeds", "gold_inputs"]]
    rows = {key[1:]: ",".join(row) for key, row in shown.iterrows()}
    assert rows["conll2000", "efg", "words"] == "measured,exact,94.12,95.00,1.41,2,"
    assert "only for reference" in table.loc[("chunk", "conll2000", "efg", "words"), "note"]
    assert rows["conll2000", "kernel", "words"] == "measured,exact,93.48,90.00,0.00,2,pos"
    assert rows["conll2000", "manual", "rich"] == "not run,exact,,,,,"
    assert rows["conll2001", "adaboost", ""] == "cited,exact,83.71,,,,"
    assert rows["ontonotes_en", "efg", ""] == "not run,exact,63.37,,,,"
    assert rows["floresta", "efg_published", ""] == "measured,stand-in,87.72,99.00,,1,"
    assert ("mine", "'=1+1", "") in rows
    assert not [key for key in rows if "degree" in key[2]], "development scores are no results"


def test_the_report_opens_with_the_scorecard_and_ends_with_the_details(files):
    sections = re.findall(r'<section id="(\w+)"', files["report.html"])
    assert sections == ["scorecard", "terms", "published", "findings", "pairs", "details"]
    assert files["replication.csv"].startswith("table,row,kind,metric,published,measured,difference,low,high")


def test_only_a_score_on_the_same_data_is_set_against_another_authors(report):
    table = report.tables["esl_against_the_best_known"]
    assert cells_of(table, "English chunking, CoNLL-2000")["Measured: Error reduction"] == "30.9%"
    assert cells_of(table, "Portuguese chunking, Bosque")["Measured: Error reduction"] == ""
    assert cells_of(table, "Multilingual coreference, CoNLL-2012")["Published: Error reduction"] == "4.5%"


def test_the_multilingual_mean_waits_for_every_language():
    languages = [
        result(f"coref_ontonotes_{name}", "coref", f"ontonotes_{name}", system("efg", [score]))
        for name, score in (("ar", 50), ("zh", 60), ("en", 70))
    ]
    key = ("coref", "ontonotes", "efg", "")
    assert collect_rows(published(), languages[:2])[key].status == "not run"
    assert collect_rows(published(), languages)[key].score == pytest.approx(60)


def test_another_spec_or_a_users_file_cannot_pass_for_a_row_of_the_papers():
    rival = result("a_rival", "chunk", "conll2000", system("efg", [10], "words"))
    own = replace(result("own", "pos", "brown", system("efg_published", [10])), is_catalogued=False)
    rows = collect_rows(published(), [rival, own, RESULTS[0]])
    assert rows["chunk", "conll2000", "efg", "words"].score == 95
    assert rows["chunk", "conll2000", "efg", "words, a_rival"].score == 10
    assert rows["pos", "brown", "efg_published", ""].status == "not run"


def test_systems_are_set_against_efg_on_the_same_data():
    systems = [system("basic", [90], "rich"), *RESULTS[0].measured[:2], system("efg", [96], "rich")]
    found = contrasts([*systems, *RESULTS[2].systems[:2]])
    assert {key: contrast.reference.key for key, contrast in found.items()} == {
        ("kernel", "words"): ("efg", "words"),
        ("basic", "rich"): ("efg", "rich"),
        ("efg", "rich"): ("efg", "words"),
        ("kernel", "degree=2"): ("kernel", "degree=1"),
    }


def test_a_figure_that_a_spec_cites_is_quoted_and_never_tested():
    cited = SystemResult("smith", cited=Citation(score=91.456, source="Smith (2020)"))
    own = result("a", "chunk", "c", system("efg", [90]), cited)
    project = Project(Layout(), [own])
    table = spec_table(project, own)
    assert [text for text in cells_of(table, "smith").values() if text] == ["smith", "91.456 [cited]"]
    assert "smith is cited from Smith (2020)." in table.notes
    record = collect_rows(project.layout, [own])["chunk", "c", "smith", ""].to_record()
    assert (record["status"], record["published"], record["score"]) == ("cited", 91.456, None)


def test_the_page_loads_nothing_and_names_stay_text(files):
    page = files["report.html"]
    assert not re.findall(r"""<script|\bsrc=|href="(?!#|data:)|url\((?!#)""", page)
    assert "<b>" not in page
    assert all(text in page for text in ("&lt;b&gt; pos[0]", ">$x$</text>", ">features.degree</text>"))
    assert "null" not in page
    assert set(re.findall(r'<a href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))


def test_each_plot_is_a_pdf_that_the_latex_document_includes(files):
    included = re.findall(r"\\includegraphics\[.*\]\{(.*)\}", files["report.tex"])
    assert sorted(included) == sorted(name for name in files if name.endswith(".pdf"))
    assert "figures/awkward_filters.pdf" in included
    assert all(files[name].startswith(b"%PDF") for name in included)


def test_a_system_keeps_its_colour_and_shares_it_with_no_neighbour():
    groups = [[f"{spec}{number}" for number in range(9)] + ["kernel", "mine"] for spec in "abc"]
    colours = system_colours(groups)
    assert all(len({colours[name] for name in group}) == len(group) for group in groups)
    assert colours["kernel"] == system_colours([["efg", "kernel"]])["kernel"]
    for systems in (RESULTS[0].measured[:2], RESULTS[0].measured[1:2]):
        picture = analysis.plot_curves(analysis.curve_table([run for one in systems for run in one.runs]))
        assert picture.axes[0].get_lines()[-1].get_color() == colours["kernel"]


def test_no_axis_mixes_test_and_development_scores():
    def plotted(*systems):
        (axes,) = analysis.plot_score_against_time(analysis.run_table([one.runs[0] for one in systems])).axes
        return axes.get_ylabel(), [line.get_ydata()[0] for line in axes.get_lines()]

    tested = system("efg", [90])
    assert plotted(tested) == ("test F1", [90])
    assert plotted(tested, system("basic", [70], part="dev")) == ("development F1", [45, 70])


def test_the_folder_is_the_same_each_time_and_only_its_own_files_are_removed(project, esl):
    def contents():
        return {path.as_posix(): path.read_bytes() for path in Path("reports").rglob("*.*")}

    write_result(Path("results/chunking_pt.json"), replace(RESULTS[1], is_catalogued=False))
    esl("report")
    Path("reports/specs/notes.md").write_text("mine")
    first = contents()
    esl("report")
    assert contents() == first
    Path("results/chunking_pt.json").unlink()
    esl("report")
    assert first.keys() - contents().keys() == {name for name in first if "chunking_pt" in name}
    assert "reports/figures/chunking_pt_curves.pdf" in first


def test_running_a_spec_of_the_papers_brings_their_tables_unless_the_project_has_a_layout(project):
    write_result(Path("results/chunking_pt.json"), RESULTS[1])
    assert len(analysis.report_tables()) == 4
    Path("report.yaml").write_text("specs: {chunking_pt: {title: Mine}, chunking_tp: {title: Misspelt}}")
    assert analysis.report_tables() == {}
    assert Project.at(project).unused_titles() == ["chunking_tp"]


def test_a_users_own_reports_are_not_overwritten(project, esl):
    Path("reports").mkdir()
    Path("reports/results.csv").write_text("mine")
    assert "was not written by esl report" in esl("report").err
    assert Path("reports/results.csv").read_text() == "mine"


@pytest.mark.parametrize(("labeller", "shown"), [(None, None), ({}, 0)])
def test_a_parser_without_a_labeller_shows_no_labelled_score(labeller, shown):
    (run,) = system("efg", [90], settings={"labeller": labeller}).runs
    scored = replace(run, test=replace(run.test, details={"las": 0, "uas": 90}))
    assert [SystemResult.of([scored]).detail(name) for name in ("las", "uas")] == [shown, 90]
