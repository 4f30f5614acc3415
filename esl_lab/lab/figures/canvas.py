"""Figures in one style, which need no pyplot and show themselves in a notebook."""

import io
import unicodedata
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from esl_lab.errors import EslError, suggestion
from esl_lab.files import PathLike, atomic_write

# After Okabe and Ito, so that blue and red stay apart for readers with any colour vision.
BLUE, RED, ORANGE, GREY = "#0072b2", "#d6402c", "#e69f00", "#6b7280"
COLOURS = (BLUE, RED, "#009e73", ORANGE, "#cc79a7", "#56b4e9", GREY)
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#9ca3af",
    "axes.formatter.useoffset": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    # Words such as `$x$` stay words.
    "text.parse_math": False,
    # The same figure gives the same file, with its text as text.
    "svg.fonttype": "none",
    "svg.hashsalt": "esl",
    # Publishers refuse matplotlib's default, Type 3 fonts.
    "pdf.fonttype": 42,
}

# matplotlib's own font has no Chinese. These come with Linux, macOS and Windows.
_EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "Microsoft YaHei",
)

_AXIS_NAMES = {
    "dev_score": "development score",
    "gain": "information gain, bits per row",
    "lost": "score lost without it",
    "mass": "share of the weight",
    "train_seconds": "training time, seconds",
}

P = ParamSpec("P")


def width_in_letters(text: str) -> int:
    """A Chinese, Japanese or Korean character takes the room of two letters."""
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


class Picture(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        for text in self.findobj(Text):
            if width_in_letters(text.get_text()) > len(text.get_text()):
                installed = [name for name in _EAST_ASIAN_FONTS if name in font_manager.get_font_names()]
                text.set_fontfamily(list(dict.fromkeys(text.get_fontfamily() + installed)))
        with mpl.rc_context(_STYLE):
            super().savefig(*arguments, **options)

    def save_png(self, path: PathLike) -> None:
        with atomic_write(path) as file:
            self.savefig(file, format="png", dpi=120)

    def to_svg(self) -> str:
        """An `<svg>` element to put in a page."""
        buffer = io.StringIO()
        self.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return "<svg" + buffer.getvalue().partition("<svg")[2]

    def to_pdf(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer")))
        return buffer.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=180)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * 100)}


def styled(draw: Callable[P, Picture]) -> Callable[P, Picture]:
    @wraps(draw)
    def in_style(*arguments: P.args, **options: P.kwargs) -> Picture:
        with mpl.rc_context(_STYLE):
            return draw(*arguments, **options)

    return in_style


def canvas(width: float, height: float) -> tuple[Picture, Axes]:
    """In inches."""
    picture = Picture((width, height), layout="constrained")
    return picture, picture.add_subplot()


def panels(
    count: int, width: float = 3.2, share_y: bool = False, height: float = 3.2, most_in_a_row: int = 4
) -> tuple[Picture, list[Axes]]:
    """Each is `width` by `height` inches."""
    n_columns, n_rows = min(count, most_in_a_row), -(-count // most_in_a_row)
    picture = Picture((max(6.0, width * n_columns), 0.5 + height * n_rows), layout="constrained")
    grid = list(picture.subplots(n_rows, n_columns, sharey=share_y, squeeze=False).flat)
    for unused in grid[count:]:
        unused.remove()
    return picture, grid[:count]


def check_columns(table: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in table.columns:
            raise EslError(f"the table has no column {name!r}. {suggestion(name, table.columns)}")


def axis_name(column: str) -> str:
    return _AXIS_NAMES.get(column, column if "." in column else column.replace("_", " "))


def shortened(label: str, most: int) -> str:
    """A long label would squeeze the axes. It loses its middle, since variants differ at their ends."""
    return label if len(label) <= most else f"{label[: most // 2]}…{label[-(most // 2) + 1 :]}"


def log_axis(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high < 6 * low:
        # So narrow a range may hold no round number of a logarithmic scale.
        axes.xaxis.set_major_locator(MaxNLocator(4))
    else:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def blank_canvas(width: float, height: float) -> tuple[Picture, Axes]:
    """Axes without ticks that fill the figure, and whose units are inches."""
    picture = Picture((width, height))
    axes = picture.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return picture, axes
