"""Whether a piece can be engraved, and running verovio where it can do no harm."""

import json
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from m21nets.analysis import Analysis
from m21nets.errors import M21NetsError, OptionError
from m21nets.motifs.results import Motif
from m21nets.score.piece import Piece

# Sizes count the notes and the bars of every part, since empty bars are drawn too.
QUICK_SIZE = 6_000
LARGEST_SIZE = 100_000
TIME_LIMIT = 120  # seconds
CHILD = [sys.executable, "-P", str(Path(__file__).with_name("child.py"))]
_INSTALL = "install m21nets with its verovio extra, or run: pip install verovio"


class EngravingError(M21NetsError):
    """Verovio failed; the rest of a report can do without it."""


def obstacle(piece: Piece) -> str | None:
    """Why a piece is not engraved unless that is asked for, if it is not."""
    if not find_spec("verovio"):
        return f"To see the score here, {_INSTALL}"
    if _size(piece) > QUICK_SIZE:
        return "A piece of this length is engraved only on request: use --engrave"
    return None


def engrave(analysis: Analysis, motifs: Sequence[Motif]) -> list[str]:
    """Pages of SVG. The heads of row 7 of the note table have the ids n7, n7-1 and so on."""
    from m21nets.views.engraving.mei import to_mei

    piece = analysis.piece
    if not find_spec("verovio"):
        raise OptionError(f"engraving needs verovio: {_INSTALL}")
    if _size(piece) > LARGEST_SIZE:
        raise OptionError(f"{piece.origin}: too long to engrave; choose some parts or bars")
    mei = to_mei(piece, analysis.local_keys, motifs)
    try:
        done = subprocess.run(CHILD, input=mei, capture_output=True, timeout=TIME_LIMIT, check=True)
        pages: list[str] = json.loads(done.stdout)
    except subprocess.TimeoutExpired as error:
        raise EngravingError(f"Verovio did not finish the score in {TIME_LIMIT} s") from error
    except (subprocess.CalledProcessError, OSError, ValueError) as error:
        raise EngravingError("Verovio could not engrave this score") from error
    return pages


def _size(piece: Piece) -> int:
    return len(piece) + len(piece.bars) * len(piece.parts)
