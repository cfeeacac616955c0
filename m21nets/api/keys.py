"""Keys and modes of a source."""

from collections.abc import Sequence

from m21nets.api.reading import Source, read
from m21nets.keys import finding
from m21nets.score.excerpt import BarRange, PartChoice


def find_key(
    source: Source,
    *,
    method: str = finding.DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> finding.FoundKey:
    """The key and mode, from the notes alone; `modes` limits the answers.

    >>> str(find_key("corpus:bach/bwv66.6"))
    'F# minor'
    """
    return finding.find_key(read(source, part=part, bars=bars), method=method, modes=modes)
