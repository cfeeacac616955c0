"""The clefs and key signatures to write: the source's, and a guess only where it has none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.score.signs import Clef, KeySignature

if TYPE_CHECKING:
    from m21nets.score.piece import Piece


MIDDLE_C = 60
TREBLE, BASS = Clef("G", 2), Clef("F", 4)
_MOST_SHARPS = 7
_BELOW_TREBLE_STAFF, _ABOVE_BASS_STAFF = 55, 65
_LINES = range(1, 6)
# Instruments that read from one staff, though they may span the treble and the bass.
_CLEFS_BY_NAME = {
    r"violas?|vla|bratschen?": Clef("C", 3),
    r"(?:violon)?cell[oi]s?|violoncelles?|bassoons?|fagott[oie]?|trombones?": BASS,
    r"tenors?|tenore|ténor|guitars?|gitarre|guitare": Clef("G", 2, -1),
}


def stated_clefs(piece: "Piece") -> dict[int, dict[int, list[Clef]]]:
    """The clefs of each part and staff; tablature and percussion have none to show pitches by."""
    found: defaultdict[tuple[int, int], list[Clef]] = defaultdict(list)
    for clef in piece.notation.clefs:
        if clef.sign in ("G", "F", "C") and clef.line in _LINES:
            found[clef.part, clef.staff].append(clef)
    by_part: defaultdict[int, dict[int, list[Clef]]] = defaultdict(dict)
    for (part, staff), clefs in found.items():
        by_part[part][staff] = _from_start(clefs, piece)
    return by_part


def needs_two_staves(name: str, pitch: Ints) -> bool:
    """Whether a part spans the keyboard, and is no instrument that reads from one staff."""
    if not len(pitch) or _clef_by_name(name):
        return False
    low, high = np.quantile(pitch, [0.1, 0.9], method="higher")
    return bool(low < _BELOW_TREBLE_STAFF and high > _ABOVE_BASS_STAFF)


def usual_clef(name: str, pitch: Ints) -> Clef:
    """The clef for a staff that has none: by its instrument, or else by its range."""
    low = len(pitch) and pitch.mean() < MIDDLE_C
    return _clef_by_name(name) or (BASS if low else TREBLE)


def _clef_by_name(name: str) -> Clef | None:
    words = name.lower().replace("bass guitar", "bass")
    return next(
        (c for names, c in _CLEFS_BY_NAME.items() if re.search(rf"\b(?:{names})\b", words)), None
    )


def signatures(piece: "Piece") -> dict[int, list[KeySignature]]:
    """The signatures of each part; the first is in force at the start."""
    stated: defaultdict[int, list[KeySignature]] = defaultdict(list)
    # A sequencer saves a signature without sharps or flats whatever the key.
    if piece.spelled or any(sign.sharps for sign in piece.notation.signatures):
        for sign in piece.notation.signatures:
            stated[sign.part].append(sign._replace(sharps=_writable(sign.sharps)))
    start = float(piece.bars["start"][0])
    for signs in stated.values():
        if signs[0].time > max(start, piece.notes["onset"].min(initial=np.inf)):
            signs.insert(0, KeySignature(0, time=start))
    general = next(iter(stated.values()), None) or [KeySignature(_guessed(piece), time=start)]
    return {part: _from_start(stated.get(part, general), piece) for part in piece.parts or [1]}


def signature(piece: "Piece") -> int:
    """The sharps with which the first part opens."""
    return next(iter(signatures(piece).values()))[0].sharps


def _guessed(piece: "Piece") -> int:
    """The sharps of the declared key, or else of the signature that saves the most accidentals."""
    if piece.declared_key:
        return _writable(piece.declared_key.sharps)
    tpc = piece.notes["tpc"]

    def notes_in_scale(sharps: int) -> int:
        return int(((sharps - 1 <= tpc) & (tpc <= sharps + 5)).sum())

    return max(sorted(range(-_MOST_SHARPS, _MOST_SHARPS + 1), key=abs), key=notes_in_scale)


def _writable(sharps: int) -> int:
    return max(-_MOST_SHARPS, min(sharps, _MOST_SHARPS))


def _from_start[Lasting: (Clef, KeySignature)](
    signs: Sequence[Lasting], piece: "Piece"
) -> list[Lasting]:
    """Without those that were replaced before an excerpt begins."""
    earlier = sum(sign.time <= piece.bars["start"][0] for sign in signs)
    return list(signs[max(earlier - 1, 0) :])
