"""A worker: a process that analyses one piece after another, and may hang or die on any of them.

Process pools and Dask lose every job in flight when a process of theirs dies, and cannot stop one
that hangs. So threads only hand pieces to these processes, which are ours to replace.
"""

import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from io import BufferedReader
from typing import IO, cast

from m21nets.corpus.job import Recipe, Result, analyze_portion
from m21nets.readers.files import Portion

_WATCHDOG_STATUS = 1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_pools: dict[str, _Pool] = {}  # by run, since several may share a process


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "m21nets.corpus.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)

    def ask(self, portion: Portion, recipe: Recipe, timeout: float) -> Result | None:
        """The result, or None if the process died."""
        try:
            pickle.dump((portion, recipe, timeout), self.requests)
            self.requests.flush()
            result: Result = pickle.load(self.answers)
        except OSError, EOFError, pickle.UnpicklingError:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)  # for its own exit status
            self.close()
            return None
        return result

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.requests, self.answers):
            with suppress(OSError):
                pipe.close()


class _Pool:
    """The workers of one run, started as they are needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def run(self, portion: Portion, recipe: Recipe, timeout: float) -> Result:
        """A worker may die of other causes than its piece, so a second, new one tries too."""
        for attempt in range(2):
            with self._lock:
                if self._closed:
                    return Result.transient_failure("the run was stopped")
                worker = self._idle.pop() if self._idle and not attempt else _Worker()
                self._busy.add(worker)
            start = time.monotonic()
            result = worker.ask(portion, recipe, timeout)
            with self._lock:
                self._busy.discard(worker)
                if result and not self._closed:
                    self._idle.append(worker)
                    return result
            worker.close()
            status = worker.process.returncode
            if status == _WATCHDOG_STATUS and time.monotonic() - start >= timeout:
                cause = f"not done after {timeout:g} seconds; raise the timeout"
                return Result.transient_failure(cause)
        cause = f"it killed its worker (exit status {status})"
        return Result.transient_failure(f"{cause}; it may be damaged, or need more memory")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()  # its own thread closes the pipes
            while self._idle:
                self._idle.pop().close()


def run_job(
    run: str, key: bytes, portion: Portion, recipe: Recipe, timeout: float
) -> tuple[bytes, Result]:
    """Have a worker of a run analyse a piece."""
    return key, _pools.setdefault(run, _Pool()).run(portion, recipe, timeout)


def dismiss_workers(run: str) -> None:
    """End the workers of a run. Its closed pool stays, so that no late job starts another."""
    _pools.setdefault(run, _Pool()).close()


def serve() -> None:
    """Answer requests until the other end of the pipe is gone."""
    gc.set_threshold(200_000)  # analyses make many objects and few cycles
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's prints must not garble answers
    requests = cast(BufferedReader, sys.stdin.buffer)
    while requests.peek(1):
        portion, recipe, timeout = pickle.load(requests)
        # This watchdog fires even inside a C library, and even if the main process was killed.
        faulthandler.dump_traceback_later(timeout, exit=True)
        result = analyze_portion(portion, recipe)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, answers)
        answers.flush()
        gc.collect(0)  # a few objects in a cycle may hold all the arrays of a piece


if __name__ == "__main__":
    serve()
