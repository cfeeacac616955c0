"""Commands from a cold start, beside music21: ``python -m benchmarks.cold_start DATA``."""

import compileall
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import m21nets
from benchmarks.timing import M21NETS, best_seconds, music21_key_process, print_table, process

FILES = (
    "bwv847/wtc1p02.krn",
    "bwv847/wtc1f02.krn",
    "bwv847/prelude-when-in-rome.mxl",
    "bwv847/fugue-musedata.mid",
    "formats/kern/chorales/chor100.krn",
    "formats/kern/beethoven/sonata01-1.krn",
)


def rows(data: Path, out: str) -> Iterator[list[str]]:
    for name in FILES:
        theirs, key, analyze = best_seconds(
            music21_key_process(data / name),
            process(*M21NETS, "key", data / name),
            process(*M21NETS, "analyze", data / name, "--no-engrave", "-o", out),
            rounds=7,
        )
        yield [Path(name).name, f"{theirs:.2f}", f"{theirs / key:.2f}x", f"{theirs / analyze:.2f}x"]


def main(data: Path) -> None:
    compileall.compile_dir(Path(m21nets.__file__).parent, quiet=1)  # as pip does for the peer
    with tempfile.TemporaryDirectory() as out:
        header = ["File", "music21, s", "`key` (target 2x)", "`analyze` with its report (1x)"]
        print_table(header, rows(data, out))
    numpy, usage = best_seconds(
        process(sys.executable, "-c", "import numpy"), process(*M21NETS, "--help"), rounds=9
    )
    print(f"`--help` takes {usage / numpy:.2f} times as long as importing numpy (target 2).")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
