"""Going through the sources named on the command line."""

from collections.abc import Callable, Iterable
from itertools import chain, islice

import click

from m21nets.api.reading import each_piece
from m21nets.cli.output import tell
from m21nets.errors import M21NetsError, OptionError
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece


class Batch:
    """Runs a job on every piece of every source; one that fails does not stop the others."""

    def __init__(
        self, sources: Iterable[str], part: PartChoice | None = None, bars: BarRange | None = None
    ) -> None:
        self.sources, self.part, self.bars = list(sources), part, bars
        self.several = len(self.sources) > 1  # also set once a file turns out to hold several
        self.failed = False

    def run(self, job: Callable[[Piece], object]) -> None:
        """Call `job` on each piece, reporting refusals as they come."""
        for source in self.sources:
            try:
                pieces = each_piece(source)
                first = list(islice(pieces, 2))
                self.several |= len(first) > 1
                for piece in chain(first, pieces):
                    try:
                        job(piece.select(self.part, self.bars))
                    except M21NetsError as error:
                        self._report(error)
            except M21NetsError as error:
                self._report(error)

    def pieces(self) -> list[Piece]:
        """All the pieces that can be read, for a job that takes them together."""
        pieces: list[Piece] = []
        self.run(pieces.append)
        return pieces

    def finish(self) -> None:
        """Exit with status 1 if any input failed."""
        if self.failed:
            raise click.exceptions.Exit(1)

    def _report(self, error: M21NetsError) -> None:
        if isinstance(error, OptionError):  # it would be the same for every piece
            raise error
        tell(f"Error: {error}")
        self.failed = True
