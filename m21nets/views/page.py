"""One HTML file that holds its own styles, scripts and data, and may load nothing else."""

import html
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from m21nets.export import palette
from m21nets.version import __version__
from m21nets.views.text import printable

FORMAT_VERSION = 1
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


def page(name: str, title: str, data: Mapping[str, Any], scripts: Sequence[str]) -> str:
    """The page in the folder `name` of the assets, whose scripts draw it from `data`.

    Users' text enters only through `title` and `data`, and scripts set it only as text.
    """
    as_json = json.dumps(
        {"format": FORMAT_VERSION, **data}, separators=(",", ":"), allow_nan=False
    ).replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        title=html.escape(printable(title)),
        version=__version__,
        colors="".join(f"--{role}:{color};" for role, color in _COLORS.items()),
        styles=_asset("page.css") + _asset(f"{name}/style.css"),
        body=_asset(f"{name}/body.html"),
        data=as_json,
        scripts="\n".join(f"<script>{_asset(script)}</script>" for script in ("page.js", *scripts)),
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")
