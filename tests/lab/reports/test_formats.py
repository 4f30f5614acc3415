import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from esl_lab.lab.reports.latex import latex_document, to_latex
from esl_lab.lab.reports.markdown import to_markdown
from esl_lab.lab.reports.markup import Part, Table, Terms, quoted
from tests.fixtures.results import AWKWARD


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


@pytest.mark.parametrize("caption", ["# One", "- two", "3. Three", "[a]: b", "one\n\n# two", "    code"])
def test_a_caption_stays_a_paragraph_in_markdown(caption):
    html = MarkdownIt("commonmark").render(to_markdown(Part("p", "T", [], caption)))
    assert html.split() == f"<h2>T</h2> <p>{caption.strip()}</p>".split()


def test_a_published_number_is_never_rounded():
    assert [quoted(80.1), quoted(91.456), quoted(4.5, 1, "%")] == ["80.10", "91.456", "4.5%"]


def test_a_wide_table_is_cut_between_groups_and_each_piece_names_its_rows():
    header = [("", "name"), *((group, str(n)) for group in "ab" for n in range(6))]
    first, second = Table("t", "T", header, [["row", *map(str, range(12))]]).narrow_pieces()
    assert (first.groups, second.groups) == ([("", 1), ("a", 6)], [("", 1), ("b", 6)])
    assert second.rows == [["row", *map(str, range(6, 12))]]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_whatever_the_words_and_however_long_the_table(tmp_path):
    words = [
        *AWKWARD,
        r"\input{nowhere}",
        "}{",
        "a]b",
        "中文 😀 Жук",
        "α ≤ ½ «ça» ąłő",
        "a\n\nb\x00",
        "--set ~^`\"'",
    ]
    text = " ".join(words)
    rows = [[word, word * 9, "1"] for word in words] * 6
    table = Table("a b%", text, [("", text), (text, "x"), (text, text[:30])], rows, [text], text, {0: text})
    terms = Terms(dict.fromkeys(words, text))
    (tmp_path / "whole.tex").write_text(
        latex_document(Part("r", text, [Part("p", text, [table, terms], text)]))
    )
    (tmp_path / "table.tex").write_text(to_latex(table))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\listoftables\input{table}\end{document}"
    )
    # The second pass over the paper reads the captions back from the list of tables.
    for name in ("whole", "paper", "paper"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        assert name == "paper" or "Float too large" not in done.stdout
