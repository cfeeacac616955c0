"""Timing two things side by side, in turns, so that both meet the same machine."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

M21NETS = [sys.executable, "-m", "m21nets"]
_PEER = """
import contextlib, sys, music21
for path in sys.argv[2:]:
    with contextlib.suppress(Exception):  # a file that it cannot read costs it only that much time
        score = music21.converter.parse(path, forceSource=True, storePickle=False)
        key = score.analyze("key")
        if sys.argv[1] == "chords":
            for chord in score.chordify().recurse().getElementsByClass("Chord"):
                music21.roman.romanNumeralFromChord(chord, key)
"""


def best_seconds(
    *jobs: Callable[[], object], rounds: int = 5, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The shortest time of each job."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = clock()
            job()
            best[index] = min(best[index], clock() - start)
    return best


def peak_bytes(job: Callable[[], object]) -> int:
    """The most memory that Python and numpy held for a job at one time."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def process(*words: str | Path) -> Callable[[], object]:
    """A job that runs a command from a cold start."""
    return lambda: subprocess.run(words, check=True, capture_output=True)


def process_cost(*words: str | Path) -> tuple[float, int]:
    """Seconds and peak resident bytes of a command; of its largest process, if it has several."""
    # A child starts out with its parent's peak, so a small process has to start it.
    script = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode; "
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss; "
        "print(time.perf_counter() - start, peak, status)"
    )
    run = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True)
    seconds, kilobytes, status = run.stdout.split()
    if int(status) not in (0, 1) or b"Traceback" in run.stderr or b"Error:" in run.stderr:
        raise RuntimeError(run.stderr.decode())
    return float(seconds), int(kilobytes) * (1 if sys.platform == "darwin" else 1024)


def music21_command(*paths: Path, chords: bool = False) -> list[str | Path]:
    """The peer: parse each file without a cache, find its key and, if asked, name its chords."""
    return [sys.executable, "-c", _PEER, "chords" if chords else "key", *paths]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
