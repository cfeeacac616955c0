"""The MEI and MuseScore readers: their notes beside other readings, and their speed.

    python -m benchmarks.mei_and_musescore DATA [songs] [verovio] [speed]

DATA holds ``formats/musescore``, with each song as .mscz, .mscx and .mxl, and ``formats/mei``.
Times are CPU times.
"""

import base64
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import best_seconds, print_table
from m21nets import Piece, read
from m21nets.readers.files import read_bytes
from m21nets.readers.mei.symbols import symbol_of

Row = tuple[object, ...]


def shared(ours: Iterable[Row], theirs: Iterable[Row]) -> float:
    """The notes that two readings have in common, as a share of the longer one."""
    first, second = Counter(ours), Counter(theirs)
    return (first & second).total() / max(first.total(), second.total(), 1)


def notes_of(piece: Piece) -> Iterator[Row]:
    """Onset, duration and pitch."""
    notes = piece.notes
    return zip(notes["onset"].round(3), notes["duration"].round(3), notes["pitch"], strict=True)


def songs(data: Path) -> None:
    """Each MuseScore file against the MusicXML that MuseScore exported from it."""
    rows = []
    for suffix in (".mscz", ".mscx"):
        shares = {
            path.stem: shared(notes_of(read(path)), notes_of(read(path.with_suffix(".mxl"))))
            for path in sorted(data.glob(f"formats/musescore/*{suffix}"))
        }
        others = ", ".join(f"{name} {share:.1%}" for name, share in shares.items() if share < 1)
        rows.append((suffix, len(shares), sum(share >= 0.98 for share in shares.values()), others))
    print_table(("Files", "Songs", "At 98% or more", "Not identical"), rows)


def attacks(piece: Piece, bar_starts: np.ndarray) -> set[Row]:
    """The bar, offset and pitch of each attack, so that one odd bar does not shift all others."""
    notes = piece.notes[piece.notes["duration"] > 0]
    bar = np.searchsorted(bar_starts, notes["onset"] + 0.02, "right") - 1
    offset = np.rint((notes["onset"] - bar_starts[bar]) * 12)
    return set(zip(bar.tolist(), offset.tolist(), notes["pitch"].tolist(), strict=True))


def attacks_by_verovio(path: Path) -> set[Row]:
    """The attacks in the MIDI that verovio plays, without grace notes and with no repeats taken."""
    import verovio
    from lxml import etree

    root = etree.parse(path).getroot()
    for grace in root.xpath("//*[@grace]"):  # it plays them in the time of their neighbours
        grace.getparent().remove(grace)
    etree.strip_elements(root, "{*}arpeg", "{*}meiHead")
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"mdivAll": True, "expandNever": True, "breaks": "none", "midiNoCue": True})
    toolkit.loadData(etree.tostring(root, encoding="unicode"))
    moments = toolkit.renderToTimemap({"includeMeasures": True})
    starts = np.array([moment["qstamp"] for moment in moments if "measureOn" in moment])
    return attacks(next(read_bytes(base64.b64decode(toolkit.renderToMIDI()), "v.mid")), starts)


def verovio(data: Path) -> None:
    """Each MEI file against verovio's playback."""

    def rows() -> Iterator[Row]:
        for path in sorted(data.glob("formats/mei/*.mei")):
            piece = read(path)
            ours, theirs = attacks(piece, piece.bars["start"]), attacks_by_verovio(path)
            yield path.stem, piece.title[:30], f"{shared(ours, theirs):.1%}", len(ours ^ theirs)

    print_table(("File", "Title", "Shared", "Attacks in one reading only"), rows())


def read_afresh(path: Path) -> Piece:
    """Read with nothing remembered from earlier files."""
    symbol_of.cache_clear()
    return read(path)


def speed(data: Path) -> None:
    """MEI beside music21's parse, and MuseScore beside our reading of the same songs' MusicXML."""
    from music21 import converter

    timed = partial(best_seconds, clock=time.process_time)
    ratios, totals = [], np.zeros(2)
    for path in sorted(data.glob("formats/mei/*.mei")):
        try:
            with warnings.catch_warnings(action="ignore"):
                parse = partial(converter.parse, path, forceSource=True, storePickle=False)
                theirs = timed(parse, rounds=1)[0]
        except Exception as error:  # music21 raises every kind of error
            print(f"music21 cannot read {path.name}: {error}")
            continue
        ours = timed(partial(read_afresh, path), rounds=3)[0]
        ratios.append(theirs / ours)
        totals += (ours, theirs)
    spread = f"{min(ratios):.0f}x to {max(ratios):.0f}x, median {np.median(ratios):.0f}x"
    row = (len(ratios), *totals.round(2), f"{totals[1] / totals[0]:.0f}x", spread)
    print_table(("MEI files", "Our seconds", "music21's", "Ratio", "By file"), [row])

    suffixes = (".mxl", ".mscz", ".mscx")
    seconds = np.sum(
        [
            timed(*(partial(read, path.with_suffix(suffix)) for suffix in suffixes), rounds=3)
            for path in data.glob("formats/musescore/*.mxl")
        ],
        axis=0,
    )
    rows = zip(suffixes, seconds.round(3), (seconds / seconds[0]).round(2), strict=True)
    print_table(("Songs as", "Seconds", "Of MusicXML's"), rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (songs, verovio, speed)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
