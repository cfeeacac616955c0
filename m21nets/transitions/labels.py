"""Short text for patterns."""

from collections.abc import Callable, Sequence

from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.lines import Place

_PATTERN_SYMBOLS = 12
_LABEL_NOTES = 6
_LABEL_CHARACTERS = 32
_SHOWN_AS_NOTES = {"pitch", "interval", "diatonic-interval", "contour", "degree"}


class Labeller:
    """Writes the patterns of one network."""

    def __init__(self, network: TRNetwork) -> None:
        self._network = network
        viewpoint = network.viewpoint
        self._texts = ["", *map(viewpoint.text if viewpoint else str, network.alphabet.symbols)]
        self._as_notes = viewpoint is not None and not _SHOWN_AS_NOTES.isdisjoint(viewpoint.names)
        spaced = any(" " in text for text in self._texts)
        letters = all(len(text) < 2 for text in self._texts)
        self._gap = " " if not spaced else "" if letters else " | "

    def pattern(self, position: int, length: int, most: int = _PATTERN_SYMBOLS) -> str:
        """The symbols at a position of the text, cut short if there are many."""
        numbers = self._network.all_numbers[position : position + length]
        return _shortened(
            lambda part: [self._texts[number] for number in numbers[part].tolist()],
            length,
            most if self._gap else 3 * most,
            self._gap,
        )

    def label(self, position: int, length: int, place: Place) -> str:
        """What to print at a node: for a melodic pattern, the notes of one occurrence."""
        piece, rows = place.piece, place.notes
        if self._as_notes and length > 1 and piece is not None and rows is not None:
            return _shortened(lambda part: piece.note_names(rows[part]), len(rows), _LABEL_NOTES)
        text = self.pattern(position, length, _LABEL_NOTES + 2)
        text = text.replace(" ", "␣") if text.isspace() else text
        return text if len(text) <= _LABEL_CHARACTERS else text[: _LABEL_CHARACTERS - 1] + "…"


def _shortened(
    texts: Callable[[slice], Sequence[str]], length: int, most: int, gap: str = " "
) -> str:
    if length <= most:
        return gap.join(texts(slice(None)))
    return gap.join([*texts(slice(most - 1)), "…"]) + f" ({length})"
