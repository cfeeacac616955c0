"""One HTML file that holds its own styles, scripts and data, and may load nothing else."""

import html
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from m21nets.export import palette
from m21nets.version import __version__
from m21nets.views.text import printable

FORMAT_VERSION = 2
_ASSETS = Path(__file__).with_name("assets")
_COLORS = {
    "ink": palette.INK,
    "muted": palette.MUTED,
    "neutral": palette.NEUTRAL,
    "faint": palette.FAINT,
    "rule": palette.RULE,
    "dense": palette.DENSE,
    "accent": palette.ACCENT,
}
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


def page(name: str, title: str, data: Mapping[str, Any], scripts: Sequence[str]) -> str:
    """The page in the folder `name` of the assets, whose scripts draw it from `data`.

    Users' text enters only through `title` and `data`, and scripts set it only as text.
    """
    return "".join(page_in_chunks(name, title, data, scripts))


def page_in_chunks(
    name: str, title: str, data: Mapping[str, Any], scripts: Sequence[str]
) -> Iterator[str]:
    """The text of `page`, a little at a time.

    The values of `data` are read in order. One that is an iterator becomes a list, and is never
    in memory as a whole.
    """
    fields = {
        "title": html.escape(printable(title)),
        "version": __version__,
        "colors": "".join(f"--{role}:{color};" for role, color in _COLORS.items()),
        "styles": _asset("page.css") + _asset(f"{name}/style.css"),
        "body": _asset(f"{name}/body.html"),
        "scripts": "\n".join(f"<script>{_asset(each)}</script>" for each in ("page.js", *scripts)),
    }
    before, after = _asset("page.html").split("$data")
    yield Template(before).substitute(fields)
    yield f'{{"format":{FORMAT_VERSION}'
    for field, value in data.items():
        yield f",{_json(field)}:"
        if isinstance(value, Iterator):
            yield "["
            yield from ("," * (at > 0) + _json(item) for at, item in enumerate(value))
            yield "]"
        else:
            yield _json(value)
    yield "}"
    yield Template(after).substitute(fields)


def _json(value: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")
