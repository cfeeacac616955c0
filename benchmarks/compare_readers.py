"""Compare our readers with music21, note by note, and find out who is right where they differ.

    python -m benchmarks.compare_readers [FOLDER...] [--every N]

Reads music21's corpus and the given folders. Where the onsets, durations, pitches or spellings
differ, music21 gets the file again without what it is known to misread, one cause after another,
while our table stays that of the file as it is. Kern spines cannot be mended in that way, so
there verovio gives a second opinion. Whatever is left is listed.
"""

import argparse
import re
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from lxml import etree
from music21 import converter, midi

from benchmarks.timing import print_table
from m21nets import M21NetsError, Piece, read
from m21nets.api.reading import portions
from m21nets.readers.files import Portion
from m21nets.readers.music21_corpus import corpus_folder

SAME, UNEXPLAINED = "the same", "unexplained"
FORMATS = {".krn": "kern", ".abc": "ABC", ".mid": "MIDI"}
FORMATS |= dict.fromkeys((".xml", ".musicxml", ".mxl"), "MusicXML")
TOLERANCE = 0.03  # quarter notes: music21 keeps the rounding of tuplets

Mend = Callable[[bytes], bytes]


def in_music(pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Mend:
    """A substitution in the music lines of an ABC tune."""

    def mend(data: bytes) -> bytes:
        lines = data.decode("utf-8", "replace").splitlines()
        return "\n".join(
            line
            if re.match(r"\s*([A-Za-z]:(?![|:])|%)", line)
            else re.sub(pattern, replacement, line)
            for line in lines
        ).encode()

    return mend


def in_tree(path: str, change: Callable[[etree._Element], object] | None = None) -> Mend:
    """A change to some elements of a MusicXML file; without one, they are removed."""

    def mend(data: bytes) -> bytes:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
        for element in root.xpath(path):
            change(element) if change else element.getparent().remove(element)
        return etree.tostring(root)

    return mend


def _to_rest(pitch: etree._Element) -> None:
    pitch.clear()
    pitch.tag = "rest"


def _to_first_staff(note: etree._Element) -> None:
    etree.SubElement(note, "staff").text = "1"


CARRYING = b"%abc-2.1\n%%propagate-accidentals octave\n"
MENDS: dict[str, dict[str, Mend]] = {
    "ABC": {
        "accidentals are not carried through the bar": lambda data: CARRYING + data,
        "a decoration or chord symbol swallows its note": in_music(
            r'"[^"]*"|![^!\s|]*!|\[[A-Z]:[^\]]*\]|%.*|[H-WY~.`!uvk]',
            lambda match: match[0] * match[0].startswith("["),
        ),
        "a slur, tie or grace note breaks a dotted pair": in_music(
            r"\{[^}]*\}|\((?![0-9])|\)|(?<=[<>])-|-(?=[<>])", ""
        ),
        "a note before a repeat sign is taken for a field": in_music(r"::|:?\|+:?", " | "),
        "an invisible rest takes no time": in_music("x", "z"),
        "inline fields are ignored": in_music(r"\[([KLMV]:[^\]]*)\]", r"\n\1\n"),
    },
    "MusicXML": {
        "cue notes sound": lambda data: in_tree("//note[cue]/pitch", _to_rest)(
            in_tree("//note[cue][chord]")(data)
        ),
        "a note that names no staff is doubled": in_tree(
            "//part[.//staves > 1]//note[not(staff)]", _to_first_staff
        ),
        "a skip of no length becomes a rest": in_tree("//forward[duration = 0]"),
        "a sign stretches a bar or breaks a chord": in_tree("//direction | //harmony | //barline"),
    },
}


def music21_table(data: bytes, kind: str) -> Piece | None:
    """What music21 makes of a file, or None if it raises."""
    suffix = next(suffix for suffix, name in FORMATS.items() if name == kind)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "score" + suffix)
        path.write_bytes(data.decode("utf-8", "replace").encode() if kind == "ABC" else data)
        options = {"quantizePost": False} if kind == "MIDI" else {}
        try:
            with redirect_stderr(StringIO()):
                score = converter.parse(path, forceSource=True, storePickle=False, **options)
        except Exception:
            return None
    return read(score)


def differing(ours: Piece, theirs: Piece | None) -> int:
    """How many sounding notes of either have no match in the other."""
    if theirs is None:
        return len(ours) or 1
    found: defaultdict[tuple[int, int], tuple[list, list]] = defaultdict(lambda: ([], []))
    for side, piece in enumerate((ours, theirs)):
        for onset, length, pitch, tpc in piece.notes[
            ["onset", "duration", "pitch", "tpc"]
        ].tolist():
            if length:
                found[pitch, tpc * ours.spelled][side].append((onset, onset + length))
    unmatched = 0
    for mine, others in found.values():
        left = np.array(others).reshape(-1, 2)
        for span in mine:
            near = np.flatnonzero(np.abs(left - span).max(axis=1, initial=0) < TOLERANCE)
            left, unmatched = np.delete(left, near[:1], axis=0), unmatched + (not len(near))
        unmatched += len(left)
    return unmatched


def verovio_agrees(ours: Piece, data: bytes) -> bool:
    """Whether verovio strikes the same pitches at the same times as we do."""
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "inputFrom": "humdrum", "expandNever": True})
    # It delays notes after ornaments and in arpeggios, so it gets the score without them.
    lines = data.decode("utf-8", "replace").splitlines()
    plain = (
        line if line.startswith(("!", "*", "=")) else line.replace(":", "")
        for line in lines
        if line.startswith(("!", "*", "=")) or "q" not in line.lower()
    )
    toolkit.loadData("\n".join(plain))
    score = etree.fromstring(toolkit.getMEI().encode())
    tied = {name.lstrip("#") for name in score.xpath("//*[local-name() = 'tie'][@startid]/@endid")}
    struck = {
        (round(moment["qstamp"], 2), toolkit.getMIDIValuesForElement(name)["pitch"])
        for moment in toolkit.renderToTimemap()
        for name in moment.get("on", ())
        if name not in tied
    }
    notes = ours.notes[ours.notes["duration"] > 0][["onset", "pitch"]].tolist()
    return struck == {(round(onset, 2), pitch) for onset, pitch in notes}


def midi_events_agree(ours: Piece, data: bytes) -> bool:
    """Whether music21's own list of the keys struck, before it makes chords of them, is ours."""
    file = midi.MidiFile()
    file.readstr(data)
    struck = sorted(
        (round(tick / file.ticksPerQuarterNote, 4), event.pitch)
        for track in file.tracks
        for tick, event in midi.translate.getTimeForEvents(track)
        if event.isNoteOn() and event.channel != 10
    )
    notes = ours.notes[["onset", "pitch"]].tolist()
    return len(struck) == len(notes) and np.allclose(struck, notes, atol=1e-3)


def unpacked(data: bytes) -> bytes:
    if not data.startswith(b"PK"):
        return data
    archive = ZipFile(BytesIO(data))
    return archive.read(
        etree.fromstring(archive.read("META-INF/container.xml"))
        .find(".//rootfile")
        .get("full-path")
    )


def verdict(portion: Portion, kind: str) -> str:
    """`SAME`, the cause of the difference, or `UNEXPLAINED`."""
    try:
        ours = portion.read()
    except M21NetsError:
        return "we refuse the file as damaged"
    data = unpacked(portion.data)
    if not differing(ours, music21_table(data, kind)):
        return SAME
    for cause, mend in MENDS.get(kind, {}).items():
        data, before = mend(data), data
        if data != before and not differing(ours, music21_table(data, kind)):
            return f"in music21, {cause}"
    if kind == "ABC":
        untie = in_music("-", "")
        if not differing(
            Portion(untie(portion.data), "a.abc").read(), music21_table(untie(data), kind)
        ):
            return "in music21, a tie does not carry its accidental"
    if kind == "MIDI" and midi_events_agree(ours, data):
        return "in music21, the score departs from the events that it has read"
    if kind == "kern" and verovio_agrees(ours, data):
        return "verovio agrees with us"
    return UNEXPLAINED


def compare(folders: list[Path], every: int = 1) -> Iterator[tuple[str, str, str]]:
    """The format, origin and verdict of every so-manyth piece."""
    paths = [
        path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix in FORMATS
    ]
    pieces = [
        (FORMATS[path.suffix], portion)
        for path in paths
        for portion in portions(path, movements=False)
    ]
    for kind, portion in pieces[::every]:
        yield kind, portion.origin, verdict(portion, kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    results = list(compare([corpus_folder(), *options.folders], options.every))
    counts = Counter((kind, outcome) for kind, _, outcome in results)
    print_table(("Format", "Outcome", "Pieces"), ((*key, n) for key, n in sorted(counts.items())))
    print(*(origin for _, origin, outcome in results if outcome == UNEXPLAINED), sep="\n")


if __name__ == "__main__":
    main()
