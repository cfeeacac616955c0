"""The folder of a corpus: its files, and the lock that keeps other runs out."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from m21nets.analysis import ANALYSES
from m21nets.corpus.store import Store, open_store
from m21nets.outputs import OutputFolder
from m21nets.storage import full_path, writing

PRIVATE = "m21nets-store"  # the sub-folder of kept results and the index
# Each file, with the analysis that it needs.
OUTPUTS = {
    **dict.fromkeys(["pieces.csv", "composites.csv", "errors.csv", "passed_over.csv"]),
    **dict.fromkeys(["report.html", "run.json"]),
    **{f"{entry.name}.csv": entry.option for entry in ANALYSES if entry.option},
    "key_changes.graphml": "local-keys",
    "map.graphml": "patterns",
    "pieces.graphml": "patterns",
}


def results_folder(place: object) -> Path | None:
    """The folder, if a place is a `CorpusRun` or the path of its results."""
    path = getattr(place, "folder", place)
    if not isinstance(path, str | os.PathLike) or not os.path.isdir(full_path(path) / PRIVATE):  # noqa: PTH112
        return None
    # A comparison has a store too, and may have been written among the scores.
    signs = full_path(path) / "run.json", full_path(path) / PRIVATE / "index.json"
    return full_path(path) if any(map(os.path.exists, signs)) else None


def output_folder(path: Path, ledger: str = "ledger.json") -> OutputFolder:
    """The results in a folder that has a store."""
    return OutputFolder(path, path / PRIVATE / ledger)


@contextmanager
def locked_store(path: Path, mask: int) -> Iterator[Store]:
    """The store of a folder, closed to other runs. The system lifts the lock of a dead process."""
    import filelock

    with writing(path):
        (path / PRIVATE).mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path / PRIVATE / "lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            print(f"Another run is writing to {path}; waiting for it to finish.", file=sys.stderr)
            lock.acquire()
    try:
        output_folder(path).remove_drafts(older_than=0)
        with open_store(path / PRIVATE / "results.sqlite", mask) as store:
            yield store
    finally:
        lock.release()
