"""The output folder: who may write in it, and which of its files are ours."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from m21nets.analysis import ANALYSES
from m21nets.errors import ReadError, WriteError
from m21nets.storage import DRAFT_PREFIX, atomic_folder, atomic_write

PRIVATE = "m21nets-store"  # the sub-folder of kept results and the index
VERSION = 1
OUTPUTS = {
    "pieces.csv": None,
    "composites.csv": None,
    "errors.csv": None,
    "report.html": None,
    "run.json": None,
    **{f"{entry.name}.csv": entry.option for entry in ANALYSES if entry.option},
    "key_changes.graphml": "local-keys",
    "map.graphml": "patterns",
    "pieces.graphml": "patterns",
}  # each with the analysis that it needs


def read_json(path: Path) -> dict[str, Any]:
    """One of our own versioned files."""
    try:
        content = dict(json.loads(path.read_bytes()))
        if content["format"] > VERSION:
            raise ReadError(f"{path}: has format version {content['format']}; upgrade m21nets")
    except (ValueError, TypeError, KeyError) as error:
        raise ReadError(f"{path}: is damaged; choose a new output folder") from error
    return content


def write_json(path: Path, content: dict[str, Any], indent: int | None = None) -> None:
    """Write one of our own versioned files."""
    with atomic_write(path) as file:
        file.write(json.dumps({"format": VERSION} | content, indent=indent).encode())


class Folder:
    """A ledger holds the checksum of each file that we wrote; no other file is ever replaced."""

    def __init__(self, path: Path) -> None:
        self.path, self.private = path, path / PRIVATE
        self._ledger_path = self.private / "ledger.json"

    def holds(self, path: Path) -> bool:
        """Whether a path is a result of ours, and so not an input."""
        return path.name == PRIVATE or (path.name in OUTPUTS and path.parent == self.path)

    @contextmanager
    def locked(self, on_wait: Callable[[str], object]) -> Iterator[None]:
        """Keep other runs out. The system lifts the lock if this process dies."""
        import filelock

        self.private.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.private / "lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            on_wait(f"Another run is writing to {self.path}; waiting for it to finish.")
            lock.acquire()
        try:
            for draft in self.private.glob(f"{DRAFT_PREFIX}*"):  # left by a run that was killed
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()
            yield
        finally:
            lock.release()

    def _ledger(self) -> dict[str, Any]:
        return read_json(self._ledger_path) if self._ledger_path.exists() else {"files": {}}

    def ours(self, names: list[str]) -> dict[str, str]:
        """The checksums of the outputs that are as we wrote them; refuses others among `names`."""
        known, found = self._ledger()["files"], {}
        for name in OUTPUTS:
            path = self.path / name
            if path.is_file() and (checksum := _checksum(path)) in known.get(name, ()):
                found[name] = checksum
            elif name in names and (path.exists() or path.is_symlink()):
                raise WriteError(
                    f"{path}: is your own file, or was changed since m21nets wrote it; "
                    "rename it, or choose another output folder"
                )
        return found

    def is_current(self, names: list[str], state: str) -> bool:
        """Whether the outputs were written from this very state, and all are still there."""
        return self._ledger().get("state") == state and set(self.ours(names)) == set(names)

    @contextmanager
    def replacing(self, names: list[str], state: str) -> Iterator[Path]:
        """A folder to write the outputs in. They replace the earlier ones together."""
        with atomic_folder(self.path, self.private) as draft:
            yield draft
            old = self.ours(names)
            new = {path.name: _checksum(path) for path in draft.iterdir()}
            # Until the move is complete, a file may be of either generation.
            both = {name: [old.get(name), new.get(name)] for name in old | new}
            write_json(self._ledger_path, {"files": both})
        for name in old.keys() - new.keys():
            (self.path / name).unlink()
        write_json(self._ledger_path, {"files": {n: [c] for n, c in new.items()}, "state": state})


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
