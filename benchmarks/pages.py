"""A section's tables as a Markdown page."""

import os
import platform
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from llvmlite.binding import get_host_cpu_name

from benchmarks.inputs import Bench

Row = dict[str, Any]


class Table(NamedTuple):
    title: str
    rows: list[Row]
    method: str = ""


def cell(value: Any) -> str:
    """Measurements keep three significant figures. Scores come as strings."""
    if isinstance(value, float):
        return f"{float(f'{value:.3g}'):,.12g}" if value >= 0.1 else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _markdown(table: Table) -> str:
    names = list(dict.fromkeys(name for row in table.rows for name in row))
    lines = [
        names,
        ["---"] * len(names),
        *([cell(row.get(name, "")) for name in names] for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines if line)
    return "\n\n".join(filter(None, [f"## {table.title}", table.method, grid]))


def page(section: str, description: str, tables: Sequence[Table], bench: Bench) -> str:
    title, _, method = description.strip().partition("\n\n")
    command = (
        f"uv run python -m benchmarks {section}" + " --quick" * bench.quick + " --dev-only" * bench.dev_only
    )
    origin = (
        f"Written by `{command}` on {date.today()}: {platform.system()}, Python {platform.python_version()}, "
        f"{os.cpu_count()} {get_host_cpu_name()} cores, load average {os.getloadavg()[1]:.1f}. "
        "Times are CPU time unless marked." + " A quick trial's figures mean nothing." * bench.quick
    )
    parts = [f"# {title.rstrip('.')}", origin, method, *map(_markdown, tables)]
    return "\n\n".join(filter(None, parts)) + "\n"
