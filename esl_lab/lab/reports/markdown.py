"""The report as Markdown, in which every word stays text."""

import re
from collections.abc import Iterable

from esl_lab.lab.reports.markup import Block, Part, Plot, Table, Terms

_SPECIAL = re.compile(r"[\\`*|<>$&~]|(?<!\w)_|_(?!\w)|\](?=[(:])")
_STARTS_A_BLOCK = re.compile(r"^(\d*)([-+#=]|(?<=\d)[.)])")


def markdown_text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _paragraph(text: str) -> str:
    """At the start of a line, some more characters would begin a heading or a list."""
    return _STARTS_A_BLOCK.sub(r"\1\\\2", markdown_text(text).strip())


def _joined(pieces: Iterable[str]) -> str:
    return "\n\n".join(piece.rstrip("\n") for piece in pieces if piece) + "\n"


def table_lines(table: Table) -> str:
    """The grid alone, without title, caption or notes."""

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        line([markdown_text(heading) for heading in table.headings]),
        line(["---:" if is_numeric else "---" for is_numeric in table.is_numeric]),
    ]
    for place, row in enumerate(table.rows):
        if place in table.subheadings:
            lines.append(line([f"**{markdown_text(table.subheadings[place])}**"] + [""] * (len(row) - 1)))
        lines.append(line([markdown_text(cell) for cell in row]))
    return "\n".join(lines)


def to_markdown(block: Block, depth: int = 2, with_title: bool = True) -> str:
    """`depth` is the level of its heading. Lists of templates are for the HTML page alone."""
    if isinstance(block, Terms):
        terms = block.definitions.items()
        return "\n".join(f"- **{markdown_text(term)}**: {markdown_text(meaning)}" for term, meaning in terms)
    if isinstance(block, Plot):
        return _joined([f"![](figures/{block.name}.svg)", _paragraph(f"{block.title}. {block.caption}")])
    if not isinstance(block, Table | Part):
        return ""
    heading = f"{'#' * depth} {markdown_text(block.title)}" if with_title else ""
    if isinstance(block, Table):
        notes = "\n".join(f"- {_paragraph(note)}" for note in block.notes)
        return _joined([heading, _paragraph(block.caption), table_lines(block), notes])
    inner = [
        to_markdown(one, depth + 1, with_title=not isinstance(one, Table) or one.title != block.title)
        for one in block.blocks
    ]
    return _joined([heading, _paragraph(block.introduction), *inner])
