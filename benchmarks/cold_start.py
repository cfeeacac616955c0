"""Commands from a cold start, beside music21: ``python -m benchmarks.cold_start DATA``."""

import compileall
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import m21nets
from benchmarks.timing import M21NETS, best_seconds, music21_command, print_table, process


def sets_of_files(data: Path) -> dict[str, list[Path]]:
    kern = data / "formats/kern"
    return {
        "Chorales, kern": sorted(kern.glob("chorales/*.krn"))[::90],
        "Fugues, kern": sorted(kern.glob("wtc1/*f??.krn"))[::2],
        "Sonata movements, kern": sorted(kern.glob("beethoven/*.krn"))[::4],
        "Songs, MusicXML": sorted(data.glob("formats/musescore/**/*.mxl"))[::8],
        "Piano pieces, MIDI": sorted(data.glob("formats/midi/**/midi_score.mid"))[::4],
    }


def rows(data: Path, out: str) -> Iterator[list[object]]:
    for name, paths in sets_of_files(data).items():
        times = [
            best_seconds(
                process(*music21_command(path)),
                process(*M21NETS, "key", path),
                process(*music21_command(path, chords=True)),
                process(*M21NETS, "analyze", path, "--no-engrave", "-o", out),
                rounds=2,
            )
            for path in paths
        ]
        their_key, key, their_chords, analyze = map(sum, zip(*times, strict=True))
        yield [
            name,
            len(paths),
            *(f"{key / len(paths):.2f}", f"{their_key / key:.1f}x"),
            *(f"{analyze / len(paths):.2f}", f"{their_chords / analyze:.1f}x"),
        ]


def main(data: Path) -> None:
    compileall.compile_dir(Path(m21nets.__file__).parent, quiet=1)  # as pip does for the peer
    with tempfile.TemporaryDirectory() as out:
        header = ["Set", "Files", "`key`, s", "Ahead", "`analyze`, s", "Ahead"]
        print_table(header, rows(data, out))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
