import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from esl_lab.features.templates import Template
from esl_lab.lab.reports.duels import duels, holm
from esl_lab.lab.reports.folder import report_files
from esl_lab.lab.reports.markup import Table, to_latex, to_markdown
from esl_lab.lab.reports.question import answer
from esl_lab.lab.reports.rows import collect_rows
from esl_lab.lab.results.contrasts import contrasts
from esl_lab.lab.results.file import write_result
from esl_lab.lab.results.systems import Result, SystemResult
from esl_lab.lab.runs.records import RunRecord
from esl_lab.learners.monitor import Epoch
from esl_lab.metrics.evaluation import Evaluation

AWKWARD = ["<b>", "=1+1", "$x$", "a|b", "*a* _b_", "50% & #1", "[x](y)", "\\"]


def system(name, scores, variant="", part="test", **labels):
    """Made-up runs, one for each score, in which every one of 50 sentences scores alike."""
    runs = [
        RunRecord(
            *("", "", "", name, variant, seed),
            **{"data_status": "exact", **labels},
            n_train=100,
            train_seconds=2.0,
            history=[Epoch("main", 1, 5, 1.0, 9, 80.0), Epoch("main", 2, 3, 1.0, 9, score)],
            templates={"tokens": [Template((name, "pos[0]"), 0.5)]},
            **{part: Evaluation("F1", np.tile([score, 100, 100], (50, 1)), {"precision": score})},
        )
        for seed, score in enumerate(scores)
    ]
    return SystemResult.of(runs) if runs else SystemResult(name, variant)


def result(name, task, corpus, *systems):
    return Result(name, f"experiments/{name}.yaml", "", task, corpus, corpus, True, list(systems))


RESULTS = [
    result(
        "chunking_en",
        *("chunk", "conll2000"),
        system("efg", [94, 96], "words"),
        system("kernel", [90, 90], "words", gold_inputs=["pos"]),
        system("efg", [96], "rich"),
        system("manual", [], "rich"),
    ),
    result("chunking_pt", "chunk", "floresta", system("efg", [99], data_status="stand-in")),
    result(
        "a_sweep",
        *("chunk", "conll2000"),
        *(system("kernel", [90 + d], f"degree={d}", "dev", point={"features.degree": d}) for d in (1, 2)),
    ),
    result("awkward", "chunk", "mine", *(system(name, [50]) for name in AWKWARD)),
]


@pytest.fixture(scope="module")
def files():
    return report_files(RESULTS)


def cells_of(markdown, first):
    (line,) = (line for line in markdown.splitlines() if line.startswith(f"| {first} |"))
    header = next(line for line in markdown.splitlines() if line.startswith("|"))
    return dict(zip(*([cell.strip() for cell in row.split("|")] for row in (header, line)), strict=True))


def test_results_csv_has_one_row_for_each_system_whatever_its_status(files, tmp_path):
    (tmp_path / "results.csv").write_text(files["results.csv"])
    table = pd.read_csv(tmp_path / "results.csv", dtype=str, keep_default_na=False)
    table = table.set_index(["task", "corpus", "system", "variant"])
    assert table.index.is_unique
    shown = table[["status", "data", "published", "score", "std", "seeds", "gold_inputs"]]
    rows = {key[1:]: ",".join(row) for key, row in shown.iterrows()}
    assert rows["conll2000", "efg", "words"] == "measured,exact,94.12,95.00,1.41,2,"
    assert rows["conll2000", "kernel", "words"] == "measured,exact,93.48,90.00,0.00,2,pos"
    assert rows["conll2000", "manual", "rich"] == "not run,exact,,,,,"
    assert rows["conll2001", "adaboost", ""] == "cited,exact,83.71,,,,"
    assert rows["ontonotes_en", "efg", ""] == "not run,exact,63.37,,,,"
    assert rows["floresta", "efg", ""] == "measured,stand-in,87.72,99.00,,1,"
    assert ("mine", "'=1+1", "") in rows
    assert not [key for key in rows if "degree" in key[2]], "development scores are no results"


def test_the_first_table_pairs_efg_with_its_baseline(files):
    row = cells_of(files["tables/efg_against_other_generators.md"], "English chunking")
    assert (row["Published: error reduction"], row["Measured: error reduction"]) == ("9.8%", "50.0%")
    assert (row["Measured: EFG"], row["Measured: difference"]) == ("95.00 ± 1.41", "+5.00 [+5.00, +5.00]")


def test_only_a_score_on_the_same_data_is_set_against_another_authors(files):
    table = files["tables/esl_against_the_best_known.md"]
    assert cells_of(table, "Chunking, English")["Measured: error reduction"] == "30.9%"
    assert cells_of(table, "Chunking, Portuguese")["Measured: error reduction"] == ""
    assert "not comparable" in table


def test_the_multilingual_mean_waits_for_every_language():
    languages = [
        result(name, "coref", f"ontonotes_{name}", system("efg", [score]))
        for name, score in (("ar", 50), ("zh", 60), ("en", 70))
    ]
    key = ("coref", "ontonotes", "efg", "")
    assert collect_rows(languages[:2])[key].status == "not run"
    assert collect_rows(languages)[key].score == pytest.approx(60)


def test_another_spec_or_a_users_file_cannot_pass_for_a_row_of_the_papers():
    rival = result("a_rival", "chunk", "conll2000", system("efg", [10], "words"))
    own = replace(result("own", "pos", "brown", system("efg", [10])), is_catalogued=False)
    rows = collect_rows([rival, own, RESULTS[0]])
    assert rows["chunk", "conll2000", "efg", "words"].score == 95
    assert rows["chunk", "conll2000", "efg", "words, a_rival"].score == 10
    assert rows["pos", "brown", "efg", ""].status == "not run"


def test_systems_are_set_against_efg_on_the_same_data():
    systems = [system("basic", [90], "rich"), *RESULTS[0].measured, *RESULTS[2].systems]
    assert {key: found.reference.key for key, found in contrasts(systems).items()} == {
        ("kernel", "words"): ("efg", "words"),
        ("basic", "rich"): ("efg", "rich"),
        ("efg", "rich"): ("efg", "words"),
        ("kernel", "degree=2"): ("kernel", "degree=1"),
    }


def rival(name, score, variant="", trials=4, margin=1, seconds=2.0, part="test"):
    settings = {"features": {"kind": name.removeprefix("fr_").removesuffix("_published")}, "margin": margin}
    (run,) = system(name, [score], variant, part, settings=settings, trials=trials).runs
    return SystemResult.of([replace(run, train_seconds=seconds, best_epochs={"main": 2})])


def test_holms_adjustment_steps_down_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert holm([0.7, 0.6]) == [1, 1]


def test_a_baseline_meets_the_efg_that_was_treated_as_it_was():
    systems = [
        *(rival("efg", 90), rival("efg", 99, "other"), rival("manual", 91), rival("basic", 80)),
        *(rival("efg", 90, "dev", part="dev"), rival("kernel", 91, "dev", part="dev")),
        *(rival("fr_efg", 95), rival("fr_efg", 93, "plain", 0, 0), rival("fr_kernel", 92, "", 0, 0)),
        rival("kernel", 85, trials=2),
    ]
    found = duels([result("a", "chunk", "c", *systems)])
    assert [(d.label, d.baseline.system, d.difference.points, d.is_tuned_equally) for d in found] == [
        ("c chunk", "manual", -1, True),
        ("c chunk, fr, plain", "fr_kernel", 1, False),
        ("c chunk", "kernel", 5, False),
    ]


def test_a_lead_that_holds_alone_may_not_hold_among_many():
    efg = rival("efg", 90)
    counts = efg.runs[0].test.counts.copy()
    counts[:7, 0] -= 1
    manual = SystemResult.of([replace(rival("manual", 90).runs[0], test=Evaluation("F1", counts))])
    one = result("a", "chunk", "c", efg, manual)
    assert [duel.verdict for duel in duels([one])] == ["ahead"]
    assert [duel.verdict for duel in duels([one] * 4)] == ["level"] * 4


def test_the_answer_to_the_question_follows_the_results():
    assert answer(RESULTS) is None
    results = [
        result(
            "a",
            "chunk",
            "<b>",
            rival("efg", 92, seconds=6),
            rival("manual", 90),
            rival("kernel", 93, trials=0),
        ),
        result("b", "pos", "d", rival("efg", 90), rival("manual", 90), rival("efg_published", 80)),
    ]
    manual, unequal, original = answer(results).sentences
    assert (
        "ahead in 1 of 2 comparisons, level in 1 and behind in 0. It is ahead on <b> chunk (+2.00)." in manual
    )
    assert "training time is 2.00 times the baseline's at the median, in a range of 1.00 to 3.00" in manual
    assert "It is behind on <b> chunk (-1.00 against the kernel)." in unequal
    assert "ahead in 0 of 1 comparison, level in 0 and behind in 1" in original
    files = report_files(results)
    assert "| behind † | 4 / 0 |" in files["README.md"]
    assert "&lt;b&gt; chunk" in files["tables/efg_minus_baselines.svg"]
    assert not [name for name in ("README.md", "report.html") if "<b>" in files[name]]


def test_the_page_loads_nothing_and_names_stay_text(files):
    page = files["report.html"]
    assert not re.findall(r"""<script|\bsrc=|href="(?!#|data:)|url\((?!#)""", page)
    assert "<b>" not in page
    assert all(text in page for text in ("&lt;b&gt; pos[0]", ">$x$</text>", ">features.degree</text>"))


def test_words_stay_text_in_markdown_and_latex():
    table = Table("t", "T", [("", "word"), ("a&b", "n")], [[word, "1"] for word in AWKWARD])
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    cells = [token.children for token in parser.parse(to_markdown(table)) if token.type == "inline"]
    assert [[child.content for child in cell] for cell in cells[3::2]] == [[word] for word in AWKWARD]
    body = to_latex(table).split("\\midrule\n")[1].splitlines()[: len(AWKWARD)]
    assert [line.removesuffix(r" & 1 \\") for line in body] == [
        *(r"\textless{}b\textgreater{}", "=1+1", r"\$x\$", r"a\textbar{}b", r"{*}a{*} \_b\_"),
        *(r"50\% \& \#1", "{[}x](y)", r"\textbackslash{}"),
    ]


def test_the_folder_is_the_same_each_time_and_only_its_own_files_are_removed(project, esl):
    def contents():
        return {path.as_posix(): path.read_bytes() for path in Path("reports").rglob("*.*")}

    write_result(Path("results/chunking_pt.json"), RESULTS[1])
    esl("report")
    Path("reports/specs/notes.md").write_text("mine")
    first = contents()
    esl("report")
    assert contents() == first
    Path("results/chunking_pt.json").unlink()
    esl("report")
    assert first.keys() - contents().keys() == {
        "reports/specs/chunking_pt.md",
        "reports/specs/chunking_pt.tex",
    }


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
