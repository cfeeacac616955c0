"""The analysis of one piece, as a worker does it."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from m21nets.errors import M21NetsError, OptionError, check_choice
from m21nets.keys.methods import method_names
from m21nets.readers.files import NUMBERED, Portion, suffix_of
from m21nets.version import __version__

if TYPE_CHECKING:
    from m21nets.transitions.motifs.results import Motif

ANALYSES = ("keys", "local-keys", "motifs", "patterns")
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
        chosen = ANALYSES if only is None else [only] if isinstance(only, str) else list(only)
        if not chosen:
            raise OptionError(f"no analysis is chosen: choose from {', '.join(ANALYSES)}")
        for name in chosen:
            check_choice("analysis", name, ANALYSES)
        return Recipe(tuple(name for name in ANALYSES if name in chosen), method)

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
    lasting: bool = True  # False for a failure that another try might not meet

    @staticmethod
    def mishap(cause: str) -> "Result":
        """A failure that is not kept, so that the next run tries the piece again."""
        return Result({"error": f"{ORIGIN}: {cause}"}, lasting=False)


def analyze_portion(portion: Portion, recipe: Recipe) -> Result:
    """Read and analyse a piece. Whatever goes wrong becomes its result."""
    if recipe.version != __version__:
        return Result.mishap(f"a worker has m21nets {__version__}; install {recipe.version} there")
    try:
        return _analyze(portion, recipe)
    except M21NetsError as error:
        # The lines of a tune move when its book is edited, so such a message is not kept.
        message = str(error).replace(portion.origin, ORIGIN)
        return Result({"error": message}, lasting=not NUMBERED.fullmatch(portion.origin))
    except Exception as error:
        return Result.mishap(f"m21nets failed on it ({error!r}); please report this")


def _analyze(portion: Portion, recipe: Recipe) -> Result:
    from m21nets.analysis import Analysis
    from m21nets.export import records
    from m21nets.score.packing import piece_to_bytes

    analysis = Analysis(piece := portion.read(), method=recipe.method)
    record = records.piece_record(piece) | {"composite": analysis.tonal_composite.tolist()}
    if "keys" in recipe.analyses:
        record["key"] = records.key_record(analysis.key)
    if "local-keys" in recipe.analyses:
        record["local_keys"] = list(map(records.span_record, analysis.local_keys))
    if "motifs" in recipe.analyses:
        record["motifs"] = list(map(_motif_record, analysis.motifs))
    return Result(record, piece_to_bytes(piece) if "patterns" in recipe.analyses else None)


def _motif_record(motif: "Motif") -> dict[str, Any]:
    fields = "kind", "part", "bar", "beat", "start", "end"
    occurrences = [{name: getattr(o, name) for name in fields} for o in motif.occurrences]
    return {"label": motif.label, "score": motif.score, "occurrences": occurrences}
