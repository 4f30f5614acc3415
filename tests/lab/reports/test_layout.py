from pathlib import Path

import pytest

from esl_lab.errors import EslError, EslWarning
from esl_lab.lab.reports.embedding import embedded_files
from esl_lab.lab.reports.layout import Layout, project_layout
from esl_lab.lab.reports.markup import Table
from esl_lab.lab.reports.project import Project
from esl_lab.lab.reports.tables import laid_out_table
from tests.fixtures.results import cells_of, result, system

TABLE = (
    "tables:\n  main:\n    title: Main\n    spec: a\n    rows:\n      Ours: {system: efg, baseline: manual}\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "report.yaml").write_text(text)
        return project_layout(tmp_path)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titel: Mine", "line 1: titel: unknown key. Did you mean 'title'?"),
        (TABLE.replace("baseline", "baselin"), "line 6: tables.main.rows.Ours.baselin: unknown key"),
        (TABLE + "    columns: [name, scores]", "line 7: .*unknown column 'scores'. Did you mean 'score'?"),
        (TABLE + "    claims: {wins: {row: Our}}", "no row 'Our'. Did you mean 'Ours'?"),
        (TABLE + "    claims: {wins: {row: Ours}}", "needs a row with a published figure"),
        (TABLE.replace("    spec: a\n", ""), "name the spec"),
        (TABLE + "      Theirs: {cited: smith}", "needs its published score"),
        (TABLE.replace("main:", "../main:"), "only letters, digits"),
        ("include: [report.yaml]", "including itself"),
        ("include: nowhere.yaml", "nowhere.yaml: No such file"),
        ("- a list", "must map keys"),
    ],
)
def test_a_slip_is_named_with_its_place(read, text, message):
    with pytest.raises(EslError, match=message):
        read(text)


def test_a_file_adds_to_those_that_it_includes(read):
    layout = read(f"include: papers\ntitle: 2027\nnames: {{kernel: SVM}}\nspecs:\n{TABLE}")
    assert list(layout.tables)[3:] == ["chunking_by_filtering_and_ranking", "main"]
    assert (layout.title, layout.name("kernel"), layout.name("manual")) == ("2027", "SVM", "Manual templates")


def test_a_table_takes_its_scores_from_the_results_and_names_a_system_that_they_lack(read):
    layout = read(TABLE + "      Lost: efgg\n")
    project = Project(layout, [result("a", "chunk", "c", system("efg", [94, 96]), system("manual", [90]))])
    with pytest.warns(EslWarning, match="'efgg', which the result of a lacks. Did you mean 'efg'"):
        table = laid_out_table(project, "main", layout.tables["main"])
    assert table.rows[0] == ["Ours", "95.00 ± 1.41", "90.00", "+5.00 [+5.00, +5.00]", "ahead"]
    assert cells_of(table, "Lost")["Score"] == "not run"


MARKED = "Before.\r\n<!-- esl table: main -->\r\n| old |\r\n<!-- end of esl table -->\r\nAfter.\r\n"


def embedded(folder, text):
    path = Path(folder, "README.md")
    path.write_bytes(text.encode())
    tables = {"main": Table("main", "", [("", "a")], [["new"]])}
    return embedded_files(folder, Layout(embed_in=["README.md"]), tables).get(path, b"").decode()


def test_an_embedded_table_is_replaced_and_nothing_around_it(tmp_path):
    updated = embedded(tmp_path, MARKED)
    assert updated == MARKED.replace("| old |\r\n", "\r\n| a |\r\n| --- |\r\n| new |\r\n\r\n")
    assert embedded(tmp_path, updated) == ""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("| old |", "My own words.", "line 2: only a table may stand"), ("main", "mian", "Did you mean 'main'")],
)
def test_no_text_of_the_users_is_lost_to_an_embedded_table(tmp_path, old, new, message):
    with pytest.raises(EslError, match=message):
        embedded(tmp_path, MARKED.replace(old, new))
