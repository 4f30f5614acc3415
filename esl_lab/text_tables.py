"""Plain tables for standard output, which are never cut or wrapped."""

from collections.abc import Collection, Mapping, Sequence


def text_table(rows: Sequence[Mapping[str, str]], left: Collection[str] = ()) -> str:
    """Columns that are empty throughout are left out, and those not named in `left` align right."""
    names = [
        name
        for name in dict.fromkeys(key for row in rows for key in row)
        if any(row.get(name) for row in rows)
    ]
    widths = {name: max(len(name), *(len(row.get(name, "")) for row in rows)) for name in names}
    lines = [{name: name for name in names}, {name: "-" * widths[name] for name in names}, *rows]
    return "\n".join(
        "  ".join(
            f"{line.get(name, ''):{'<' if name in left else '>'}{widths[name]}}" for name in names
        ).rstrip()
        for line in lines
    )
