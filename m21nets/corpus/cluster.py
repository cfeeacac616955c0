"""A Dask cluster as the workforce of a corpus run."""

import asyncio
import logging
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from m21nets.corpus.dispatch import Workforce
from m21nets.corpus.worker import dismiss_workers
from m21nets.errors import InputError

try:
    import distributed
except ImportError as error:
    raise InputError("a scheduler needs Dask; install m21nets with its extra, [dask]") from error

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 45  # how long a cluster may be without workers
_RECOUNT_SECONDS = 1
_JOBS_PER_THREAD = 4


class _Watch:
    """Counts the threads of a cluster as workers come and go, and notices when it is dead."""

    def __init__(self, address: str, jobs: int | None) -> None:
        self._address, self._jobs = address, jobs
        self._threads = self._count_threads()
        self._counted = self._last_alive = time.monotonic()
        self._told = False

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._threads, self._counted = self._count_threads(), time.monotonic()
            if self._threads:
                self._last_alive, self._told = self._counted, False
            elif self._counted - self._last_alive > _WORKER_SECONDS:
                raise TimeoutError(f"it has had no worker for {_WORKER_SECONDS} seconds")
            elif not self._told:
                print(f"{self._address} has no worker; waiting for one.", file=sys.stderr)
                self._told = True
        return self._jobs or _JOBS_PER_THREAD * max(self._threads, 1)

    def _count_threads(self) -> int:
        async def ask() -> int:
            async with distributed.rpc(self._address) as scheduler:
                threads = await asyncio.wait_for(scheduler.ncores(), _CONNECT_SECONDS)
            return sum(threads.values())

        # A client would wait for ever on a port that is open but silent. A notebook's thread
        # already runs an event loop, so the question gets a thread of its own.
        with ThreadPoolExecutor() as thread:
            return thread.submit(asyncio.run, ask()).result()


@contextmanager
def cluster(address: str, run: str, jobs: int | None) -> Iterator[Workforce]:
    """Connect to a scheduler. Every failure of the cluster becomes one message."""
    try:
        watch = _Watch(address, jobs)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers ({error!r}); start one") from error
    with _without_tracebacks():
        try:
            yield Workforce(client.get_executor(pure=False), watch.capacity)
            client.run(dismiss_workers, run, on_error="ignore")
        except (OSError, CancelledError, ImportError, distributed.KilledWorker) as error:
            raise InputError(
                f"{address}: the cluster failed ({error!r}); see that its scheduler and workers "
                "are running and have m21nets, then run the same command to carry on"
            ) from error
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=_CONNECT_SECONDS)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs a traceback for each connection that it loses."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
