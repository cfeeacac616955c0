"""Motifs and repeated sections of a source, or of several together."""

from m21nets.api.sources import Sources, read_many
from m21nets.display import Results
from m21nets.form import sections
from m21nets.motifs import finding
from m21nets.motifs.results import Motif
from m21nets.repeats.sections import find_repeats
from m21nets.score.excerpt import BarRange, PartChoice


def find_motifs(
    source: Sources,
    *,
    top: int | None = None,
    min_count: int = 2,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Motif]:
    """The melodic figures that recur in a source, or across several, best first.

    A fugue's subject and countersubjects come first, and have a ``role``. Candidates are cells of
    the TR network of intervals and rhythm; small networks, trained on analysts' motifs, find their
    varied occurrences and rank them.

    Parameters
    ----------
    source
        A file, a music21 stream or a `Piece`; or several, as a list, a folder, a glob or a
        ``corpus:`` name, which are searched together.
    top
        List the best so many, weak ones included. By default the list has about one motif for
        every 250 notes, from 3 to 12, and ends where the scores fall off. It always has those
        with a role.
    min_count
        The fewest occurrences that one must have to be listed.
    part
        Only this part, by its name or its number from 1, or a list of them.
    bars
        Only this bar, or a ``(first, last)`` pair, as printed.

    Returns
    -------
    list of Motif
        Each with its occurrences. No two cover much the same notes.

    Examples
    --------
    >>> subject = find_motifs("example:bwv847-opening")[0]
    >>> subject.role, subject.label
    ('subject', 'C5 B4 C5 G4 Ab4 C5 B4 C5 ...')
    >>> [(o.bar, o.kind) for o in subject.occurrences[:2]]
    [(5, 'exact'), (7, 'tonal answer')]
    """
    repeats = find_repeats(read_many(source, part, bars))
    return Results(finding.find_motifs(repeats, top=top, min_count=min_count))


def find_sections(
    source: Sources,
    *,
    top: int | None = None,
    min_count: int = 2,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Motif]:
    """The passages that come back in all their voices, the most extensive first.

    Literal repeats of chords, in any transposition, are extended for as long as most notes agree.

    Parameters
    ----------
    source
        A file, a music21 stream or a `Piece`; or several, as a list, a folder, a glob or a
        ``corpus:`` name, which are searched together.
    top
        List no more than so many.
    min_count
        The fewest occurrences that one must have to be listed.
    part
        Only this part, by its name or its number from 1, or a list of them.
    bars
        Only this bar, or a ``(first, last)`` pair, as printed.

    Returns
    -------
    list of Motif
        Passages of about four bars or more, whose occurrences are exact, transposed or varied.

    Examples
    --------
    >>> section = find_sections("corpus:mozart/k155/movement1")[0]
    >>> [occurrence.span_text for occurrence in section.occurrences]
    ['bars 1-6', 'bars 72-77']
    """
    repeats = find_repeats(read_many(source, part, bars))
    return Results(sections.find_sections(repeats, top=top, min_count=min_count))
