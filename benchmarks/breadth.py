"""Every feature, through each way in, at three sizes: ``python -m benchmarks.breadth [WAY...]``.

Cells hold milliseconds and peak megabytes. Growth is the cost per note of the large piece over that
of the movement, in time and in memory.
"""

import compileall
import gc
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from music21 import converter, features, roman
from music21.analysis import floatingKey
from music21.analysis.discrete import AardenEssen

import m21nets as m
from benchmarks.timing import M21NETS, music21_command, peak_bytes, print_table, process_cost
from m21nets.plugin.features import EXTRACTORS
from m21nets.readers.music21_corpus import corpus_path

Job = Callable[[Any], object]
OUT = Path(tempfile.mkdtemp())
OPENING = "example:bwv847-opening"
QUERY = "C5 B4 C5 G4 Ab4 C5 B4 C5 D5 G4"


def parse(path: Path) -> Any:
    return converter.parse(path, forceSource=True, storePickle=False)


def drawn(plot: Callable[..., Any]) -> Job:
    return lambda piece: plot(piece, ax=Figure().subplots()).figure.savefig(OUT / "plot.png")


def round_trip(piece: m.Piece) -> None:
    m.tr_network(piece).save(OUT / "network")
    m.TRNetwork.load(OUT / "network").count(["C4", "D4"])


def extract_features(stream: Any) -> list[list[float]]:
    """Our share of a DataSet's work; its own copying of the stream takes far longer."""
    return [list(extractor().measure(m.read(stream))) for extractor in EXTRACTORS]


def name_chords(stream: Any) -> None:
    key = stream.analyze("key")
    for chord in stream.chordify().recurse().getElementsByClass("Chord"):
        roman.romanNumeralFromChord(chord, key)


def compare_with_opening(piece: m.Piece) -> None:
    m.compare({"one": [piece], "other": [OPENING]})


FUNCTIONS = """
    tonal_composite temporal_composites expectations surprise tritone_balance train_autoassociator
    find_key local_keys harmonies cadences find_motifs find_sections find_form succession_graph
    transition_map structure_map to_dataframe
"""
ON_A_PIECE: dict[str, Job] = {
    "from_notes": lambda p: m.Piece.from_notes(
        *(p.notes[c] for c in ("onset", "duration", "pitch"))
    ),
    "voices": lambda p: p.voices,
    "to_music21": lambda p: p.to_music21(),
    **{name: getattr(m, name) for name in FUNCTIONS.split()},
    **{
        f"find_key, {name}": lambda p, name=name: m.find_key(p, method=name)
        for name in ("aarden-essen", "autoassociator", "scale-network")
    },
    **{
        f"tr_network, {name}": lambda p, name=name: m.tr_network(p, name).cell_count
        for name in ("pitch", "degree+duration", "chord", "grid", "numeral")
    },
    "to_networkx, 3 levels": lambda p: m.tr_network(p).to_networkx(max_level=3),
    "recognize": lambda p: m.tr_network(p).recognize(p),
    "shared_patterns": lambda p: m.shared_patterns(p, OPENING),
    "search, 2 errors": lambda p: m.search(QUERY, p, errors=2),
    "search, chords": lambda p: m.search("ii6 V7 I", p),
    "similar": lambda p: m.similar(OPENING, p),
    "similarity_matrix": lambda p: m.similarity_matrix([p, OPENING]),
    "compare": compare_with_opening,
    "write_romantext": lambda p: m.write_romantext(p, OUT / "chords.rntxt"),
    "structure map to SVG": lambda p: m.write_picture(m.structure_map(p), OUT / "structure.svg"),
    "save and load": round_trip,
    "map to GraphML": lambda p: m.write_graphml(m.transition_map(p), OUT / "map.graphml"),
    "map to GEXF": lambda p: m.write_gexf(m.transition_map(p), OUT / "map.gexf"),
    "write_analysis": lambda p: m.write_analysis(m.analyze(p), OUT / "analysis", engrave=False),
    **{name: drawn(getattr(m, name)) for name in m.__all__ if name.startswith("plot_")},
}
ON_A_STREAM: dict[str, tuple[Job, Job | None]] = {
    "read": (m.read, None),
    "m21nets.key": (lambda s: s.analyze("m21nets.key"), lambda s: s.analyze("key")),
    "m21nets.local_keys": (
        lambda s: s.analyze("m21nets.local_keys"),
        lambda s: floatingKey.KeyAnalyzer(s).run(),
    ),
    "m21nets.harmony": (lambda s: s.analyze("m21nets.harmony"), name_chords),
    "find_form": (m.find_form, None),
    "m21nets.composite": (
        lambda s: s.analyze("m21nets.composite"),
        lambda s: features.jSymbolic.PitchClassDistributionFeature(s).extract(),
    ),
    "m21nets.transitions": (lambda s: s.analyze("m21nets.transitions"), None),
    "m21nets.motifs": (lambda s: s.analyze("m21nets.motifs"), None),
    "write graphml": (lambda s: s.write("graphml", fp=OUT / "map.graphml"), None),
    # What WindowedAnalysis calls on each window; cutting the windows is music21's work.
    "KeyAnalyzer.process": (m.KeyAnalyzer().process, AardenEssen().process),
    "EXTRACTORS": (extract_features, None),
    "mark_keys": (m.mark_keys, None),
    "mark_harmony": (m.mark_harmony, None),
    "mark_motifs": (m.mark_motifs, None),
}
COMMANDS: dict[str, list[str | Path]] = {
    "notes": [],
    "key": [],
    "key --local": [],
    "composites": [],
    "harmony": [],
    "motifs": [],
    "form": [],
    "search": [QUERY],
    "similar": [OPENING],
    "compare": [OPENING],
    "map --structure -o": [OUT / "structure.svg"],
    "map -o": [OUT / "map.graphml"],
    "analyze --no-engrave -o": [OUT / "analysis"],
    "corpus -o": [OUT / "corpus"],
}


def cost(job: Job, fresh: Callable[[], Any]) -> tuple[float, int]:
    """Each call gets a fresh input, so that no cached property answers for it."""
    times: list[float] = []
    gc.collect()  # or one job would pay for the garbage of those before it
    while len(times) < 5 and sum(times) < 1:
        given, start = fresh(), time.process_time()
        job(given)
        times.append(time.process_time() - start)
    given = fresh()
    return min(times), peak_bytes(lambda: job(given))


def row(
    name: str, costs: list[tuple[float, int]], notes: list[int], peer: float | None
) -> list[str]:
    cells = [
        f"{1000 * seconds:,.{int(seconds < 0.01)}f} / {size / 1e6:.1f}" for seconds, size in costs
    ]
    growth = (large / small * notes[1] / notes[2] for small, large in zip(*costs[1:], strict=True))
    ahead = "" if peer is None else f"{peer / costs[1][0]:.1f}x"
    return [f"`{name}`", *cells, " / ".join(f"{ratio:.1f}" for ratio in growth), ahead]


def piece_rows(paths: list[Path], pieces: list[m.Piece]) -> Iterator[list[str]]:
    notes = list(map(len, pieces))
    reads = [cost(m.read, lambda path=path: path) for path in paths]
    yield row("read", reads, notes, cost(parse, lambda: paths[1])[0])
    for name, job in ON_A_PIECE.items():
        job(replace(pieces[0]))  # imports and weights are loaded once
        yield row(name, [cost(job, lambda p=p: replace(p)) for p in pieces], notes, None)


def stream_rows(paths: list[Path], notes: list[int]) -> Iterator[list[str]]:
    streams = list(map(parse, paths))
    for name, (job, theirs) in ON_A_STREAM.items():
        job(streams[0])
        peer = theirs and cost(theirs, lambda: parse(paths[1]))[0]
        yield row(name, [cost(job, lambda s=s: s) for s in streams], notes, peer)


def command_rows(paths: list[Path], notes: list[int]) -> Iterator[list[str]]:
    key, chords = (
        min(process_cost(*music21_command(paths[1], chords=chords)) for _ in range(2))[0]
        for chords in (False, True)
    )
    for name, tail in COMMANDS.items():
        rounds = range(1 if name.startswith("corpus") else 3)  # a second run would be a rerun
        costs = [
            min(process_cost(*M21NETS, *name.split(), *tail, p) for _ in rounds) for p in paths
        ]
        peer = chords if name.startswith(("harmony", "analyze", "corpus")) else key
        yield row(name.removesuffix(" -o"), costs, notes, peer)


def main(wanted: list[str]) -> None:
    warnings.simplefilter("ignore")
    matplotlib.use("agg")
    compileall.compile_dir(Path(m.__file__).parent, quiet=1)
    m.register()
    paths = [
        corpus_path("ryansMammoth/BlackberryBlossomReel"),
        corpus_path("haydn/opus1no1/movement1"),
        corpus_path("beethoven/opus133"),
    ]
    pieces = list(map(m.read, paths))
    notes = list(map(len, pieces))
    sizes = [f"{n:,} notes" for n in notes]
    ways = {
        "Python": piece_rows(paths, pieces),
        "Plug-in": stream_rows(paths, notes),
        "Command": command_rows(paths, notes),
    }
    for way, rows in ways.items():
        if way in (wanted or ways):
            print_table([way, *sizes, "Growth", "Ahead of music21"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
