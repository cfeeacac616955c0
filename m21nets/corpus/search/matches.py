"""Finding a melody or a progression in scores, or in the results of a corpus run."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from m21nets.corpus.index.shard import Shard
from m21nets.corpus.index.where import Where, chosen_parts, shards_of
from m21nets.corpus.search.query import Query, QueryChoice, parse_query
from m21nets.display import Results
from m21nets.errors import OptionError, check_count
from m21nets.numeric.arrays import Ints, Table
from m21nets.numeric.ragged import ragged_range, ranks
from m21nets.score.excerpt import BarRange, PartChoice, bar_range
from m21nets.sequences.matching import Found, Text, find_pattern

_NEAREST_ERRORS = 4  # the most that a match may have and still be called near,
_NOTES_PER_ERROR = 3  # and the notes that the query needs for each


class Match(NamedTuple):
    """A place where a query was found.

    Attributes
    ----------
    id, path, piece, title
        The piece, as in ``pieces.csv``; `piece` is its number in its file. Among scores that are
        read for the search, `id` counts them from 1.
    part
        The name of the part; empty for chords.
    bar, beat, onset
        Where the match begins; `onset` is in quarter notes.
    semitones
        How far it lies above the query; None if the query has no pitches.
    errors
        How many notes or chords are wrong, missing or added.
    found
        The notes or chords that stand there.
    seconds, metred
        The time of its start, and whether the bars are real ones.
    """

    id: int
    path: str
    piece: int
    title: str
    part: str
    bar: int
    beat: float
    onset: float
    semitones: int | None
    errors: int
    found: str
    seconds: float | None
    metred: bool

    def to_dict(self) -> dict[str, Any]:
        """Its fields by name.

        Returns
        -------
        dict
        """
        return self._asdict()


def search(
    query: QueryChoice,
    where: Where,
    errors: int = 0,
    *,
    transpose: bool = True,
    steps: bool = False,
    rhythm: bool = False,
    any_speed: bool = False,
    top: int | None = None,
    limit: int | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Match]:
    """Find a melody in one voice, or a chord progression in one key.

    Parameters
    ----------
    query
        Pitches (``"C5 B4 C5 G4"``), scale degrees (``"1 7 1 5"``), a contour (``"D U D"``) or
        Roman numerals (``"ii6 V7 I"``). ``?`` is any one note or chord, ``*`` up to eight, and
        ``V?`` that chord in any position, with or without a seventh. ``"C5:1/2"`` must be followed
        by the next note after so many quarter notes. A music21 stream, a `Piece` or a score file
        stands for its main melody, a `Motif` or an `Occurrence` for its notes, and a list or
        stream of music21's notes, pitches or ``RomanNumeral`` objects for those.
    where
        The results of `analyze_corpus`, or any source, folder or glob; one or a list.
    errors
        How many notes or chords may be wrong, missing or added.
    transpose
        Whether pitches match in any transposition.
    steps
        Compare steps of the scale instead of semitones, so that major finds minor. For chords,
        ``I`` then finds ``i``.
    rhythm
        Whether a query that is not typed must match in rhythm too.
    any_speed
        Match the rhythm in longer or shorter notes too.
    top, limit
        The most matches to give; the two names mean the same.
    part, bars
        Look only in these parts or bars.

    Returns
    -------
    list of Match
        Those with the fewest errors first. Exact matches are in order of piece and time. Among
        the others, every piece's first comes before any piece's second.

    Examples
    --------
    >>> for match in search("C5 B4 C5 G4 Ab4", "example:bwv847-opening", errors=1, top=3):
    ...     print(match.part, match.bar, match.errors, match.found)
    Alto 5 0 C5 B4 C5 G4 Ab4
    Bass 11 0 C4 B3 C4 G3 Ab3
    Soprano 2 1 F4 E4 F4 C4 F4
    """
    check_count("errors", errors, least=0)
    for name, count in (("top", top), ("limit", limit)):
        if count is not None:
            check_count(name, count)
    parsed = parse_query(
        query, transpose=transpose, steps=steps, rhythm=rhythm, any_speed=any_speed
    )
    shards = searched_shards(parsed, where, part, bars)
    return Results(find_matches(parsed, shards, errors, top or limit, part, bars))


def searched_shards(
    query: Query, where: Where, part: PartChoice | None, bars: BarRange | None
) -> Iterator[Shard]:
    """The shards of `where`, with what a query needs."""
    return shards_of(where, "pitch" if query.kind == "contour" else query.kind, part, bars)


def find_matches(
    query: Query,
    shards: Iterable[Shard],
    errors: int,
    limit: int | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Match]:
    """The work of `search`."""
    if errors > query.most_errors:
        raise OptionError(
            f"errors is {errors}, with which this query would match anything: "
            f"give {query.most_errors} at most, or a longer query"
        )
    ranked: list[tuple[tuple[int, int], Match]] = []
    for shard in shards:
        ranked += _ranked_matches(query, shard, errors, limit, part, bars)
        if limit and not errors and len(ranked) >= limit:
            break
    ranked.sort(key=lambda entry: entry[0])
    return [match for _, match in ranked[:limit]]


def nearest_matches(
    query: Query,
    shards: list[Shard],
    limit: int,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Match]:
    """The matches with the fewest errors, for a query that has no exact one."""
    near = len(query.pattern.definite) // _NOTES_PER_ERROR
    for errors in range(1, min(near, query.most_errors, _NEAREST_ERRORS) + 1):
        if matches := find_matches(query, shards, errors, limit, part, bars):
            return matches
    return []


def _ranked_matches(
    query: Query,
    shard: Shard,
    errors: int,
    limit: int | None,
    part: PartChoice | None,
    bars: BarRange | None,
) -> Iterable[tuple[tuple[int, int], Match]]:
    """The best matches of a shard, each with its errors and its turn among those of its piece."""
    of_chords = query.kind == "numeral"
    lines = shard.column("passages" if of_chords else "voices")
    place_column = "chords" if of_chords else "notes"
    values = (
        _contour(shard.column("pitch")) if query.kind == "contour" else shard.column(query.kind)
    )
    stops = lines["stop"] - (query.kind == "contour")  # the last note leads nowhere
    text = Text(values, lines["start"].copy(), stops, lambda: shard.column(place_column)["onset"])
    found = find_pattern(text, query.pattern_for(shard), errors)
    if not len(found.start):
        return []

    lines = lines[np.searchsorted(text.starts, found.start, "right") - 1]
    places = shard.column(place_column)[found.start]
    order = np.lexsort((places["onset"], lines["piece"], found.errors))
    order = order[_chosen(shard, lines, places, None if of_chords else part, bars)[order]]
    wrong = found.errors[order]
    errors_and_piece = wrong * (int(lines["piece"].max()) + 1) + lines["piece"][order]
    turn = np.where(wrong, ranks(errors_and_piece), 0)  # exact matches stay in order of piece
    best = np.lexsort((turn, wrong))[:limit]
    order = order[best]
    found = Found(*(column[order] for column in found))
    keys = zip(wrong[best].tolist(), turn[best].tolist(), strict=True)
    return zip(keys, _describe(query, shard, found, lines[order], places[order]), strict=True)


def _contour(pitch: Ints) -> Ints:
    directions: Ints = np.sign(np.diff(pitch, append=pitch[-1:]))
    return directions


def _chosen(
    shard: Shard, lines: Table, places: Table, part: PartChoice | None, bars: BarRange | None
) -> Table:
    """Which matches begin in the chosen parts and bars."""
    chosen = np.ones(len(lines), bool)
    if bars is not None:
        first, last = bar_range(bars)
        chosen &= (first <= places["bar"]) & (places["bar"] <= last)
    if part is not None:
        about = shard.about(lines["piece"].tolist())
        wanted = {piece: chosen_parts(about[piece]["parts"], part) for piece in about}
        chosen &= [number in wanted[piece] for _, _, piece, number in lines.tolist()]
    return chosen


def _describe(
    query: Query, shard: Shard, found: Found, lines: Table, places: Table
) -> Iterator[Match]:
    lengths = found.stop - found.start + (query.kind == "contour")
    positions = np.repeat(found.start, lengths) + ragged_range(lengths)
    if query.kind == "numeral":
        words = list(map(shard.numerals().__getitem__, shard.column("numeral")[positions]))
    else:
        words = shard.note_names(positions)
    unknown = [None] * len(lengths)
    semitones, seconds = unknown, unknown
    if query.pitches:
        queried = np.take(query.pitches, found.anchor_symbol)
        semitones = (shard.column("pitch")[found.anchor] - queried).tolist()
    if "seconds" in (places.dtype.names or ()):
        seconds = places["seconds"].astype(float).round(3).tolist()

    about, stops = shard.about(lines["piece"].tolist()), lengths.cumsum()
    columns = (
        *(lines["piece"], lines["part"], places["bar"], places["beat"].astype(float).round(4)),
        *(places["onset"], found.errors, stops - lengths, stops),
    )
    rows = zip(*(column.tolist() for column in columns), semitones, seconds, strict=True)
    for number, part, bar, beat, onset, errors, start, stop, above, time in rows:
        piece = about[number]
        which = piece["id"], piece["path"], piece["piece"], piece["title"]
        place = piece["parts"].get(str(part), ""), bar, beat, onset
        text = " ".join(words[start:stop])
        yield Match(*which, *place, above, errors, text, time, piece["metred"])
