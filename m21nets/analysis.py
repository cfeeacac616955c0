"""Everything that m21nets finds in one piece, and the table of analyses.

To add an analysis, give `Analysis` a method marked with `entry`. Its results need ``to_dict()``,
and ``to_rows()`` if one of them fills several rows of a table. It then appears in
``analysis.json``, in corpus runs and their CSV files, and in notebooks.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from m21nets.composites.tonal import tonal_composite, turn_to_tonic
from m21nets.display import Displayable, Results, rows_of
from m21nets.errors import InputError, check_number
from m21nets.form.finding import find_form
from m21nets.form.results import Form
from m21nets.form.sections import find_sections
from m21nets.harmony.cadences import find_cadences
from m21nets.harmony.finding import find_harmonies
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.finding import FoundKey, find_key
from m21nets.keys.local import KeySpan, local_keys
from m21nets.keys.methods import DEFAULT_METHOD, finds_local_keys, load_method
from m21nets.motifs.finding import find_motifs
from m21nets.motifs.results import Motif
from m21nets.numeric.arrays import Floats
from m21nets.repeats.sections import Repeats, find_repeats
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.selection import DEFAULT_NODES, check_max_nodes
from m21nets.transitions.viewpoints.viewpoint import INTERVALS, Viewpoint

if TYPE_CHECKING:
    from m21nets.transitions.graph import TransitionMap
    from m21nets.transitions.structure.graph import StructureMap

type Row = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """A line of the table of analyses."""

    name: str  # the attribute of `Analysis`, the field of analysis.json, and NAME.csv
    option: str | None  # what `corpus --only` calls it; None if corpus runs leave it out
    columns: tuple[str, ...]  # of its table
    rank_column: str | None = None  # the column that numbers its results from 1
    summary: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)  # for pieces.csv

    def to_json(self, analysis: Analysis) -> Any:
        """Its field of ``analysis.json``."""
        result = getattr(analysis, self.name)
        return [item.to_dict() for item in result] if isinstance(result, list) else result.to_dict()

    def rows(self, analysis: Analysis) -> Iterator[list[Any]]:
        """Its table, with a value for each of `columns`."""
        result = getattr(analysis, self.name)
        for rank, item in enumerate(result if isinstance(result, list) else [result], 1):
            for row in rows_of(item):
                yield [rank if name == self.rank_column else row[name] for name in self.columns]

    def summarize(self, analysis: Analysis) -> Row:
        """Its columns of ``pieces.csv``."""
        result = getattr(analysis, self.name)
        return {name: measure(result) for name, measure in self.summary.items()}


ANALYSES: list[Entry] = []


def entry[Result](
    option: str | None, columns: str, rank_column: str | None = None, **summary: Callable[..., Any]
) -> Callable[[Callable[[Analysis], Result]], cached_property[Result]]:
    """Make a method a cached property, and enter it in `ANALYSES`; see `Entry` for the options."""

    def enter(method: Callable[[Analysis], Result]) -> cached_property[Result]:
        names = tuple(columns.split())
        ANALYSES.append(Entry(method.__name__, option, names, rank_column, summary))
        return cached_property(method)

    return enter


def check_key_options(
    method: str, modes: Sequence[str] | None, sensitivity: float
) -> tuple[str, ...] | None:
    """Refuse options that would fail on every piece, and give the modes as a tuple."""
    load_method(method)
    check_number("sensitivity", sensitivity)
    if modes is None:
        return None
    # Which modes are known depends on the method.
    find_key(Piece.from_notes([0], [1], [60]), method=method, modes=modes)
    return (modes,) if isinstance(modes, str) else tuple(modes)


@dataclass(frozen=True, eq=False)
class Analysis(Displayable):
    """The analyses of a piece, each computed when it is first asked for.

    Make one with `analyze`.

    Attributes
    ----------
    piece
        The notes.
    viewpoint, max_nodes
        What `network` is made of, and the size of `map`.
    method, modes, sensitivity
        How keys are found.
    given_key
        A key that overrules the one that is found, or None.
    """

    piece: Piece
    viewpoint: Viewpoint = INTERVALS
    max_nodes: int = DEFAULT_NODES
    method: str = DEFAULT_METHOD
    given_key: Key | None = None
    modes: Sequence[str] | None = None
    sensitivity: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.piece, Piece) or not isinstance(self.viewpoint, Viewpoint):
            raise InputError("make an Analysis with m21nets.analyze(source)")
        check_max_nodes(self.max_nodes)
        check_key_options(self.method, self.modes, self.sensitivity)
        self.piece.require_notes()

    @cached_property
    def key(self) -> FoundKey:
        """The key and mode."""
        if self.given_key:
            return FoundKey(self.given_key.tpc, self.given_key.mode)
        return find_key(self.piece, method=self.method, modes=self.modes)

    @property
    def local_key_method(self) -> str:
        """The method behind `local_keys`: `method`, or the default if that gives one key only."""
        return self.method if finds_local_keys(self.method) else DEFAULT_METHOD

    @entry(
        "local-keys",
        "key tonic mode start end bar beat end_bar probability end_beat seconds end_seconds metred",
        key_changes=lambda spans: len(spans) - 1,
    )
    def local_keys(self) -> list[KeySpan]:
        """The keys that the piece passes through."""
        found_alike = not self.given_key and self.method == self.local_key_method
        spans = local_keys(
            self.piece,
            method=self.local_key_method,
            modes=self.modes,
            sensitivity=self.sensitivity,
            main_key=self.key if found_alike else None,
        )
        return Results(spans)

    @entry(
        "harmony",
        "numeral key symbol quality root_pc bass_pc start end bar beat seconds metred probability "
        "written",
        chords=len,
    )
    def harmonies(self) -> list[Harmony]:
        """The chords, with their numerals in the local keys."""
        return Results(find_harmonies(self.piece, self.local_keys))

    @entry("harmony", "kind key time bar beat seconds metred probability", cadences=len)
    def cadences(self) -> list[Cadence]:
        """The cadences."""
        return Results(find_cadences(self.piece, self.harmonies))

    @cached_property
    def tonal_composite(self) -> Floats:
        """The share of each pitch class by duration, C first."""
        return tonal_composite(self.piece)

    @cached_property
    def modal_composite(self) -> Floats:
        """The same, tonic first."""
        return turn_to_tonic(self.tonal_composite, self.key.tonic_pc)

    @cached_property
    def _repeats(self) -> Repeats:
        return find_repeats([self.piece])

    @entry(
        "motifs",
        "motif label score kind part bar beat start end role seconds metred",
        "motif",
        motifs=len,
    )
    def motifs(self) -> list[Motif]:
        """The motifs, best first."""
        return Results(find_motifs(self._repeats))

    @entry(None, "section label score kind bar beat start end seconds metred", "section")
    def sections(self) -> list[Motif]:
        """Whole passages that are repeated."""
        return Results(find_sections(self._repeats))

    @entry(
        "form",
        "form level label role bar last_bar start end key repeated seconds end_seconds metred",
        form=lambda form: form.name or "",
        letters=lambda form: form.letters,
    )
    def form(self) -> Form:
        """The segments of the piece, and the name of its form."""
        return find_form(self.piece, self.local_keys, self.cadences, self.motifs)

    @cached_property
    def network(self) -> TRNetwork:
        """The TR network from the chosen viewpoint."""
        return TRNetwork(self.viewpoint).add_views(self.viewpoint.view(self.piece, self))

    @cached_property
    def map(self) -> "TransitionMap":
        """The readable part of the network; empty if no voice is long enough for a symbol."""
        from m21nets.transitions.graph import TransitionMap
        from m21nets.transitions.maps import transition_map

        if not self.network.numbers:
            return TransitionMap()
        return transition_map(self.network, self.max_nodes, self.motifs)

    @cached_property
    def structure(self) -> "StructureMap":
        """How the piece is built, from cells through motifs and segments to the whole."""
        from m21nets.transitions.structure.building import structure_map

        return structure_map([self.piece], self.motifs, lambda _: self.form)

    def __repr__(self) -> str:
        return f"<Analysis of {self.piece.name!r}: {self.key}>"
