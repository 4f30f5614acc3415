"""HTML for notebooks, in which every word stays text."""

from collections.abc import Iterable, Sequence
from html import escape

# JupyterLab typesets `$x$` as mathematics unless an element has this class.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def html_paragraph(text: str) -> str:
    return f'<p class="{_NO_MATHS}"><strong>{escape(text)}</strong></p>'


def html_block(html: str) -> str:
    """Around markup whose words are already escaped."""
    return f'<div class="{_NO_MATHS}">{html}</div>'


def html_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    def cell(text: str, tag: str) -> str:
        # A tag such as B-NP must not break at its hyphen.
        wrap = "nowrap" if tag == "td" and len(text) < 25 else "normal"
        return f'<{tag} style="text-align:left;white-space:{wrap}">{escape(text)}</{tag}>'

    def line(values: Sequence[object], tag: str) -> str:
        return "".join(cell(str(value), tag) for value in values)

    head = f"<thead><tr>{line(header, 'th')}</tr></thead>" if header else ""
    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in rows)
    return f'<table class="{_NO_MATHS}" style="margin-left:0">{head}<tbody>{body}</tbody></table>'
