"""A reproduction as files: the claims for people and for programs, and the figures."""

import json
from pathlib import Path
from typing import Any

from m21nets.outputs import OutputFolder
from m21nets.reproduction.claims import Check, Claim
from m21nets.reproduction.run import Reproduction
from m21nets.storage import FilePath, full_path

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


def checked_folder(folder: FilePath) -> OutputFolder:
    """The folder for a reproduction, refused if a file in it would be lost."""
    from m21nets.reproduction.figures.gallery import FIGURES

    path = full_path(folder)
    output = OutputFolder(path, path / ".m21nets-reproduce", _from_first_release)
    output.check(["claims.md", "claims.json", *(f"{name}.png" for name in FIGURES)])
    return output


def write_reproduction(result: Reproduction, folder: FilePath) -> list[Path]:
    """Write ``claims.md``, ``claims.json`` and a PNG of each figure, and return their paths."""
    from m21nets.reproduction.figures.gallery import FIGURES
    from m21nets.views.plots.canvas import save

    texts = {
        "claims.md": as_markdown(result.claims),
        "claims.json": json.dumps(as_records(result.claims), indent=2) + "\n",
    }
    with checked_folder(folder).replacing() as draft:
        for name, text in texts.items():
            (draft / name).write_bytes(text.encode())
        for name, draw in FIGURES.items():
            save(draw(result.mode_networks[0]), draft / f"{name}.png")
    return [Path(folder, name) for name in (*texts, *(f"{name}.png" for name in FIGURES))]


def _from_first_release(path: Path) -> bool:
    """Whether a file is as 0.1.0's `reproduce` wrote it, to judge by the claims.json beside it."""
    try:
        records = json.loads(path.with_name("claims.json").read_bytes())["claims"]
        claims = [
            Claim(
                each["number"],
                each["statement"],
                [Check(**c) for c in each["checks"]],
                each["note"],
            )
            for each in records
        ]
    except OSError, ValueError, KeyError, TypeError:
        return False
    if path.suffix == ".png":
        return b"Matplotlib version" in path.read_bytes()[:200]
    return path.name == "claims.json" or path.read_bytes() == as_markdown(claims).encode()
