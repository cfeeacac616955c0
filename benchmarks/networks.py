"""TR networks at scale, beside bare suffix arrays: ``python -m benchmarks.networks DATA``."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from pydivsufsort import divsufsort, kasai

import m21nets
from benchmarks.timing import best_seconds, peak_bytes, print_table


def real_melodies(data: Path, size: int) -> list[list[int]]:
    """The voices of real pieces as MIDI pitches, transposed anew each time that they run out."""
    voices: list[np.ndarray] = []
    for path in sorted((data / "keys").glob("*/notes/*.tsv")):
        piece = m21nets.read(path)
        voices += [piece.notes["pitch"][rows] for rows in piece.voices]
        if sum(map(len, voices)) >= size:
            break
    melodies, shift = [], 0
    while size > 0:
        for voice in voices:
            if size > 0:
                melodies.append((voice[:size] + shift).tolist())
                size -= len(voice)
        shift += 1
    return melodies


def bare_arrays(text: np.ndarray) -> None:
    kasai(text, divsufsort(text))


def make_map(sequences: list[list[int]]) -> None:
    m21nets.transition_map(m21nets.TRNetwork.from_sequences(sequences))


def map_rows(melodies: list[list[int]], size: int) -> Iterator[list[str]]:
    real = np.concatenate(melodies).astype(np.uint8)
    inputs = {
        "real melodies": melodies,
        "one note repeated": [[60] * size],
        "two copies of one text": [real[: size // 2].tolist() * 2],
    }
    for name, sequences in inputs.items():
        own = np.concatenate(sequences).astype(np.uint8)
        ours, on_real, on_own = best_seconds(
            partial(make_map, sequences),
            partial(bare_arrays, real),
            partial(bare_arrays, own),
            rounds=3 if size < 5e6 else 1,
        )
        memory = peak_bytes(partial(make_map, sequences)) / size
        ratios = [f"{ours / on_real:.1f}x", f"{ours / on_own:.1f}x"]
        yield [name, f"{size:,}", f"{ours:.2f}", *ratios, f"{memory:.0f}"]


def count_rows(melodies: list[list[int]]) -> Iterator[list[str]]:
    patterns = [melody[:6] for melody in melodies[:200]]
    for share in (1000, 100, 10, 1):
        chosen = melodies[: len(melodies) // share + 1]
        network = m21nets.TRNetwork.from_sequences(chosen)
        (seconds,) = best_seconds(lambda network=network: list(map(network.count, patterns)))
        yield [f"{sum(map(len, chosen)):,}", f"{seconds / len(patterns) * 1e6:.0f}"]


def main(data: Path) -> None:
    make_map([[1, 2, 1, 2]])  # imports are not what is measured
    melodies = {size: real_melodies(data, size) for size in (1_000_000, 10_000_000)}
    print_table(
        [
            "Symbols to map",
            "Symbols",
            "Seconds",
            "Times the bare arrays of real melodies",
            "Times those of this input",
            "Bytes a symbol",
        ],
        (row for size, sequences in melodies.items() for row in map_rows(sequences, size)),
    )
    print_table(["Symbols", "Microseconds to count a pattern"], count_rows(melodies[10_000_000]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
