"""The progress bar of a corpus run."""

import sys
from threading import RLock

from tqdm import tqdm


class ProgressBar(tqdm):  # type: ignore[type-arg]
    """Counts the pieces that are done."""

    def __init__(self, total: int, shown: bool) -> None:
        # A log file gets a line now and then, not ten a second.
        interval = 0.1 if sys.stderr.isatty() else 30
        super().__init__(total=total, unit=" pieces", mininterval=interval, disable=not shown)


# For threads alone: tqdm's own lock starts a process to watch over it.
ProgressBar.set_lock(RLock())
