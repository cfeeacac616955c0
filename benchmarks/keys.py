"""Key finding beside music21's, and how it grows: ``python -m benchmarks.keys DATA``."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from music21 import analysis, converter, corpus, stream

import m21nets
from benchmarks.timing import best_seconds, peak_bytes, print_table

ROUNDS = 3


def first_call(path: Path, job: Callable[[stream.Stream], object], rounds: int = ROUNDS) -> float:
    """The best time of a job, each time on a stream that has just been parsed."""
    best = float("inf")
    for _ in range(rounds):
        score = converter.parse(path, forceSource=True, storePickle=False)
        start = time.process_time()
        job(score)
        best = min(best, time.process_time() - start)
    return best


def floating_key(score: stream.Stream) -> object:
    return analysis.floatingKey.KeyAnalyzer(score).run()


def stream_rows(paths: dict[str, Path]) -> Iterator[list[object]]:
    for name, path in paths.items():
        ours = first_call(path, m21nets.find_key), first_call(path, m21nets.local_keys)
        theirs = first_call(path, lambda s: s.analyze("key")), first_call(path, floating_key, 1)
        row: list[object] = [name, len(m21nets.read(path))]
        for own, other in zip(ours, theirs, strict=True):
            row += [f"{1000 * own:.1f}", f"{1000 * other:.0f}", f"{other / own:.1f}x"]
        yield row


def growth_rows(
    piece: m21nets.Piece, analyse: Callable[[m21nets.Piece], object], most: int
) -> Iterator[list[object]]:
    """The piece again and again, and then with long silences between its statements."""
    notes = piece.notes
    for copies, silence in ((1, 0), (most // 10, 0), (most, 0), (10, 90_000)):
        onset = np.add.outer(np.arange(copies) * (piece.end + silence), notes["onset"]).ravel()
        columns = (np.tile(notes[name], copies) for name in ("duration", "pitch", "tpc"))
        long = m21nets.Piece.from_notes(onset, *columns)

        def job(long: m21nets.Piece = long) -> object:
            return analyse(long.select(part=1))  # a new piece has no stored result

        (seconds,) = best_seconds(job, rounds=2, clock=time.process_time)
        per_note = f"{1e6 * seconds / len(long):.1f}", f"{peak_bytes(job) / len(long):.0f}"
        yield [f"{len(long):,}", f"{long.end:,.0f}", *per_note]


def scores(data: Path) -> dict[str, Path]:
    """Pieces from small to large, by what they are."""
    works = {
        "Reel": "ryansMammoth/BlackberryBlossomReel",
        "Chorale": "bach/bwv66.6",
        "Lead sheet": "leadSheet/fosterBrownHair",
        "Rag": "joplin/maple_leaf_rag",
        "Quartet": "mozart/k80/movement1",
        "Long quartet": "beethoven/opus18no1/movement1.mxl",
    }
    paths = {name: Path(corpus.getWork(work)) for name, work in works.items()}
    return paths | {"Fugue": data / "bwv847" / "wtc1f02.krn"}


def main(data: Path) -> None:
    paths = scores(data)
    fugue = paths["Fugue"]
    m21nets.find_key(fugue)  # loads the weights
    header = ["Fresh stream", "Notes", "find_key, ms", 'analyze("key"), ms', "Ahead"]
    print_table([*header, "local_keys, ms", "floatingKey, ms", "Ahead"], stream_rows(paths))
    header = ["local_keys: notes", "Quarter notes", "µs a note", "Peak bytes a note"]
    print_table(header, growth_rows(m21nets.read(fugue), m21nets.local_keys, 1000))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
