"""Keeping the report's tables up to date inside a Markdown file of the user's, such as a README."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from esl_lab.errors import EslError, suggestion
from esl_lab.lab.reports.layout import Layout
from esl_lab.lab.reports.markdown import table_lines
from esl_lab.lab.reports.markup import Table

_OPENING = re.compile(r"^<!-- esl table: (\S+) -->\r?$", re.MULTILINE)
_CLOSING = "<!-- end of esl table -->"
# Only a table may lie between the marks, so that a forgotten closing mark never costs the user any text.
_BLOCK = re.compile(rf"\n(?:\|.*\n|[ \t\r]*\n)*(?={_CLOSING})")


def embedded_files(root: Path, layout: Layout, tables: Mapping[str, Table]) -> dict[Path, bytes]:
    """The new contents of each file under `embed_in` whose tables have changed."""
    # A comparison has no tables until its systems have run.
    expected = [f"{name}{suffix}" for name in layout.comparisons for suffix in ("", "_summary")]
    changed = {}
    for name in layout.embed_in:
        path = root / name
        if not path.resolve().is_relative_to(root.resolve()):
            raise EslError(f"embed_in: {name} lies outside the project")
        contents = _with_tables(path, tables, expected)
        if contents != path.read_bytes():
            changed[path] = contents
    return changed


def _with_tables(path: Path, tables: Mapping[str, Table], expected: Sequence[str]) -> bytes:
    try:
        text = path.read_bytes().decode()
    except UnicodeError as error:
        raise EslError(f"{path} is not UTF-8 text, so no table is embedded in it") from error
    newline = "\r\n" if "\r\n" in text else "\n"
    # From the end, so that the places of the earlier marks stay right.
    for opening in reversed(list(_OPENING.finditer(text))):
        name, block = opening[1], _BLOCK.match(text, opening.end())
        line = text.count("\n", 0, opening.start()) + 1
        place = f"{path}, line {line}"
        if name not in tables and name not in expected:
            raise EslError(f"{place}: the report has no table {name!r}. {suggestion(name, tables)}")
        if block is None:
            raise EslError(f"{place}: only a table may stand between this mark and {_CLOSING}")
        lines = f"\n{table_lines(tables[name])}\n\n" if name in tables else ""
        text = text[: block.start() + 1] + lines.replace("\n", newline) + text[block.end() :]
    return text.encode()
