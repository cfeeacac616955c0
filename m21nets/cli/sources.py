"""Going through the sources named on the command line."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from m21nets.api.sources import all_readers, is_collection
from m21nets.cli.output import tell
from m21nets.errors import M21NetsError, OptionError
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece


class Batch:
    """Runs a job on every piece of every source; one that fails does not stop the others."""

    def __init__(
        self,
        sources: Iterable[str],
        part: PartChoice | None = None,
        bars: BarRange | None = None,
        quantize: float | None = None,
    ) -> None:
        self.sources, self.part, self.bars = list(sources), part, bars
        self.quantize = quantize
        self.several = len(self.sources) > 1  # also set once a file turns out to hold several
        self.failed = False
        self._started = False

    def run(self, job: Callable[[Piece], object]) -> None:
        """Call `job` on each piece, reporting refusals as they come."""
        for source in self.sources:
            with self._reporting():
                readers = all_readers(source)
                self.several |= is_collection(source) or len(readers := list(readers)) > 1
                for read in readers:
                    if self._started:  # a command seldom collects, and a graph holds its piece
                        gc.collect(0)
                    self._started = True
                    with self._reporting():
                        job(read().select(self.part, self.bars).quantized(self.quantize))

    def pieces(self) -> list[Piece]:
        """All the pieces that can be read, for a job that takes them together."""
        pieces: list[Piece] = []
        self.run(pieces.append)
        return pieces

    def finish(self) -> None:
        """Exit with status 1 if any input failed."""
        if self.failed:
            raise click.exceptions.Exit(1)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OptionError:  # it would be the same for every piece
            raise
        except M21NetsError as error:
            tell(f"Error: {error}")
            self.failed = True
