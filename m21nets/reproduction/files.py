"""A reproduction as files: the claims for people and for programs, and the figures."""

import json
from pathlib import Path
from typing import Any

from m21nets.reproduction.claims import Claim
from m21nets.reproduction.run import Reproduction
from m21nets.storage import FilePath, atomic_write

_FORMAT_VERSION = 1


def as_records(claims: list[Claim]) -> dict[str, Any]:
    """The claims as plain values, for JSON."""
    records = [
        claim._asdict() | {"verdict": claim.verdict, "checks": [c._asdict() for c in claim.checks]}
        for claim in claims
    ]
    return {"version": _FORMAT_VERSION, "claims": records}


def as_markdown(claims: list[Claim]) -> str:
    """A heading and a table for each claim."""
    lines = []
    for claim in claims:
        lines += [f"### {claim.number}: {claim.verdict}", "", claim.statement, ""]
        lines += ["| Check | Published | Ours | Verdict |", "| --- | --- | --- | --- |"]
        lines += [f"| {c.what} | {c.published} | {c.ours} | {c.verdict} |" for c in claim.checks]
        lines += ["", claim.note, ""] if claim.note else [""]
    return "\n".join(lines)


def write_reproduction(result: Reproduction, folder: FilePath) -> list[Path]:
    """Write ``claims.md``, ``claims.json`` and a PNG of each figure, and return their paths."""
    from m21nets.reproduction.figures.gallery import draw_figures
    from m21nets.views.plots.canvas import save

    texts = {
        "claims.md": as_markdown(result.claims),
        "claims.json": json.dumps(as_records(result.claims), indent=2) + "\n",
    }
    written = []
    for name, text in texts.items():
        written.append(Path(folder, name))
        with atomic_write(written[-1]) as file:
            file.write(text.encode())
    for name, figure in draw_figures(result.mode_networks[0]):
        written.append(Path(folder, f"{name}.png"))
        save(figure, written[-1])
    return written
