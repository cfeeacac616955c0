"""The vocabulary of the harmony model: qualities of chords, their positions, kinds of cadence."""

from typing import NamedTuple


class Quality(NamedTuple):
    """How the chords of one quality are built and written."""

    fifths: tuple[int, ...]  # root, third, fifth and seventh, in fifths from the root
    suffix: str  # in a chord symbol
    sign: str = ""  # between a Roman numeral and its figures

    @property
    def semitones(self) -> tuple[int, ...]:
        """The same tones, in semitones above the root."""
        return tuple(7 * fifths % 12 for fifths in self.fifths)


CHORD_QUALITIES = {
    "major": Quality((0, 4, 1), ""),
    "minor": Quality((0, -3, 1), "m"),
    "diminished": Quality((0, -3, -6), "dim", "o"),
    "augmented": Quality((0, 4, 8), "+", "+"),
    "dominant seventh": Quality((0, 4, 1, -2), "7"),
    "major seventh": Quality((0, 4, 1, 5), "maj7"),
    "minor seventh": Quality((0, -3, 1, -2), "m7"),
    "half-diminished seventh": Quality((0, -3, -6, -2), "m7b5", "ø"),
    "diminished seventh": Quality((0, -3, -6, -9), "dim7", "o"),
    "augmented sixth": Quality((0, -10, -6, -9), "7"),  # the German one, on the raised fourth
}
QUALITY_NAMES = tuple(CHORD_QUALITIES)
# The cadential six-four is a position of the dominant triad, whose root is in the bass.
POSITIONS = ("root", "first inversion", "second inversion", "third inversion", "six-four")
SIX_FOUR = POSITIONS.index("six-four")
CADENCES = ("PAC", "IAC", "HC", "DC")
