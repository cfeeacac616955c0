"""Large pages in Chromium; with DATA, pictures too: ``python -m benchmarks.views [DATA]``."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import matplotlib
import music21
import numpy as np
from matplotlib import pyplot

import m21nets
from benchmarks.timing import M21NETS, best_seconds, print_table, process
from m21nets.views.corpus_report import write_corpus_report

LARGE = 20_000

DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
REPORT_STEPS = [
    "choice.choose(motifs[0])",
    "choice.choose(thingAt('transition', 0))",
    "choice.choose(chords)",
    "choice.choose(segmentLevels[0])",
    "choice.choose(null)",
    "timeline.zoomBy(8, 0.5)",
]
CORPUS_STEPS = [
    "filters.set({}, 'reel')",
    "filters.set({}, 'G major reel')",
    "filters.set({ mode: 'dorian' }, '')",
    "filters.set({}, '')",
    "table.sortBy('title', 1)",
    "table.sortBy('key', -1)",
    "table.turnTo(400)",
    "visit(pieces[123])",
]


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
            yield [path.name, result, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"]


def engravings(paths: list[Path], folder: Path) -> Iterator[list[object]]:
    for path in paths:
        analyze = partial(process, *M21NETS, "analyze", path, "-o", folder)
        seconds = best_seconds(analyze("--no-engrave"), analyze(), rounds=3)
        yield [path.name, *(f"{each:.2f}" for each in seconds)]


def long_piece(count: int) -> m21nets.Piece:
    """Two string quartets, end to end, cut off at so many notes."""
    one, other = (m21nets.read(f"corpus:beethoven/{name}") for name in ("opus132", "opus74"))
    notes = np.concatenate([one.notes, other.notes])[:count]
    notes["onset"][len(one) :] += one.end
    bars = np.append(one.bars["start"], other.bars["start"] + one.end)
    columns = (notes[name] for name in ("onset", "duration", "pitch", "tpc", "part", "voice"))
    return m21nets.Piece.from_notes(*columns, bars=bars[bars <= notes["onset"][-1]])


def in_browser(path: Path, steps: list[str]) -> list[float]:
    """CPU seconds of the page's own thread to open it, and for each step until that is drawn."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def seconds_after(step: str) -> float:
            page.evaluate(f"{step}; {DRAWN}")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(float(each["value"]) for each in metrics if each["name"] == "TaskDuration")

        page.goto(path.as_uri())
        if page.evaluate("Boolean(data.score?.packed)"):
            page.wait_for_selector("#score svg", timeout=0)
        return np.diff([0, *map(seconds_after, ["null", *steps])]).tolist()


def large_corpus(count: int) -> Iterator[dict[str, Any]]:
    """Made-up rows, with as much evidence as a tune has."""
    random = Random(0)
    keys = [f"{tonic} {mode}" for tonic in "ABCDEFG" for mode in ("major", "minor", "dorian")]
    words = ["O’Neill’s", "Reel", "Jig", "Morning", "Dew", "Róisín", "Lark", "Green", "Fields"]
    for number in range(1, count + 1):
        key, rival = random.sample(keys, 2)
        place = {"start": 0, "end": 32, "bar": 1}
        yield {
            **dict.fromkeys(("id", "piece", "notes", "bars", "parts"), number),
            "path": "tunes/book.abc",
            "source": f"tunes/book.abc#{number}",
            "title": " ".join(random.sample(words, 4)),
            "key": key,
            "probability": random.random(),
            "declared_key": random.choice([key, key, rival]),
            "family": random.randrange(count // 2),
            "alternatives": [{"key": rival, "probability": 0.1}],
            "nearest": [(random.randint(1, count), random.random()) for _ in range(5)],
            "tables": {
                "local_keys": [{"key": each, **place} for each in (key, rival, key)],
                "form": [{"level": 1, "label": each, "role": None, **place} for each in "AABB"],
                "motifs": [
                    {"motif": n, "label": "G4 A4 B4 C5 D5 ...", "kind": "exact", **place}
                    for n in range(5)
                ],
            },
        }


def write_large_corpus(count: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        write_corpus_report(file, large_corpus(count), (), (), sources=["tunes"])


def large_pages(path: Path) -> Iterator[list[object]]:
    piece = long_piece(LARGE)
    for name, write, steps in (
        ("notes", partial(m21nets.write_report, piece), REPORT_STEPS),
        ("notes, engraved", partial(m21nets.write_report, piece, engrave=True), REPORT_STEPS),
        ("pieces", partial(write_large_corpus, LARGE), CORPUS_STEPS),
    ):
        (seconds,) = best_seconds(partial(write, path), rounds=1)
        megabytes = f"{path.stat().st_size / 1e6:.2f}"
        opening, *stepping = in_browser(path, steps)
        times = f"{opening:.2f}", f"{1000 * max(stepping):.0f}"
        yield [f"{LARGE:,} {name}", f"{seconds:.2f}", megabytes, *times]


def main(data: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Page of", "written (s)", "MB", "opens (s)", "slowest step (ms)"],
            large_pages(Path(folder, "large.html")),
        )
    if data:
        matplotlib.use("agg")
        fugue, chorale = data / "bwv847/wtc1f02.krn", corpus_file("bach/bwv66.6")
        paths = [chorale, fugue, corpus_file("mozart/k80/movement1")]
        header = ["Keyscape of", "as", "m21nets (s)", "music21 (s)", "ratio"]
        print_table(header, keyscapes(paths))
        with tempfile.TemporaryDirectory() as folder:
            header = ["Cold start", "analyze (s)", "engraved (s)"]
            print_table(header, engravings(paths, Path(folder)))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
