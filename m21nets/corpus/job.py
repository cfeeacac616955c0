"""The analysis of one piece, as a worker does it."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from m21nets.analysis import ANALYSES, Analysis, check_key_options
from m21nets.errors import M21NetsError, OptionError, check_choice
from m21nets.export.records import piece_record
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.readers.files import NUMBERED, Portion, suffix_of
from m21nets.score.packing import piece_to_bytes
from m21nets.transitions.viewpoints.viewpoint import Viewpoint

CHOICES = ("keys", *dict.fromkeys(entry.option for entry in ANALYSES if entry.option), "patterns")
ORIGIN = "\0"  # stands for the path in a kept message, which must suit every copy of the file
_SOURCE_SUFFIXES = (".py", ".npz", ".js", ".css", ".html")


@cache
def code_checksum() -> str:
    """A checksum of the installed code and weights. Two commits of one version differ in it."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    files = {path.relative_to(package).as_posix(): path for path in package.rglob("*.*")}
    for name in sorted(files):
        if name.endswith(_SOURCE_SUFFIXES):
            # Git may give text other line endings on Windows.
            digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Recipe:
    """All that decides the result for a piece, besides the piece."""

    analyses: tuple[str, ...]
    method: str = DEFAULT_METHOD
    modes: tuple[str, ...] | None = None
    sensitivity: float = 1.0
    code: str = field(default_factory=code_checksum)

    @staticmethod
    def of(
        only: Collection[str] | None,
        method: str = DEFAULT_METHOD,
        modes: Sequence[str] | None = None,
        sensitivity: float = 1.0,
    ) -> Recipe:
        """Check a user's choices."""
        modes = check_key_options(method, modes, sensitivity)
        given = CHOICES if only is None else only if isinstance(only, Collection) else str(only)
        chosen = [given] if isinstance(given, str) else list(given)
        if not chosen:
            raise OptionError(f"no analysis is chosen: choose from {', '.join(CHOICES)}")
        for name in chosen:
            check_choice("analysis", name, CHOICES)
        analyses = tuple(name for name in CHOICES if name in chosen)
        return Recipe(analyses, method, modes, float(sensitivity))

    @staticmethod
    def for_viewpoint(viewpoint: Viewpoint) -> Recipe:
        """The least that must be kept to see pieces from a viewpoint."""
        options = {entry.name: entry.option for entry in ANALYSES} | {"key": "keys"}
        return Recipe.of(["patterns", *(str(options[need]) for need in viewpoint.needs)])

    @cached_property
    def mask(self) -> int:
        """A bit for each chosen analysis."""
        return sum(1 << CHOICES.index(name) for name in self.analyses)

    def key(self, portion: Portion) -> bytes:
        """What the results for a piece are kept under, whichever analyses they hold."""
        options = self.code, self.method, self.modes, self.sensitivity
        which = suffix_of(portion.origin), portion.movement
        digest = hashlib.sha256(json.dumps([options, which]).encode())
        digest.update(portion.data)
        digest.update(portion.companion)
        return digest.digest()


class Result(NamedTuple):
    """What is kept of a piece. The record has ``"error"`` if the piece failed."""

    record: dict[str, Any]
    tables: str = "{}"  # JSON: the rows of each analysis, by its name
    notes: bytes | None = None  # the packed piece
    permanent: bool = True  # False for a failure that another try might not meet

    @staticmethod
    def transient_failure(cause: str) -> Result:
        """A failure that is not kept, so that the next run tries the piece again."""
        return Result({"error": f"{ORIGIN}: {cause}"}, permanent=False)


def analyze_portion(portion: Portion, recipe: Recipe) -> Result:
    """Read and analyse a piece. Whatever goes wrong becomes its result."""
    if recipe.code != code_checksum():
        return Result.transient_failure("a worker has another m21nets; install the same on all")
    try:
        return _analyze(portion, recipe)
    except M21NetsError as error:
        # The lines of a tune move when its book is edited, so such a message is not kept.
        message = str(error).replace(portion.origin, ORIGIN)
        return Result({"error": message}, permanent=not NUMBERED.fullmatch(portion.origin))
    except Exception as error:
        return Result.transient_failure(f"m21nets failed on it ({error!r}); please report this")


def _analyze(portion: Portion, recipe: Recipe) -> Result:
    piece = portion.read()
    analysis = Analysis(
        piece, method=recipe.method, modes=recipe.modes, sensitivity=recipe.sensitivity
    )
    record = piece_record(piece) | {"composite": analysis.tonal_composite.tolist()}
    if "keys" in recipe.analyses:
        record["key"] = analysis.key.to_dict()
    entries = [entry for entry in ANALYSES if entry.option in recipe.analyses]
    record["summaries"] = {entry.name: entry.summarize(analysis) for entry in entries}
    tables = json.dumps({entry.name: list(entry.rows(analysis)) for entry in entries})
    return Result(record, tables, piece_to_bytes(piece) if "patterns" in recipe.analyses else None)
