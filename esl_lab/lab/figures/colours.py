"""One colour for each system, wherever it is drawn, and a mark for each of its variants."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from esl_lab.lab.figures.canvas import COLOURS

Colours = Mapping[str, str]
"""By a system's name."""

_GENERATORS = dict(zip(("efg", "manual", "kernel", "basic"), COLOURS, strict=False))
# Those that are easiest to tell apart come first. The generators' own are lent only as a last resort.
_PALETTE = (
    *("#cc79a7", "#7b3294", "#56b4e9", "#8c510a", "#999933", "#111827", "#882255", "#9ca3af"),
    *("#44aa99", "#fb9a99", "#117733", "#332288", *_GENERATORS.values()),
)
_MARKERS = "os^DvP<X>*"
_DASHES = ("-", "--", ":", "-.")


def system_colours(groups: Iterable[Sequence[str]]) -> dict[str, str]:
    """From each group of systems that may be drawn together, such as a spec's.

    The four usual generators have the same colours in every project. If there are more systems than
    colours, a colour is shared only by systems that are never in one group.
    """
    neighbours: dict[str, set[str]] = {}
    for group in groups:
        for name in group:
            neighbours.setdefault(name, set()).update(group)
    colours = {name: colour for name, colour in _GENERATORS.items() if name in neighbours}
    for name, others in neighbours.items():
        if name not in colours:
            nearby = Counter(colours[other] for other in others if other in colours)
            overall = Counter(colours.values())
            colours[name] = min(_PALETTE, key=lambda colour: (nearby[colour], overall[colour]))
    return colours


def variant_marks(variants: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A marker and a kind of line for each."""
    marks = zip(cycle(_MARKERS), cycle(_DASHES))
    return dict(zip(dict.fromkeys(variants), marks, strict=False))
