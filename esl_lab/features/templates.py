"""Templates, and the text formats that they are written in."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from esl_lab.errors import EslError, suggestion
from esl_lab.features.rows import Family

BIAS = "bias"
MAX_TEMPLATES = 20_000

_SECTION = re.compile(r"\[([\w/-]+)\]")
_SETTING = re.compile(r"\s*#:\s*([\w.]+)\s*=(.*)")
_SCALE = re.compile(r"\s\*\s*(\d{1,20}(?:\.\d+)?(?:e-\d{1,2})?)$")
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
    scale: float = 1.0

    def resolved(self, family: Family) -> Template:
        """The template with its basic features in the family's order. Only a set can be named twice."""
        names = family.names
        for name in self.features:
            if name not in names:
                raise EslError(f"{self.place}: unknown basic feature {name!r}. {suggestion(name, names)}")
        sets = [name for name in self.features if family.features[names.index(name)].is_set]
        plain = set(self.features) - set(sets)
        return Template(tuple(sorted([*plain, *sets], key=names.index)), scale=self.scale)


@dataclass(frozen=True)
class WrittenSetting:
    """A model setting on a line of a template file, such as `#: learner.margin = 40`."""

    key: str
    value: Any
    place: str


def parse_templates(text: str, name: str, columns: Sequence[str] = ()) -> list[WrittenTemplate]:
    """Read the manual format or CRF++'s, whose `%x[row,col]` counts `columns` from 0.

    In the manual format a line lists the basic features of one template. A feature followed by `?` gives
    the template both with and without it, and a final `* 0.5` scales its updates. `[family]` starts a
    section, and `#` a comment.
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
            scale = 1.0
            if scaled := _SCALE.search(line):
                line, scale = line[: scaled.start()].strip(), float(scaled[1])
            names = [] if line == BIAS else re.sub(r"\[\s*\+?(-?\d+)\s*\]", r"[\1]", line).split()
            choices = [[(), (name[:-1],)] if name.endswith("?") else [(name,)] for name in names]
            if len(written) + 2 ** sum(len(choice) - 1 for choice in choices) > MAX_TEMPLATES:
                raise EslError(f"{place}: more than {MAX_TEMPLATES:,} templates")
            written += [WrittenTemplate(sum(parts, ()), family, place, scale) for parts in product(*choices)]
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


def parse_settings(text: str, name: str) -> list[WrittenSetting]:
    """The settings that a template file brings, whose values are written in JSON."""
    settings = []
    for number, line in enumerate(text.split("\n"), start=1):
        if found := _SETTING.fullmatch(line):
            place = f"{name}, line {number}"
            try:
                settings.append(WrittenSetting(found[1], json.loads(found[2]), place))
            except json.JSONDecodeError:
                raise EslError(
                    f'{place}: the value of {found[1]} must be JSON, such as 0.5, true or "bioes"'
                ) from None
    return settings


def settings_text(settings: Mapping[str, Any]) -> str:
    """The lines that `parse_settings` reads, from settings by their dotted keys."""
    return "".join(f"#: {key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())


def templates_text(templates: Mapping[str, Sequence[Template]], with_scales: bool = False) -> str:
    """Each family's templates in the manual format, with any gain as a comment."""
    lines = []
    for family, members in templates.items():
        texts = [f"{t} * {t.scale!r}" if with_scales and t.scale != 1 else str(t) for t in members]
        width = max(map(len, texts), default=0)
        lines.append(f"[{family}]")
        for text, template in zip(texts, members, strict=True):
            lines.append(text if template.gain is None else f"{text:{width}}  # gain {template.gain:.4f}")
    return "".join(f"{line}\n" for line in lines)
