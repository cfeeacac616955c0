"""The stretch of time that every view of a piece shows."""

from m21nets.score.piece import Piece


def start_of(piece: Piece) -> float:
    """When the first bar begins, or the first note if that is earlier."""
    return float(min(piece.bars["start"][0], piece.notes["onset"][0]))
