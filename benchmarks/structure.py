"""How much of a fugue its structure map explains, and at what cost.

``python -m benchmarks.structure FOLDER`` takes a folder with the 24 fugues of book I of the
Well-Tempered Clavier, as wtc1f01.krn and so on. The settings were chosen on the odd-numbered ones.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import m21nets
from benchmarks.timing import print_table
from m21nets.form.results import Form
from m21nets.transitions.structure.building import structure_map

LEAST_NOTES = 6
OTHER_MUSIC = {
    "quartets": [
        f"corpus:{work}/movement{number}"
        for work in ("haydn/opus74no1", "mozart/k458")
        for number in (1, 2, 3, 4)
    ],
    "chorales": [f"corpus:bach/bwv{number}" for number in range(253, 273)],
    "tunes": [f"corpus:oneills1850/0001-0050#{number}" for number in range(1, 21)],
}


def explained_share(graph) -> float:
    """The share of notes in an occurrence of six or more with just the same steps as another."""
    (piece,) = graph.pieces
    height = (7 * piece.notes["pitch"].astype(int) - piece.notes["tpc"]) // 12
    explained = np.zeros(len(piece), bool)
    for node, kind in graph.nodes(data="kind"):
        if kind not in ("segment", "piece"):
            runs = [
                each.notes for each in graph.occurrences(node) if len(each.notes) >= LEAST_NOTES
            ]
            steps = [tuple(np.diff(height[rows])) for rows in runs]
            counts = Counter(steps)
            for rows, own in zip(runs, steps, strict=True):
                explained[rows] |= counts[own] > 1
    return float(explained.mean())


def measure(source: Path | str) -> tuple[float, int, float, float, float]:
    """The share explained, the nodes, and the seconds that the motifs, form and map took."""
    analysis = m21nets.analyze(source)
    assert analysis.local_keys  # the form is handed these, and they are not its cost
    assert analysis.cadences is not None
    seconds = []
    for stage in ("motifs", "form", "structure"):
        start = time.process_time()
        getattr(analysis, stage)
        seconds.append(time.process_time() - start)
    return explained_share(analysis.structure), len(analysis.structure), *seconds


def cost_rows(sets: dict[str, np.ndarray]) -> Iterator[list[str]]:
    """The time of the form and of the map, as shares of the time of the motifs."""
    for name, results in sets.items():
        motifs, form, structure = results[:, 2:].sum(axis=0)
        shares = np.array([form, structure, form + structure]) / motifs
        yield [name, str(len(results)), *(f"{share:.2f}" for share in shares)]


def growth_rows(paths: list[Path]) -> Iterator[list[str]]:
    """The fugues end to end as one piece, and pieces made to be hard, without motifs or form."""
    fugues = [m21nets.read(path) for path in paths]
    voices = np.concatenate(
        [piece.notes["pitch"][rows] for piece in fugues for rows in piece.voices]
    )
    for size in (2_000, 20_000, 200_000):
        lines = {
            "fugues": np.resize(voices, size) + np.arange(size) // len(voices),
            "one note": np.full(size, 60),
            "an ostinato": np.resize([60, 62, 64, 67, 65, 69, 62], size),
        }
        for name, pitch in lines.items():
            piece = m21nets.Piece.from_notes(np.arange(size) / 4, np.full(size, 0.25), pitch)
            assert piece.voices
            start = time.process_time()
            structure_map([piece], [], lambda piece: Form(None, (), piece))
            yield [name, f"{size:,}", f"{(time.process_time() - start) / size * 1e6:.1f}"]


def main(folder: Path) -> None:
    paths = sorted(folder.glob("wtc1f*.krn"))
    measure(paths[0])  # imports are not what is measured
    results = np.array(list(map(measure, paths)))
    halves = {"odd (used for the settings)": results[::2], "even": results[1::2], "all": results}
    print_table(
        ["Fugues", "Explained: mean", "Least", "Nodes: mean", "Most"],
        (
            [
                name,
                f"{share.mean():.1%}",
                f"{share.min():.1%}",
                f"{nodes.mean():.0f}",
                f"{nodes.max():.0f}",
            ]
            for name, half in halves.items()
            for share, nodes, *_ in [half.T]
        ),
    )
    sets = {"fugues": results}
    for name, sources in {"preludes": sorted(folder.glob("wtc1p*.krn")), **OTHER_MUSIC}.items():
        if sources:
            sets[name] = np.array(list(map(measure, sources)))
    print_table(["Time, over that of motifs", "Pieces", "Form", "Map", "Both"], cost_rows(sets))
    print_table(["Music", "Notes", "Microseconds a note"], growth_rows(paths))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
