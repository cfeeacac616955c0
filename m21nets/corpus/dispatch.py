"""Spreading pieces over this machine's cores or a Dask cluster."""

import asyncio
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager

import joblib

from m21nets.corpus.job import Recipe, Result
from m21nets.corpus.worker import dismiss_workers, run_job
from m21nets.errors import InputError
from m21nets.readers.files import Portion

_CONNECT_SECONDS = 10


@contextmanager
def dispatch(
    work: Iterable[tuple[bytes, Portion]],
    recipe: Recipe,
    timeout: float,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[Iterator[tuple[bytes, Result]]]:
    """The results as they arrive. Jobs carry the bytes of their pieces, so no disk is shared."""
    with _cluster(scheduler) if scheduler else _this_machine():
        parallel = joblib.Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
        yield parallel(joblib.delayed(run_job)(*item, recipe, timeout) for item in work)


@contextmanager
def _this_machine() -> Iterator[None]:
    try:
        with joblib.parallel_config("threading"):
            yield
    finally:
        dismiss_workers(busy_too=True)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "a scheduler needs Dask; install m21nets with its extra, [dask]"
        ) from error

    async def greet() -> None:
        async with distributed.rpc(address) as scheduler:
            await asyncio.wait_for(scheduler.identity(), _CONNECT_SECONDS)

    try:
        # A client would wait for ever on a port that is open but silent. A notebook's thread
        # already runs an event loop, so the greeting gets a thread of its own.
        with ThreadPoolExecutor() as thread:
            thread.submit(asyncio.run, greet()).result()
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers ({error!r}); start one") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            with joblib.parallel_config("dask"):
                yield
            client.run(dismiss_workers, on_error="ignore")
        except (OSError, CancelledError, distributed.KilledWorker) as error:
            raise InputError(
                f"{address}: the cluster failed ({error!r}); see that its workers are running and "
                "have m21nets, then run the same command to carry on"
            ) from error
