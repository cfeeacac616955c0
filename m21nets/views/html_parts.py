"""Tables, headings and pictures as plain HTML for notebooks.

Colours of text and background are left to the notebook, which may be dark.
"""

import base64
import html
from collections.abc import Iterable, Sequence

from m21nets.views.text import printable

MOST_ROWS = 30
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset text between two $


class Markup(str):
    """HTML of our own. Every other value is escaped on its way into a table."""


def image(kind: str, contents: bytes, description: str = "") -> Markup:
    """A picture that is held in the page, on white so that dark ink shows."""
    source = f"data:image/{kind};base64,{base64.b64encode(contents).decode()}"
    style = "max-width:100%;background:white"
    return Markup(f'<img src="{source}" alt="{description}" style="{style}">')


def heading(name: str, *facts: str) -> str:
    """A name in bold, and some facts after it."""
    listed = "".join(f" · {escaped(fact)}" for fact in facts if fact)
    return f'<p class="{_NO_FORMULAS}"><b>{escaped(name)}</b>{listed}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[object]], total: int = 0) -> str:
    """Some rows, and how many of the `total` are left out."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "".join(f'<{tag} style="text-align:left">{escaped(cell)}</{tag}>' for cell in cells)

    body = [f"<tr>{line('td', row)}</tr>" for row in rows]
    more = f"<p>and {total - len(body):,} more</p>" if total > len(body) else ""
    head = f"<thead><tr>{line('th', header)}</tr></thead>"
    return f'<table class="{_NO_FORMULAS}">{head}<tbody>{"".join(body)}</tbody></table>{more}'


def escaped(value: object) -> str:
    """Any value as text in a page."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{round(value, 3):.10g}"
    return "" if value is None else html.escape(printable(value))
