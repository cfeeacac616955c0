"""Reading to the finished table, beside music21's parse without its cache.

    python -m benchmarks.reading DATA

Times are CPU times. Each of our rounds starts with empty caches of parsed tokens. Memory is the
growth of a new process's peak resident size, from having read a tiny file to having read this one.
"""

import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

from music21 import converter

from benchmarks.timing import best_seconds, print_table
from m21nets import read, read_all
from m21nets.readers.music21_corpus import corpus_folder

_PEAK = """
import re, sys, warnings
warnings.simplefilter("ignore")
{start}
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
parse(sys.argv[1])
before = peak()
kept = parse(sys.argv[2])
print(peak() - before)
"""
_OURS = "from m21nets import read as parse"
_THEIRS = (
    "from music21 import converter\n"
    "def parse(path): return converter.parse(path, forceSource=True, storePickle=False)"
)


def inputs(data: Path) -> dict[str, list[Path]]:
    """Files of each format, from small to large."""
    kern, piano, corpus = data / "formats/kern", data / "formats/midi", corpus_folder()
    moonlight = piano / "Beethoven/Piano_Sonatas/14-3"
    return {
        "kern": [
            kern / "chorales/chor100.krn",
            data / "bwv847/wtc1f02.krn",
            kern / "beethoven/sonata21-3.krn",
        ],
        "MusicXML": [
            corpus / "bach/bwv66.6.mxl",
            piano / "Bach/Fugue/bwv_863/xml_score.musicxml",
            moonlight / "xml_score.musicxml",
            corpus / "beethoven/opus132.mxl",
        ],
        "MIDI": [
            piano / "Bach/Prelude/bwv_868/midi_score.mid",
            moonlight / "midi_score.mid",
            moonlight / "Meek03.mid",
        ],
        "ABC": [corpus / "ryansMammoth/AlhambraReel.abc", corpus / "oneills1850/0001-0050.abc"],
    }


def cold_read(path: Path) -> float:
    """The seconds of one reading that finds nothing left over from an earlier one."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("m21nets.readers.") else ():
            if hasattr(value, "cache_clear") and value.__name__ != "readers":
                value.cache_clear()
    return best_seconds(partial(read_all, path), rounds=1, clock=time.process_time)[0]


def speed(kind: str, path: Path) -> tuple[object, ...]:
    notes = sum(map(len, read_all(path)))
    parse = partial(converter.parse, path, forceSource=True, storePickle=False)
    ours = min(cold_read(path) for _ in range(30 if notes < 2000 else 5))
    (theirs,) = best_seconds(parse, rounds=3 if notes < 2000 else 1, clock=time.process_time)
    times = (f"{1000 * seconds:.2f}" for seconds in (ours, theirs))
    return kind, f"{path.parent.name}/{path.name}", notes, *times, f"{theirs / ours:.0f}x"


def memory(kind: str, small: Path, large: Path) -> tuple[object, ...]:
    ours, theirs = (
        int(
            subprocess.check_output([sys.executable, "-c", _PEAK.format(start=start), small, large])
        )
        / 1024
        for start in (_OURS, _THEIRS)
    )
    return kind, large.name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.1%}"


def main(data: Path) -> None:
    warnings.simplefilter("ignore")
    files = inputs(data)
    print_table(
        ("Format", "File", "Notes", "m21nets ms", "music21 ms", "Ratio"),
        (speed(kind, path) for kind, paths in files.items() for path in paths),
    )
    score = converter.parse(files["MusicXML"][2], forceSource=True, storePickle=False)
    ours, theirs = best_seconds(
        partial(read, score), score.stripTies, rounds=2, clock=time.process_time
    )
    print_table(
        ("A stream in memory", "m21nets ms", "stripTies() ms", "Ratio"),
        [
            (
                files["MusicXML"][2].name,
                f"{1000 * ours:.1f}",
                f"{1000 * theirs:.1f}",
                f"{theirs / ours:.0f}x",
            )
        ],
    )
    if sys.platform == "linux":
        print_table(
            ("Format", "File", "m21nets MB", "music21 MB", "Share"),
            (memory(kind, paths[0], paths[-1]) for kind, paths in files.items() if kind != "ABC"),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
