"""Corpus runs beside a loop of music21: ``python -m benchmarks.corpus DATA [formats|scale]``."""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import m21nets
from benchmarks.timing import (
    M21NETS,
    best_seconds,
    music21_command,
    print_table,
    process,
    process_cost,
)
from m21nets.readers.music21_corpus import corpus_folder

_PEER_FILES = 24  # music21 needs hours for some of the sets, so it is timed on an even sample


def collections(data: Path) -> dict[str, list[Path]]:
    return {
        "kern": sorted((data / "formats/kern").rglob("*.krn")),
        "MusicXML": sorted((data / "keys/When-in-Rome").rglob("score.mxl"))
        + sorted((corpus_folder() / "bach").glob("*.mxl")),
        "MIDI": sorted((data / "keys/POP909-Dataset").rglob("*.mid")),
        "MuseScore": sorted((data / "formats/musescore").glob("*.mscz")),
        "MEI": sorted((data / "formats/mei").rglob("*.mei")),
        "ABC": sorted((corpus_folder() / "ryansMammoth").glob("*.abc")),
    }


def format_rows(data: Path, scratch: Path) -> Iterator[list[object]]:
    for name, paths in collections(data).items():
        (folder := scratch / name).mkdir()
        for number, path in enumerate(paths):
            shutil.copy(path, folder / f"{number}{path.suffix}")
        out = scratch / "out"

        def fresh(*options: str, folder: Path = folder, out: Path = out) -> None:
            shutil.rmtree(out, ignore_errors=True)
            process(*M21NETS, "corpus", folder, "-o", out, *options)()

        # music21 reads no MuseScore files, so it is given their exports.
        exports = [path.with_suffix(".mxl") for path in paths]
        theirs = music21_seconds(exports if name == "MuseScore" else paths)
        one, two, again = best_seconds(
            lambda: fresh("--jobs", "1"),
            lambda: fresh("--jobs", "2"),
            process(*M21NETS, "corpus", folder, "-o", out),
            rounds=1,
        )
        ratios = f"{theirs / two:.1f}x", f"{one / two:.2f}x"
        yield [name, len(paths), f"{theirs:.0f}", f"{two:.1f}", *ratios, f"{again:.1f}"]


def music21_seconds(paths: list[Path]) -> float:
    """The time of the peer's loop: that of a sample, scaled by the number of notes."""
    notes = {path: sum(map(len, m21nets.read_all(path))) for path in paths}
    by_size = sorted(paths, key=notes.__getitem__)
    step = max(len(paths) // _PEER_FILES, 1)
    sample = by_size[step // 2 :: step]
    start, loop = best_seconds(
        process(*music21_command()), process(*music21_command(*sample, chords=True)), rounds=1
    )
    return start + (loop - start) * sum(notes.values()) / sum(map(notes.__getitem__, sample))


def scale_rows(scratch: Path) -> Iterator[list[object]]:
    """Real tunes, each under its own title, so that none is taken for a copy."""
    books = sorted((corpus_folder() / "essenFolksong").glob("*.abc"))
    tunes = [tune for book in books for tune in book.read_bytes().split(b"\nX:")[1:]]
    random.Random(0).shuffle(tunes)
    for size in (2_000, 20_000):
        (folder := scratch / str(size)).mkdir()
        for number in range(size):
            tune = tunes[number % len(tunes)].replace(b"\nT:", b"\nT:%d " % number, 1)
            (folder / f"{number}.abc").write_bytes(b"X:" + tune)
        out = scratch / f"out{size}"
        seconds, peak = process_cost(*M21NETS, "corpus", folder, "-o", out, "--no-progress")
        index, kept = (
            sum(path.stat().st_size for path in (out / "m21nets-store").glob(pattern)) / 1e6
            for pattern in ("index-*/*", "results.*")
        )
        (search,) = best_seconds(process(*M21NETS, "search", "C5 B4 C5 G4 Ab4", out), rounds=3)
        sizes = (f"{megabytes:.0f}" for megabytes in (peak / 1e6, index, kept))
        yield [f"{size:,}", f"{1000 * seconds / size:.1f}", *sizes, f"{search:.2f}"]


def main(data: Path, wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if "formats" in wanted:
            print_table(
                [
                    "Set",
                    "Files",
                    "music21, s",
                    "m21nets, s",
                    "Ahead",
                    "Over one worker",
                    "Rerun, s",
                ],
                format_rows(data, Path(scratch)),
            )
        if "scale" in wanted:
            print_table(
                ["Tunes", "ms a piece", "Peak memory, MB", "Index, MB", "Kept, MB", "Search, s"],
                scale_rows(Path(scratch)),
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["formats", "scale"])
