"""Whether a piece can be engraved, and running verovio where it can do no harm."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE

from m21nets.analysis import Analysis
from m21nets.errors import InputError, M21NetsError, OptionError
from m21nets.motifs.results import Motif
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.views.engraving.labels import labels_of_analysis, restored
from m21nets.views.engraving.mei import to_mei
from m21nets.views.engraving.readable import with_few_layers, with_plain_rhythms

# Sizes count the noteheads, tied ones too, and the bars of every part, since empty bars are drawn.
QUICK_SIZE = 6_000
LARGEST_SIZE = 100_000
TIME_LIMIT = 120  # seconds
CHILD = [sys.executable, "-P", str(Path(__file__).with_name("child.py"))]
# Verovio lets no thread of its own process run, so a third process waits for ours to end.
_GUARD = "import os, signal, sys; sys.stdin.read(); os.kill(int(sys.argv[1]), signal.SIGTERM)"
_INSTALL = "install m21nets with its verovio extra, or run: pip install verovio"


class EngravingError(M21NetsError):
    """Verovio failed; the rest of a report can do without it."""


def obstacle(piece: Piece) -> str | None:
    """Why a piece is not engraved unless that is asked for, if it is not."""
    if not find_spec("verovio"):
        return f"To see the score here, {_INSTALL}"
    if _is_larger(piece, QUICK_SIZE):
        return "A piece of this length is engraved only on request: use --engrave"
    return None


def engrave(analysis: Analysis, motifs: Sequence[Motif]) -> list[str]:
    """Pages of SVG, with the ids that `to_mei` and `labels_of_analysis` give."""
    piece = analysis.piece
    if not find_spec("verovio"):
        raise OptionError(f"engraving needs verovio: {_INSTALL}")
    if _is_larger(piece, LARGEST_SIZE):
        raise InputError(f"{piece.origin}: too long to engrave; choose some parts or bars")
    return draw(to_mei(piece.cached(as_engraved), labels_of_analysis(analysis), motifs))


def as_engraved(piece: Piece) -> Piece:
    """The same rows of notes, with the times that the score shows."""
    return with_few_layers(with_plain_rhythms(piece))


def draw(mei: bytes) -> list[str]:
    """The pages that verovio makes of a document."""
    try:
        with (
            _running(CHILD) as child,
            _running([sys.executable, "-I", "-S", "-c", _GUARD, str(child.pid)]),
        ):
            output, _ = child.communicate(mei, TIME_LIMIT)
        return list(map(restored, json.loads(output)))
    except subprocess.TimeoutExpired as error:
        raise EngravingError(f"Verovio did not finish the score in {TIME_LIMIT} s") from error
    except (OSError, ValueError) as error:
        raise EngravingError("Verovio could not engrave this score") from error


@contextmanager
def _running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def _is_larger(piece: Piece, size: int) -> bool:
    room = size - len(piece) - len(piece.bars) * len(piece.parts)
    if room < 0:
        return True
    onset, end = piece.cached(as_engraved).timing
    tied_heads = bar_indexes(piece.bars, end - 1e-3) - bar_indexes(piece.bars, onset)
    return bool(tied_heads.clip(0).sum() > room)
