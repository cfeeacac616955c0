"""The pieces of each group, from kept results wherever there are any."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from m21nets.api.inputs import Inputs
from m21nets.api.sources import all_readers, is_collection, listed
from m21nets.composites.tonal import tonal_composite
from m21nets.corpus.folder import PRIVATE, locked_store, results_folder
from m21nets.corpus.gathering import Workers, analyze_missing, list_entries
from m21nets.corpus.job import Recipe
from m21nets.corpus.kept import KeptPieces
from m21nets.corpus.run import CorpusRun
from m21nets.errors import InputError, ReadError
from m21nets.readers.files import file_and_number
from m21nets.score.piece import Piece
from m21nets.storage import read_json
from m21nets.transitions.viewpoints.context import Tonality

_SAME_COMPOSITE = 0.25  # the most by which the shares of the pitch classes differ, in all


class Member(NamedTuple):
    """A piece, with its keys and harmony if those were kept."""

    piece: Piece
    tonality: Tonality | None = None


def named_groups(groups: Any) -> dict[str, Any]:
    """The sources of each group. Those of a list are named by the end of their paths."""
    if isinstance(groups, Mapping):
        return {str(name): sources for name, sources in groups.items()}
    sources = [each.folder if isinstance(each, CorpusRun) else each for each in listed(groups)]
    if not all(isinstance(source, str | os.PathLike) for source in sources):
        raise InputError('name the groups, as in compare({"Mozart": sources, "Haydn": sources})')
    paths = [Path(source).as_posix().removeprefix("corpus:") for source in sources]
    ends = [PurePosixPath(path.split("*")[0]).name for path in paths]
    names = ends if all(ends) and len(set(ends)) == len(ends) else paths
    return dict(zip(names, sources, strict=True))


@dataclass
class Gatherer:
    """Reads sources. With an output folder, files go to workers and their results are kept."""

    recipe: Recipe
    workers: Workers
    output: Path | None
    left_out: list[str] = field(default_factory=list)
    errors: int = 0
    analyzed: int = 0

    def members(self, sources: Any) -> list[Member]:
        """The pieces of a source, a collection, a folder of results, or a list of these."""
        members, files = [], []
        for source in listed(sources):
            if folder := results_folder(source):
                members += self._from_results(folder)
            elif self.output and _is_whole_files(source):
                files.append(source)
            else:
                members += self._read(source)
        return self._without_exports(members + self._from_files(files))

    def _without_exports(self, members: list[Member]) -> list[Member]:
        """A score and its exports, as song.mscz and song.mid, would pass for several pieces."""
        originals: dict[tuple[str, int], Piece] = {}
        exports = set()
        for piece in sorted((m.piece for m in members), key=lambda piece: not _is_notated(piece)):
            file, number = file_and_number(piece.origin)
            original = originals.setdefault((os.path.splitext(file)[0], number or 1), piece)  # noqa: PTH122
            if original.origin != piece.origin and _sound_alike(original, piece):
                self.left_out.append(f"{piece.origin}: is the same piece as {original.origin}")
                exports.add(piece)
        return [member for member in members if member.piece not in exports]

    def _read(self, source: Any) -> Iterator[Member]:
        for read in all_readers(source):
            self.analyzed += 1
            try:
                yield Member(read())
            except (ReadError, InputError) as error:
                self.left_out.append(str(error))
                self.errors += 1

    def _from_files(self, files: list[Any]) -> list[Member]:
        if not (files and self.output):
            return [member for file in files for member in self._read(file)]
        inputs = Inputs(files, lambda path: path.name == PRIVATE)
        entries = list_entries(inputs, self.recipe)
        with locked_store(self.output, self.recipe.mask) as store:
            self.analyzed += analyze_missing(inputs, entries, store, self.recipe, self.workers)
            return self._kept(KeptPieces(entries, store, self.recipe.analyses))

    def _from_results(self, folder: Path) -> list[Member]:
        """What a corpus run kept; or, if its notes are lost or of another version, its scores."""
        run = read_json(folder / "run.json", analyses=list, paths=list)
        if "patterns" in run["analyses"] and run.get("code") == self.recipe.code:
            with locked_store(folder, Recipe.of(run["analyses"]).mask) as store:
                entries = store.listing()
                keys = (entry.key for entry in entries if isinstance(entry.key, bytes))
                if entries and all(map(store.verify, keys)):
                    return self._kept(KeptPieces(entries, store, run["analyses"]))
        try:
            return self._from_files(Inputs(run["paths"]).paths)
        except InputError as error:
            raise InputError(f"{folder}: run `m21nets corpus` into it again; {error}") from error

    def _kept(self, pieces: KeptPieces) -> list[Member]:
        self.left_out += [row["error"] for row in pieces.errors()]
        self.errors += pieces.error_count
        return [Member(kept.piece, kept.tonality) for kept in pieces]


def _is_notated(piece: Piece) -> bool:
    """Whether it comes from a score, and not from MIDI or an analysis in RomanText."""
    return piece.spelled and not piece.origin.endswith(".rntxt")


def _sound_alike(one: Piece, other: Piece) -> bool:
    """A guard against two pieces that only share a name."""
    if not (len(one) and len(other)):
        return False
    return float(np.abs(tonal_composite(one) - tonal_composite(other)).sum()) < _SAME_COMPOSITE


def _is_whole_files(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or file_and_number(os.fspath(source))[1]:
        return False
    return is_collection(source) or os.path.isfile(source) or str(source).startswith("corpus:")  # noqa: PTH113
