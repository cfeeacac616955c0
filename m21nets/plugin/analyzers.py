"""Analysers for ``stream.analyze``, `WindowedAnalysis` and ``stream.plot("key", ...)``."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from music21 import key, pitch
from music21.analysis import discrete

from m21nets.api.composites import tonal_composite
from m21nets.api.harmony import cadences, harmonies
from m21nets.api.keys import find_key, local_keys
from m21nets.api.motifs import find_motifs
from m21nets.api.reading import read
from m21nets.api.transitions import transition_map
from m21nets.errors import InputError, OptionError
from m21nets.export import palette
from m21nets.readers.stream import Stream
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import PITCH_CLASS_NAMES, music21_name, parse_tpc


class Analyzer(discrete.DiscreteAnalysis, ABC):
    """What all our analysers share."""

    unit: ClassVar[str]
    _function: ClassVar[Any]
    defaults: ClassVar[dict[str, Any]] = {}  # for subclasses that music21 itself instantiates

    def __init__(self, referenceStream: Stream | None = None, **options: Any) -> None:
        super().__init__(referenceStream)  # type: ignore[no-untyped-call]
        self.options = self.defaults | options

    @abstractmethod
    def summarize(self, piece: Piece) -> Any:
        """The small, comparable result for one window.

        Parameters
        ----------
        piece
            The notes of the window.
        """

    def getSolution(self, subStream: Stream) -> Any:
        """What the function behind the analyser gives; a key comes as a music21 key.

        Parameters
        ----------
        subStream
            Any music21 stream.
        """
        return self._function(subStream, **self.options)

    def solutionUnitString(self) -> str:
        """What the colours of a plot stand for."""
        return self.unit

    @abstractmethod
    def solutionToColor(self, solution: Any) -> str:
        """The colour of a window.

        Parameters
        ----------
        solution
            What `summarize` gave for it.
        """

    @abstractmethod
    def solutionLegend(self, compress: bool = False) -> list[Any]:
        """The rows of colours that explain a plot.

        Parameters
        ----------
        compress
            Leave out the colours that no window has.
        """

    def process(self, sStream: Stream) -> tuple[Any, str]:
        """The result for a window, and its colour.

        Parameters
        ----------
        sStream
            The window.
        """
        if self.options.keys() & {"part", "bars"}:
            raise OptionError("music21's windows have no parts or bars; give it an excerpt instead")
        piece = read(sStream)
        if not piece.notes["duration"].any():  # music21 leaves such a window blank
            raise discrete.DiscreteAnalysisException("the window has no notes")
        solution = self.summarize(piece)
        found = solution, self.solutionToColor(solution)
        self.solutionsFound.append(found)
        return found


class KeyAnalyzer(Analyzer):
    """Key and mode, by `find_key`.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `find_key`.
    """

    name = "m21nets Key Analysis"
    identifiers = ["m21nets.key"]  # noqa: RUF012
    unit = "Keys"

    def getSolution(self, subStream: Stream) -> key.Key:
        return find_key(subStream, **self.options).to_music21()

    def summarize(self, piece: Piece) -> tuple[pitch.Pitch, str, float]:
        found = find_key(piece, **self.options)
        return pitch.Pitch(music21_name(found.tpc)), found.mode, found.probability

    def solutionToColor(self, solution: tuple[pitch.Pitch, str, float]) -> str:
        return palette.key_color(_key_of(solution))

    def solutionLegend(self, compress: bool = False) -> list[Any]:
        # A row for each mode, with the tonics in fifths; if compressed, only those found.
        keys = {_key_of(solution) for solution, _ in self.solutionsFound}
        if not compress:
            keys |= {Key(tpc, mode) for tpc in range(-4, 8) for mode in ("major", "minor")}
        tonics = sorted({found.tpc for found in keys})
        return [
            [
                mode.capitalize(),
                [
                    (k.tonic, palette.key_color(k))
                    if (k := Key(tpc, mode)) in keys
                    else ("", "#ffffff")
                    for tpc in tonics
                ],
            ]
            for mode in sorted({found.mode for found in keys})
        ]


class CompositeAnalyzer(Analyzer):
    """The tonal composite. A window takes the colour of its strongest pitch class.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `tonal_composite`.
    """

    name = "m21nets Tonal Composite"
    identifiers = ["m21nets.composite"]  # noqa: RUF012
    unit = "Strongest pitch class"
    _function = staticmethod(tonal_composite)

    def summarize(self, piece: Piece) -> tuple[float, ...]:
        return tuple(tonal_composite(piece, **self.options).tolist())

    def solutionToColor(self, solution: tuple[float, ...]) -> str:
        return _pitch_class_color(PITCH_CLASS_NAMES[solution.index(max(solution))])

    def solutionLegend(self, compress: bool = False) -> list[Any]:
        used = {color for _, color in self.solutionsFound}
        swatches = [(name, _pitch_class_color(name)) for name in PITCH_CLASS_NAMES]
        return [["", [swatch for swatch in swatches if swatch[1] in used or not compress]]]


class _CountingAnalyzer(Analyzer):
    """A window is the darker the more it holds."""

    def summarize(self, piece: Piece) -> int:
        return len(self._function(piece, **self.options))

    def solutionToColor(self, solution: int) -> str:
        return palette.tint(palette.CATEGORIES[1], 0.9 * 0.8 ** int(solution).bit_length())

    def solutionLegend(self, compress: bool = False) -> list[Any]:
        most = max((solution for solution, _ in self.solutionsFound), default=0)
        steps = [(1 << bits) >> 1 for bits in range(most.bit_length() + 1)]
        return [["From", [(step, self.solutionToColor(step)) for step in steps]]]


class LocalKeyAnalyzer(_CountingAnalyzer):
    """The local keys. A window gives the number of changes of key in it.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `local_keys`.
    """

    name = "m21nets Local Keys"
    identifiers = ["m21nets.local_keys"]  # noqa: RUF012
    unit = "Changes of key"
    _function = staticmethod(local_keys)

    def summarize(self, piece: Piece) -> int:
        return super().summarize(piece) - 1


class HarmonyAnalyzer(_CountingAnalyzer):
    """The chords and their numerals. A window gives the number of chords in it.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `harmonies`.
    """

    name = "m21nets Harmony"
    identifiers = ["m21nets.harmony"]  # noqa: RUF012
    unit = "Chords"
    _function = staticmethod(harmonies)


class CadenceAnalyzer(_CountingAnalyzer):
    """The cadences. A window gives the number of them in it.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `cadences`.
    """

    name = "m21nets Cadences"
    identifiers = ["m21nets.cadences"]  # noqa: RUF012
    unit = "Cadences"
    _function = staticmethod(cadences)


class TransitionAnalyzer(_CountingAnalyzer):
    """The transition map. A window gives the number of repeats in it.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `transition_map`.
    """

    name = "m21nets Transition Map"
    identifiers = ["m21nets.transitions"]  # noqa: RUF012
    unit = "Repeats"
    _function = staticmethod(transition_map)

    def summarize(self, piece: Piece) -> int:
        quick: dict[str, Any] = {"rank": "count"}
        try:
            return int((transition_map(piece, **(quick | self.options)).cells.length > 1).sum())
        except InputError:  # a single note has no interval
            return 0


class MotifAnalyzer(_CountingAnalyzer):
    """The motifs. A window gives the number of their occurrences in it.

    Parameters
    ----------
    referenceStream
        Accepted as music21's own analysers accept it.
    **options
        Keywords of `find_motifs`.
    """

    name = "m21nets Motifs"
    identifiers = ["m21nets.motifs"]  # noqa: RUF012
    unit = "Occurrences of motifs"
    _function = staticmethod(find_motifs)

    def summarize(self, piece: Piece) -> int:
        return sum(len(motif.occurrences) for motif in find_motifs(piece, **self.options))


def _key_of(solution: tuple[pitch.Pitch, str, float]) -> Key:
    return Key(parse_tpc(solution[0].name), solution[1])


def _pitch_class_color(name: str) -> str:
    return palette.key_color(Key(parse_tpc(name)))
