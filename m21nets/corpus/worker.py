"""A worker: a process that analyses one piece after another, and may hang or die on any of them.

joblib and Dask lose every job in flight when a process of theirs dies, and cannot stop one that
hangs. So their threads only hand pieces to these processes, which are ours to replace.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from io import BufferedReader
from typing import IO, cast

from m21nets.corpus.job import Recipe, Result, analyze_portion
from m21nets.readers.files import Portion

_WATCHDOG_STATUS = 1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_idle: deque["_Worker"] = deque()
_busy: set["_Worker"] = set()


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
        self.dismissed = False

    def ask(self, portion: Portion, recipe: Recipe, timeout: float) -> Result | None:
        """The result, or None if the process died."""
        _busy.add(self)
        try:
            pickle.dump((portion, recipe, timeout), self.requests)
            self.requests.flush()
            result: Result = pickle.load(self.answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)  # for its own exit status
            self.close()
            return None
        finally:
            _busy.discard(self)
        return result

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.requests, self.answers):
            with suppress(OSError):
                pipe.close()


def run_job(key: bytes, portion: Portion, recipe: Recipe, timeout: float) -> tuple[bytes, Result]:
    """Have a worker analyse a piece. A worker may die of other causes, so a second one tries."""
    for attempt in range(2):
        worker = _Worker() if attempt else _take_worker()
        start = time.monotonic()
        if result := worker.ask(portion, recipe, timeout):
            _idle.append(worker)
            return key, result
        if worker.process.returncode == _WATCHDOG_STATUS and time.monotonic() - start >= timeout:
            return key, Result.transient_failure(
                f"not done after {timeout:g} seconds; raise the timeout"
            )
        if worker.dismissed:
            break
    cause = f"it killed its worker (exit status {worker.process.returncode})"
    return key, Result.transient_failure(f"{cause}; it may be damaged, or need more memory")


def _take_worker() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()


def dismiss_workers(*, busy_too: bool = False) -> None:
    """End this process's workers. Others are started when there is work again."""
    for worker in list(_busy) if busy_too else ():
        worker.dismissed = True
        worker.process.kill()
    with suppress(IndexError):
        while True:
            _idle.pop().close()


def serve() -> None:
    """Answer requests until the other end of the pipe is gone."""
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


if __name__ == "__main__":
    serve()
