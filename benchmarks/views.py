"""Pictures and reports, beside music21: ``python -m benchmarks.views DATA``."""

import io
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import matplotlib
import music21
import numpy as np
from matplotlib import pyplot

import m21nets
from benchmarks.timing import M21NETS, best_seconds, music21_key_process, print_table, process

# Milliseconds for the slowest of these steps, each with the redrawing that it causes.
SLOWEST_STEP = """() => Math.max(...[
    () => choice.choose(motifs[0], null),
    () => choice.choose(patternOf(0), null),
    () => choice.choose(patternOf(data.map.nodes.length - 1), null),
    () => choice.choose(null),
    () => timeline.zoomBy(8),
].map((step) => {
    const start = performance.now();
    step();
    timeline.draw();
    timeline.picture.getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - start;
}))"""


def corpus_file(name: str) -> Path:
    found = music21.corpus.getWork(name)
    return Path(found[0] if isinstance(found, list) else found)


def our_keyscape(score: music21.stream.Score, png: bool) -> None:
    ax = m21nets.plot_keyscape(score)
    if png:
        ax.figure.savefig(io.BytesIO(), dpi=100)
    pyplot.close("all")


def their_keyscape(score: music21.stream.Score, png: bool) -> None:
    plot = music21.graph.plot.WindowedKey(score, doneAction=None)
    plot.run()
    if png:
        plot.figure.savefig(io.BytesIO(), dpi=100)
    pyplot.close("all")


def keyscapes(paths: list[Path]) -> Iterator[list[object]]:
    """Both start from a parsed stream. music21 tries only windows of 1, 2, 4... beats."""
    for path in paths:
        score = music21.converter.parse(path)
        for png in (False, True):
            jobs = (partial(job, score, png) for job in (our_keyscape, their_keyscape))
            ours, theirs = best_seconds(*jobs, rounds=2)
            result = "PNG" if png else "figure"
            yield [
                path.name,
                result,
                f"{ours:.3f}",
                f"{theirs:.2f}",
                f"{theirs / ours:.1f}x",
                "10x",
            ]


def cold_starts(paths: list[Path], folder: Path) -> Iterator[list[object]]:
    for path in paths:
        analyze = partial(process, *M21NETS, "analyze", path, "-o", folder)
        jobs = analyze("--no-engrave"), music21_key_process(path), analyze()
        ours, theirs, engraved = best_seconds(*jobs)
        ratio = f"{theirs / ours:.2f}x"
        yield [path.name, f"{ours:.2f}", f"{theirs:.2f}", ratio, "1x", f"{engraved:.2f}"]


def long_piece(count: int) -> m21nets.Piece:
    """Two string quartets, end to end, cut off at so many notes."""
    one, other = (m21nets.read(f"corpus:beethoven/{name}") for name in ("opus132", "opus74"))
    notes = np.concatenate([one.notes, other.notes])[:count]
    notes["onset"][len(one) :] += one.end
    bars = np.append(one.bars["start"], other.bars["start"] + one.end)
    columns = (notes[name] for name in ("onset", "duration", "pitch", "tpc", "part", "voice"))
    return m21nets.Piece.from_notes(*columns, bars=bars[bars <= notes["onset"][-1]])


def in_browser(path: Path) -> list[str]:
    """Seconds to open a report, and milliseconds for its slowest step, without a GPU."""
    if not (chromium := shutil.which("chromium")):
        return ["no Chromium"] * 2
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=flags).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        return [f"{time.perf_counter() - start:.2f}", f"{page.evaluate(SLOWEST_STEP):.0f}"]


def long_report(path: Path) -> Iterator[list[object]]:
    piece = long_piece(20_000)
    (seconds,) = best_seconds(partial(m21nets.write_report, piece, path), rounds=1)
    megabytes = f"{path.stat().st_size / 1e6:.2f}"
    yield [f"{len(piece):,}", f"{seconds:.2f}", megabytes, "under 5", *in_browser(path)]


def main(data: Path) -> None:
    matplotlib.use("agg")
    fugue, chorale = data / "bwv847/wtc1f02.krn", corpus_file("bach/bwv66.6")
    quartet = corpus_file("mozart/k80/movement1")
    print_table(
        ["Keyscape of", "as", "m21nets (s)", "music21 (s)", "ratio", "target"],
        keyscapes([chorale, fugue, quartet]),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Cold start", "analyze (s)", "music21 key (s)", "ratio", "target", "engraved (s)"],
            cold_starts([chorale, fugue, quartet], Path(folder)),
        )
        print_table(
            ["Notes", "analysis and report (s)", "MB", "target", "opens (s)", "slowest step (ms)"],
            long_report(Path(folder, "long.html")),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
