"""The analysis of one piece, as a worker does it."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from m21nets.analysis import ANALYSES, Analysis
from m21nets.errors import M21NetsError, OptionError, check_choice
from m21nets.export.records import piece_record
from m21nets.keys.methods import method_names
from m21nets.readers.files import NUMBERED, Portion, suffix_of
from m21nets.score.packing import piece_to_bytes
from m21nets.version import __version__

CHOICES = ("keys", *dict.fromkeys(entry.option for entry in ANALYSES if entry.option), "patterns")
ORIGIN = "\0"  # stands for the path in a kept message, which must suit every copy of the file


@dataclass(frozen=True)
class Recipe:
    """All that decides the result for a piece, besides the piece."""

    analyses: tuple[str, ...]
    method: str
    version: str = __version__

    @staticmethod
    def of(only: Collection[str] | None, method: str) -> "Recipe":
        """Check a user's choices."""
        check_choice("method", method, method_names())
        chosen = CHOICES if only is None else [only] if isinstance(only, str) else list(only)
        if not chosen:
            raise OptionError(f"no analysis is chosen: choose from {', '.join(CHOICES)}")
        for name in chosen:
            check_choice("analysis", name, CHOICES)
        return Recipe(tuple(name for name in CHOICES if name in chosen), method)

    @cached_property
    def _text(self) -> str:
        return json.dumps(asdict(self))

    def key(self, portion: Portion) -> bytes:
        """What the result for a piece is kept under."""
        digest = hashlib.sha256(json.dumps([self._text, suffix_of(portion.origin)]).encode())
        digest.update(portion.data)
        return digest.digest()


class Result(NamedTuple):
    """A record of plain values, which has ``"error"`` if the piece failed, and its packed notes."""

    record: dict[str, Any]
    notes: bytes | None = None
    permanent: bool = True  # False for a failure that another try might not meet

    @staticmethod
    def transient_failure(cause: str) -> "Result":
        """A failure that is not kept, so that the next run tries the piece again."""
        return Result({"error": f"{ORIGIN}: {cause}"}, permanent=False)


def analyze_portion(portion: Portion, recipe: Recipe) -> Result:
    """Read and analyse a piece. Whatever goes wrong becomes its result."""
    if recipe.version != __version__:
        return Result.transient_failure(
            f"a worker has m21nets {__version__}; install {recipe.version} there"
        )
    try:
        return _analyze(portion, recipe)
    except M21NetsError as error:
        # The lines of a tune move when its book is edited, so such a message is not kept.
        message = str(error).replace(portion.origin, ORIGIN)
        return Result({"error": message}, permanent=not NUMBERED.fullmatch(portion.origin))
    except Exception as error:
        return Result.transient_failure(f"m21nets failed on it ({error!r}); please report this")


def _analyze(portion: Portion, recipe: Recipe) -> Result:
    analysis = Analysis(piece := portion.read(), method=recipe.method)
    record = piece_record(piece) | {"composite": analysis.tonal_composite.tolist()}
    if "keys" in recipe.analyses:
        record["key"] = analysis.key.to_dict()
    record["summary"], record["tables"] = {}, {}
    for entry in ANALYSES:
        if entry.option in recipe.analyses:
            record["summary"] |= entry.summarize(analysis)
            record["tables"][entry.name] = list(entry.rows(analysis))
    return Result(record, piece_to_bytes(piece) if "patterns" in recipe.analyses else None)
