"""Short text for patterns, and for the places where they occur."""

from collections import Counter
from collections.abc import Callable, Sequence

from m21nets.motifs.results import Motif
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.lines import Place

LABEL_CHARACTERS = 28
PLACES_LISTED = 12
_PATTERN_SYMBOLS = 12
_LABEL_NOTES, _LABEL_SYMBOLS = 5, 8
_SHOWN_AS_NOTES = {"pitch", "interval", "diatonic-interval", "contour", "degree"}


def is_melodic(network: TRNetwork) -> bool:
    """Whether the patterns of a network are best shown as notes."""
    return network.viewpoint is not None and not _SHOWN_AS_NOTES.isdisjoint(network.viewpoint.names)


class Labeller:
    """Writes the patterns of one network."""

    def __init__(self, network: TRNetwork) -> None:
        self._network = network
        viewpoint = network.viewpoint
        self._texts = ["", *map(viewpoint.text if viewpoint else str, network.alphabet.symbols)]
        self._as_notes = is_melodic(network)
        spaced = any(" " in text for text in self._texts)
        letters = all(len(text) < 2 for text in self._texts)
        self._gap = " " if not spaced else "" if letters else " | "

    def pattern(self, position: int, length: int, most: int = _PATTERN_SYMBOLS) -> str:
        """The symbols at a position of the text, cut short if there are many."""
        numbers = self._network.all_numbers[position : position + length]
        return _first_few(
            lambda part: [self._texts[number] for number in numbers[part].tolist()],
            length,
            most if self._gap else 3 * most,
            self._gap,
        )

    def label(self, position: int, length: int, place: Place) -> str:
        """What to print at a node: for a melodic pattern, the notes of one occurrence."""
        piece, rows = place.piece, place.notes
        if self._as_notes and length > 1 and piece is not None and rows is not None:
            return _first_few(lambda part: piece.note_names(rows[part]), len(rows), _LABEL_NOTES)
        text = self.pattern(position, length, _LABEL_SYMBOLS)
        return shortened(text.replace(" ", "␣") if text.isspace() else text)


def shortened(text: str, most: int = LABEL_CHARACTERS) -> str:
    """Text of at most so many characters. Its middle goes, since titles often differ at the end.

    >>> shortened("The Well-Tempered Clavier: Fugue 2", 20)
    'The Well-Te… Fugue 2'
    """
    if len(text) <= most:
        return text
    tail = 2 * most // 5
    return f"{text[: most - tail - 1]}…{text[-tail:]}"


def short_title(title: str) -> str:
    """A title that fits a label: without the name of its work, if it has one and is too long.

    >>> short_title("Das wohltemperierte Klavier: Fuga 2")
    'Fuga 2'
    """
    return shortened(title.rpartition(": ")[2] if len(title) > LABEL_CHARACTERS else title)


def distinct(labels: Sequence[str], hints: Sequence[str] = ()) -> list[str]:
    """Short labels of which no two are equal: those that were get their hint, or else a number.

    >>> distinct(["a", "b", "a", "a"], ["bar 1", "bar 2", "bar 3", "bar 3"])
    ['a, bar 1', 'b', 'a, bar 3', 'a, bar 3 #2']
    """
    totals = Counter(labels)
    taken: set[str] = set()
    numbers = Counter[str]()
    unique = []
    for label, hint in zip(labels, hints or [""] * len(labels), strict=True):
        ending = f", {hint}" if hint and totals[label] > 1 else ""
        first_choice = choice = _ending_in(label, ending)
        while choice in taken:
            numbers[first_choice] += 1
            choice = _ending_in(label, f"{ending} #{numbers[first_choice] + 1}")
        taken.add(choice)
        unique.append(choice)
    return unique


def numbered(names: Sequence[str]) -> list[str]:
    """Names, with a number after each that is not the only one of its kind.

    >>> numbered(["Subject", "Countersubject", "Countersubject"])
    ['Subject', 'Countersubject 1', 'Countersubject 2']
    """
    totals, seen = Counter(names), Counter[str]()
    result = []
    for name in names:
        seen[name] += 1
        result.append(f"{name} {seen[name]}" if totals[name] > 1 else name)
    return result


def motif_names(motifs: Sequence[Motif]) -> list[str]:
    """What maps and plots call some motifs, best first: "Subject", "Motif 3"."""
    return numbered([(m.role or f"motif {rank}").capitalize() for rank, m in enumerate(motifs, 1)])


def bar_text(piece: Piece, time: float) -> str:
    """A time as "bar 3", or as "4.8 s" where the metre is unknown."""
    if piece.metred:
        return f"bar {piece.bars['number'][bar_indexes(piece.bars, time)]}"
    return str(piece.position(time))


def listing(texts: Sequence[str], left_out: int) -> str:
    """Some places, and how many more there are."""
    return "; ".join([*texts, f"and {left_out:,} more"] if left_out else texts)


def _ending_in(label: str, ending: str) -> str:
    return shortened(label, LABEL_CHARACTERS - len(ending)) + ending


def _first_few(
    texts: Callable[[slice], Sequence[str]], length: int, most: int, gap: str = " "
) -> str:
    if length <= most:
        return gap.join(texts(slice(None)))
    return gap.join([*texts(slice(most - 1)), "…"]) + f" ({length})"
