"""A folder of results, in which a command replaces only what it wrote itself."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from m21nets.errors import WriteError
from m21nets.storage import (
    DRAFT_PREFIX,
    check_replaceable,
    damaged_record,
    draft_in,
    held_elsewhere,
    move_into_place,
    read_json,
    write_json,
    writing,
)

_ABANDONED_SECONDS = 600  # after which a draft must be that of a process that was killed


@dataclass(frozen=True)
class OutputFolder:
    """A ledger holds the checksum of each file that one command wrote in the folder `path`."""

    path: Path
    ledger: Path  # in `path`, or in a folder inside it
    # Tells the files of version 0.1.0, which kept no ledger except for corpora.
    from_first_release: Callable[[Path], bool] = lambda path: False

    def check(self, names: Collection[str]) -> dict[str, str]:
        """Refuse if any of `names` is not ours to replace. Gives the checksums of all that are."""
        with writing(self.path):
            listed, ours, foreign = self._read_ledger()["files"], {}, []
            for name in dict.fromkeys([*names, *listed]):
                path = self.path / name
                if checksum := self._checksum_if_ours(path, listed.get(name)):
                    check_replaceable(path)
                    ours[name] = checksum
                elif name in names and os.path.lexists(path):
                    foreign.append(name)
        if foreign:
            first, *others = foreign
            likewise = f" (likewise {', '.join(others)})" if others else ""
            raise WriteError(
                f"{self.path / first}: was not written by this command, or has been changed "
                f"since{likewise}; rename it, or choose another output folder"
            )
        return ours

    def is_current(self, names: Collection[str], state: str) -> bool:
        """Whether the files were written from this very state, and all are still there."""
        return self._read_ledger().get("state") == state and set(self.check(names)) == set(names)

    @contextmanager
    def replacing(self, state: str | None = None) -> Iterator[Path]:
        """A folder to write the new files in. They replace the earlier ones all, or not at all."""
        with writing(self.path):
            self.remove_drafts(_ABANDONED_SECONDS)
            draft = draft_in(self.ledger.parent)
            try:
                draft.mkdir(parents=True)
                yield draft
                new = {path.name: _checksum(path) for path in sorted(draft.iterdir())}
                old = self.check(new)
                # If the process is killed as they move, a file may be of either generation.
                either = {name: [old.get(name), new.get(name)] for name in old | new}
                write_json(self.ledger, {"files": either})
                self._exchange(draft, old, new)
                files = {name: [checksum] for name, checksum in new.items()}
                write_json(self.ledger, {"files": files, "state": state})
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def remove_drafts(self, older_than: float) -> None:
        """Clear away what killed processes left, if it is more than so many seconds old."""
        for draft in self.ledger.parent.glob(f"{DRAFT_PREFIX}*"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime >= older_than:
                    remove = shutil.rmtree if draft.is_dir() else os.unlink
                    remove(draft)

    def _exchange(self, draft: Path, old: Collection[str], new: Collection[str]) -> None:
        (backup := draft_in(draft)).mkdir()
        for name in old:
            try:
                os.link(self.path / name, backup / name)
            except OSError:  # some disks have no hard links
                shutil.copy2(self.path / name, backup / name)
        changed = []
        try:
            for name in dict.fromkeys([*new, *old]):
                if name in new:
                    move_into_place(draft / name, self.path / name)
                else:
                    with held_elsewhere(self.path / name):
                        (self.path / name).unlink()
                changed.append(name)
        except BaseException:
            for name in changed:
                if name in old:
                    (backup / name).replace(self.path / name)
                else:
                    (self.path / name).unlink()
            raise

    def _read_ledger(self) -> dict[str, Any]:
        if not self.ledger.exists():
            return {"files": {}}
        ledger = read_json(self.ledger, files=dict)
        for name, checksums in ledger["files"].items():
            if name != Path(name).name or not isinstance(checksums, list):
                raise damaged_record(self.ledger)
        return ledger

    def _checksum_if_ours(self, path: Path, known: Collection[str] | None) -> str | None:
        if not path.is_file():
            return None
        with held_elsewhere(path):
            checksum = _checksum(path)
        ours = self.from_first_release(path) if known is None else checksum in known
        return checksum if ours else None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
