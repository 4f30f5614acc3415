"""The picture of the worked example in methods.md: rows, tree, templates and features."""

from collections.abc import Iterator

ROWS = [
    ("moved", "to", "long", "LOC"),
    ("moved", "to", "short", "LOC"),
    ("spoke", "to", "long", "PER"),
    ("spoke", "to", "short", "PER"),
    ("moved", "for", "long", "ORG"),
    ("spoke", "for", "short", "ORG"),
    ("moved", "in", "short", "LOC"),
    ("spoke", "in", "long", "LOC"),
]
_INK, _GREY, _PREPOSITION, _VERB = "#1f2328", "#656d76", "#0b62a4", "#b3510a"
_COLUMNS = {"verb": _VERB, "preposition": _PREPOSITION, "length": _GREY, "type": _INK}


def efg_picture() -> str:
    shapes = "\n".join([*_rows(), *_tree(), *_templates(), *_features()])
    # The background is painted, so that the picture also reads on a dark page.
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="760" height="530" viewBox="0 0 760 530" '
        'font-family="Helvetica, Arial, sans-serif" font-size="15">\n'
        f'<rect width="760" height="530" rx="8" fill="white"/>\n{shapes}\n</svg>\n'
    )


def _text(x: int, y: int, words: str, colour: str = _INK, anchor: str = "start", weight: int = 400) -> str:
    return (
        f'<text x="{x}" y="{y}" fill="{colour}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'
    )


def _line(start: tuple[int, int], end: tuple[int, int]) -> str:
    return f'<path d="M{start[0]} {start[1]}L{end[0]} {end[1]}" stroke="{_GREY}"/>'


def _box(x: int, y: int, words: str, colour: str) -> str:
    """A label in a frame, centred on the point."""
    width = 24 + 8 * len(words)
    frame = f'x="{x - width // 2}" y="{y - 14}" width="{width}" height="28" rx="6"'
    return f'<rect {frame} fill="white" stroke="{colour}"/>' + _text(x, y + 5, words, colour, "middle")


def _rows() -> Iterator[str]:
    yield _text(24, 34, "1. Rows of basic features", weight=700)
    yield _line((24, 74), (330, 74))
    for column, (x, name) in enumerate(zip((24, 96, 206, 286), _COLUMNS, strict=True)):
        yield _text(x, 66, name, _COLUMNS[name], weight=700)
        for number, row in enumerate(ROWS):
            yield _text(x, 96 + 22 * number, row[column], _COLUMNS[name])


def _tree() -> Iterator[str]:
    yield _text(400, 34, "2. A tree that predicts the type", weight=700)
    root, split = (590, 72), (490, 156)
    leaves = {"for": (590, 156, "ORG"), "in": (690, 156, "LOC")}
    leaves |= {"moved": (440, 238, "LOC"), "spoke": (540, 238, "PER")}
    for value, (x, y, _) in [("to", (*split, "")), *leaves.items()]:
        parent, colour = (root, _PREPOSITION) if y == split[1] else (split, _VERB)
        yield _line(parent, (x, y))
        middle, height = (parent[0] + x) // 2, (parent[1] + y) // 2 + 2
        if x < parent[0]:
            yield _text(middle - 10, height, value, colour, "end")
        else:
            yield _text(middle + 10, height, value, colour)
    yield _box(*root, "preposition", _PREPOSITION)
    yield _box(*split, "verb", _VERB)
    for x, y, label in leaves.values():
        yield _box(x, y, label, _INK)


def _templates() -> Iterator[str]:
    yield _text(24, 304, "3. A template for each path of splits", weight=700)
    yield _box(80, 342, "preposition", _PREPOSITION) + _text(214, 347, "the root's split", _GREY)
    yield _box(52, 402, "verb", _VERB) + _box(142, 402, "preposition", _PREPOSITION)
    yield _text(214, 407, "the path to the second", _GREY)
    yield _box(52, 494, "verb", _VERB) + _text(214, 499, "that path without its root", _GREY)


def _features() -> Iterator[str]:
    yield _text(400, 304, "4. A feature for each combination of values", weight=700)
    verbs, prepositions = (list(dict.fromkeys(row[column] for row in ROWS)) for column in (0, 1))
    for y in (372, 468):
        yield _line((24, y), (736, y))
    for column, preposition in enumerate(prepositions):
        yield _text(400 + 116 * column, 347, preposition, _PREPOSITION)
        for line, verb in enumerate(verbs):
            pair = f'{verb} + <tspan fill="{_PREPOSITION}">{preposition}</tspan>'
            yield _text(400 + 116 * column, 407 + 32 * line, pair, _VERB)
    for column, verb in enumerate(verbs):
        yield _text(400 + 116 * column, 499, verb, _VERB)
