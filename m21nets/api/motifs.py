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
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Motif]:
    """The melodic figures that recur in a source, or across a list of them, best first.

    The list ends where the scores fall off; `top` asks instead for the best so many.

    >>> subject = find_motifs("example:bwv847-opening")[0]
    >>> subject.label
    'C5 B4 C5 G4 Ab4 C5 B4 C5 ...'
    >>> [(o.bar, o.kind) for o in subject.occurrences[:2]]
    [(5, 'exact'), (7, 'tonal answer')]
    """
    return Results(finding.find_motifs(find_repeats(read_many(source, part, bars)), top=top))


def find_sections(
    source: Sources,
    *,
    top: int | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Motif]:
    """The passages that come back in all their voices, the most extensive first."""
    return Results(sections.find_sections(find_repeats(read_many(source, part, bars)), top=top))
