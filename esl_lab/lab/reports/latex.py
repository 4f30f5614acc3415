"""The report as LaTeX: tables to `\\input` into a paper, and a document that holds everything."""

import re
import textwrap
import unicodedata

from esl_lab.lab.reports.markup import GENERATED, Block, Part, Plot, Table, Terms

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_SYMBOLS = {"±": "pm", "÷": "div", "×": "times", "≤": "leq", "≥": "geq", "≈": "approx", "→": "rightarrow"}
_SYMBOLS |= {chr(ord("α") + place): name for place, name in enumerate(_GREEK.split()) if name != "-"}
_ESCAPES = (
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {symbol: f"$\\{name}$" for symbol, name in (_SYMBOLS | {"Δ": "Delta"}).items()}
    # LaTeX's default font encoding lacks these letters.
    | {letter: f"{{\\fontencoding{{T1}}\\selectfont {letter}}}" for letter in "«»‹›„‚ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ˛"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "†": r"\dag{}",
        # After `\\`, a bracket or star would be read as its argument.
        "[": "{[}",
        "*": "{*}",
    }
)
_KNOWN_TO_LATEX = re.compile(r"[ -~\xa1-\xff‘’“”–—…]")
# pdfLaTeX stops at a letter that no package has set up, such as a Chinese one, so it gets the letter's code.
_ANY_LETTER = (
    r"\providecommand{\eslletter}[2]{\ifdefined\Umathchar#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}"
)
_LETTERS_IN_A_LINE = 32
_MOST_LINES = 42
"""A float cannot run over a page, so a longer table is cut into several."""
_SECTIONS = ("section", "subsection", "subsubsection")


def latex_text(text: str) -> str:
    def escape(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        if _KNOWN_TO_LATEX.fullmatch(character):
            return character
        if character.isspace() or unicodedata.category(character) == "Cc":
            return " "
        return f"\\eslletter{{{character}}}{{{ord(character):04X}}}"

    escaped = "".join(map(escape, unicodedata.normalize("NFC", text)))
    # Two hyphens, as in an option, must not become a dash.
    return re.sub("-(?=-)", "-{}", escaped)


def _alignment(table: Table) -> str:
    """Columns of long texts wrap, so that they do not shrink the whole table."""
    columns = zip(table.is_prose, table.is_numeric, strict=True)
    return "".join("p{15em}" if is_prose else "r" if is_numeric else "l" for is_prose, is_numeric in columns)


def _line(table: Table, cells: list[str]) -> str:
    cells = [
        rf"\raggedright {cell}" if is_prose else cell
        for cell, is_prose in zip(cells, table.is_prose, strict=True)
    ]
    # Unlike `\\`, this still ends the row after `\raggedright`.
    return " & ".join(cells) + (r" \tabularnewline" if table.is_prose[-1] else r" \\")


def _cell(text: str, is_numeric: bool) -> str:
    """A negative number has a minus sign, which is longer than a hyphen."""
    return latex_text(re.sub(r"(?<!\w)-(?=\d)", "−", text) if is_numeric else text)


def _heading(table: Table, column: int) -> str:
    """A heading is broken into lines where it would make its column wider."""
    heading = table.header[column][1]
    lines = textwrap.wrap(heading, max(9, *(len(row[column]) for row in table.rows)), break_long_words=False)
    if len(lines) < 2 or table.is_prose[column]:
        return latex_text(heading)
    side, stacked = "r" if table.is_numeric[column] else "l", r"\\".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _header_lines(table: Table) -> list[str]:
    spans, rules, first = [], [], 1
    for group, length in table.groups:
        spans.append(rf"\multicolumn{{{length}}}{{c}}{{{latex_text(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + length - 1}}}")
        first += length
    headings = _line(table, [_heading(table, column) for column in range(len(table.header))])
    return [" & ".join(spans) + r" \\", " ".join(rules), headings] if rules else [headings]


def _caption(title: str, caption: str) -> str:
    stop = "" if title.endswith((".", "?", "!")) else "."
    return rf"\caption{{{latex_text(f'{title}{stop} {caption}' if caption else title)}}}"


def _tabular(table: Table, places: range) -> list[str]:
    lines = [
        r"\par\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\small%",
        rf"\begin{{tabular}}{{{_alignment(table)}}}",
        r"\toprule",
        *_header_lines(table),
        r"\midrule",
    ]
    for place in places:
        if place in table.subheadings:
            subheading = latex_text(table.subheadings[place])
            lines.append(
                rf"\addlinespace\multicolumn{{{len(table.header)}}}{{l}}{{\emph{{{subheading}}}}} \\"
            )
        lines.append(_line(table, list(map(_cell, table.rows[place], table.is_numeric))))
    return [*lines, r"\bottomrule", r"\end{tabular}}"]


def _pages(pieces: list[Table]) -> list[range]:
    """The rows of each float. A wrapped row takes several lines, and the pieces stand one above the other."""
    pages, first, n_lines = [], 0, 0
    for place in range(len(pieces[0].rows)):
        height = sum(1 + max(map(len, piece.rows[place])) // _LETTERS_IN_A_LINE for piece in pieces)
        if n_lines and n_lines + height > _MOST_LINES:
            pages.append(range(first, place))
            first, n_lines = place, 0
        n_lines += height
    return [*pages, range(first, len(pieces[0].rows))]


def _table_floats(table: Table) -> list[str]:
    pieces, lines = table.narrow_pieces(), []
    for places in _pages(pieces):
        lines += [r"\begin{table}[!htbp]", r"\centering"]
        if places.start == 0:
            lines += [_caption(table.title, table.caption), rf"\label{{{_label(table.name)}}}"]
        else:
            lines.append(_caption(f"{table.title} (continued)", ""))
        lines += [line for piece in pieces for line in _tabular(piece, places)]
        if table.notes and places.stop == len(table.rows):
            lines.append(rf"\par\smallskip\raggedright\footnotesize {latex_text(' '.join(table.notes))}")
        lines.append(r"\end{table}")
    return lines


def _label(name: str) -> str:
    return f"tab:{re.sub('[^A-Za-z0-9]+', '-', name)}"


def _file(comment: str, lines: list[str]) -> str:
    text = "\n".join(lines) + "\n"
    preamble = f"{_ANY_LETTER}\n" if r"\eslletter" in text else ""
    return f"% {GENERATED} {comment}\n{preamble}{text}"


def to_latex(table: Table) -> str:
    """A `table` environment, whose label is `tab:NAME`."""
    return _file(r"Needs \usepackage{booktabs,graphicx}.", _table_floats(table))


def _block_lines(block: Block, depth: int) -> list[str]:
    if isinstance(block, Table):
        return _table_floats(block)
    if isinstance(block, Plot):
        size = r"width=0.85\linewidth,height=0.6\textheight,keepaspectratio"
        picture = rf"\includegraphics[{size}]{{figures/{block.name}.pdf}}"
        caption = _caption(block.title, block.caption)
        return [r"\begin{figure}[!htbp]", r"\centering", picture, caption, r"\end{figure}"]
    if isinstance(block, Terms):
        terms = block.definitions.items()
        items = [rf"\item[{{{latex_text(term)}}}] {latex_text(meaning)}" for term, meaning in terms]
        return [r"\begin{description}", *items, r"\end{description}"]
    if isinstance(block, Part):
        lines = [rf"\{_SECTIONS[depth]}*{{{latex_text(block.title)}}}", latex_text(block.introduction), ""]
        lines += [line for inner in block.blocks for line in _block_lines(inner, depth + 1)]
        # This puts out the part's floats, of which LaTeX can hold back only so many.
        return [*lines, r"\clearpage"]
    return []


def latex_document(report: Part) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\begin{document}",
        rf"\begin{{center}}\LARGE {latex_text(report.title)}\end{{center}}",
        latex_text(report.introduction),
        "",
        *(line for block in report.blocks for line in _block_lines(block, depth=0)),
        r"\end{document}",
    ]
    return _file("Compile it in this folder: pdflatex report.tex", lines)
