"""Templates, and the text formats that they are written in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from esl_lab.errors import EslError

BIAS = "bias"
MAX_TEMPLATES = 20_000

_SECTION = re.compile(r"\[([\w/-]+)\]")
_CRFPP_LINE = re.compile(r"([UB])(?:[^\s:]*:.*|\w*%x.*)?")
_CRFPP_MACRO = re.compile(r"%x\[\s*([+-]?\d{1,9})\s*,\s*(\d{1,9})\s*\]")


@dataclass(frozen=True)
class Template:
    """A conjunction of basic features; the empty one is a bias."""

    features: tuple[str, ...]
    gain: float | None = None
    """For EFG: the bits per training row that the splits behind it gained."""
    scale: float = 1.0
    """What its updates are multiplied by."""

    def __str__(self) -> str:
        return " ".join(self.features) or BIAS


@dataclass(frozen=True)
class WrittenTemplate:
    features: tuple[str, ...]
    family: str | None
    """The `[section]` that it stands under, if any."""
    place: str


def parse_templates(text: str, name: str, columns: Sequence[str] = ()) -> list[WrittenTemplate]:
    """Read the manual format or CRF++'s, whose `%x[row,col]` counts `columns` from 0.

    In the manual format a line lists the basic features of one template. A feature followed by `?` gives
    the template both with and without it, `[family]` starts a section, and `#` a comment.
    """
    written: list[WrittenTemplate] = []
    family = None
    for number, raw in enumerate(text.split("\n"), start=1):
        line, place = re.sub(r"(^|\s)#.*", "", raw).strip(), f"{name}, line {number}"
        if not line:
            continue
        if section := _SECTION.fullmatch(line):
            family = section[1]
        elif crfpp := _CRFPP_LINE.fullmatch(line):
            features = _crfpp_features(line, columns, place)
            if crfpp[1] == "U":
                written.append(WrittenTemplate(features, family, place))
            elif features:
                raise EslError(f"{place}: tag pairs cannot depend on the input; write a bare B, or U for B")
        else:
            names = [] if line == BIAS else re.sub(r"\[\s*\+?(-?\d+)\s*\]", r"[\1]", line).split()
            choices = [[(), (name[:-1],)] if name.endswith("?") else [(name,)] for name in names]
            if len(written) + 2 ** sum(len(choice) - 1 for choice in choices) > MAX_TEMPLATES:
                raise EslError(f"{place}: more than {MAX_TEMPLATES:,} templates")
            written += [WrittenTemplate(sum(parts, ()), family, place) for parts in product(*choices)]
    if not written:
        raise EslError(f"{name} holds no templates")
    return written


def _crfpp_features(line: str, columns: Sequence[str], place: str) -> tuple[str, ...]:
    macros = [(int(row), int(column)) for row, column in _CRFPP_MACRO.findall(line)]
    if len(macros) != line.count("%"):
        raise EslError(f"{place}: a macro is not of the form %x[row,column]")
    if any(column >= len(columns) for _, column in macros):
        raise EslError(f"{place}: the corpus has only the columns 0 to {len(columns) - 1}")
    return tuple(dict.fromkeys(f"{columns[column]}[{row}]" for row, column in macros))


def templates_text(templates: Mapping[str, Sequence[Template]]) -> str:
    """Each family's templates in the manual format, with any gain as a comment."""
    lines = []
    for family, members in templates.items():
        width = max((len(str(template)) for template in members), default=0)
        lines.append(f"[{family}]")
        lines += [str(t) if t.gain is None else f"{t!s:{width}}  # gain {t.gain:.4f}" for t in members]
    return "".join(f"{line}\n" for line in lines)
