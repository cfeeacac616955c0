"""Listing the pieces of a corpus, and analysing those that have no kept result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real

from m21nets.api.inputs import Inputs
from m21nets.corpus.job import Recipe, Result
from m21nets.corpus.store import Entry, Store
from m21nets.errors import InputError, OptionError, check_count
from m21nets.readers.files import Portion

_MAX_TIMEOUT = 1e6


@dataclass(frozen=True)
class Workers:
    """Who does the work; none of this changes a result."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float = 300.0
    progress: bool = True

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_count("jobs", self.jobs)
        if not isinstance(self.scheduler, str | None):
            raise OptionError(
                f"scheduler is {self.scheduler!r}: give its address, such as 'tcp://127.0.0.1:8786'"
            )
        if not isinstance(self.timeout, Real) or not 0 < self.timeout <= _MAX_TIMEOUT:
            raise OptionError(
                f"timeout is {self.timeout!r}: give seconds, up to {_MAX_TIMEOUT:,.0f}"
            )


def list_entries(inputs: Inputs, recipe: Recipe) -> list[Entry]:
    """Every piece of the inputs, and every file that gives none, in order of path."""
    entries = [
        Entry(path, number, content)
        if isinstance(content, str)
        else Entry(path, number, recipe.key(content), alone=content.origin == path)
        for path, number, content in inputs
    ]
    if not entries:
        raise InputError(
            f"{', '.join(inputs.paths) or 'the list of paths'}: no scores found "
            f"({len(inputs.passed_over)} other files passed over); check the path"
        )
    return sorted(entries, key=lambda entry: entry[:2])


def analyze_missing(
    inputs: Inputs, entries: Sequence[Entry], store: Store, recipe: Recipe, workers: Workers
) -> int:
    """Give every entry a result in the store. Returns how many pieces had to be read."""
    waiting = {e.key for e in entries if isinstance(e.key, bytes) and not store.verify(e.key)}
    if not (total := len(waiting)):
        return 0

    from m21nets.corpus.dispatch import dispatch
    from m21nets.corpus.progress import ProgressBar

    def work() -> Iterator[tuple[bytes, Portion]]:
        for _, _, content in inputs:
            if not isinstance(content, str) and (key := recipe.key(content)) in waiting:
                waiting.remove(key)
                yield key, content

    with (
        dispatch(work(), recipe, workers.timeout, workers.jobs, workers.scheduler) as results,
        ProgressBar(total, workers.progress) as bar,
    ):
        for key, result in results:
            store.put(key, result)
            bar.update()
    for key in waiting:
        store.put(key, Result.transient_failure("it changed during the run; run it again"))
    return total
