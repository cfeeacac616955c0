"""Spreading pieces over this machine's cores or a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from m21nets.corpus.job import Recipe, Result
from m21nets.corpus.worker import dismiss_workers, run_job
from m21nets.readers.files import Portion

_CHECK_SECONDS = 1


class Workforce(NamedTuple):
    """Where jobs go. `capacity` says how many to have under way, or raises if none can be done."""

    executor: Executor
    capacity: Callable[[], int]


@contextmanager
def dispatch(
    work: Iterable[tuple[bytes, Portion]],
    recipe: Recipe,
    timeout: float,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[Iterator[tuple[bytes, Result]]]:
    """The results as they arrive. Jobs carry the bytes of their pieces, so no disk is shared."""
    run, waiting = os.urandom(8).hex(), iter(work)

    def results(workforce: Workforce) -> Iterator[tuple[bytes, Result]]:
        pending: set[Future[tuple[bytes, Result]]] = set()
        while True:
            room = max(workforce.capacity() - len(pending), 0)
            for job in islice(waiting, room):
                pending.add(workforce.executor.submit(run_job, run, *job, recipe, timeout))
            if not pending:
                return
            done, pending = wait(pending, _CHECK_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)

    if scheduler:
        from m21nets.corpus.cluster import cluster

    with cluster(scheduler, run, jobs) if scheduler else _this_machine(run, jobs) as workforce:
        yield results(workforce)


@contextmanager
def _this_machine(run: str, jobs: int | None) -> Iterator[Workforce]:
    if jobs is None:
        import joblib

        jobs = joblib.cpu_count()  # which knows the limits of a container
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield Workforce(threads, lambda: 3 * jobs)
        finally:
            dismiss_workers(run)
