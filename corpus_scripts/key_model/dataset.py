"""Gathering the labelled pieces: those of `split.tsv`, and the folk tunes of music21's corpus."""

import argparse
import csv
import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from corpus_scripts.key_model.annotations import READERS, pop909_chords
from corpus_scripts.key_model.labelled import UNKNOWN, Label, Labelled, key_number, label_table
from m21nets.api.reading import piece_readers, read
from m21nets.errors import M21NetsError
from m21nets.keys.network import MODES
from m21nets.keys.steps import cut_into_steps, last_chord, sounds_of
from m21nets.numeric.arrays import Table
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.storage import atomic_write

SPLIT = Path(__file__).with_name("split.tsv")
_TUNE_BOOKS = ("airdsAirs", "miscFolk", "nottingham-dataset", "oneills1850", "ryansMammoth")
# What is left of a file name once the movement is taken off.
_WORK = re.compile(
    r"BWV\d+|K\d+|n\d+op[\d-]+|(wa|b)?\d*op\d+(no?\d+)?|c\d+|wq\d+n\d+|F\d+|\d+(?=-)"
)
_SAME_NOTE = 0.06  # quarter notes by which the two versions of a POP909 song may differ
_FEWEST_NOTES = 9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `load` takes."""
    parser.add_argument("data", type=Path, help="the folder that holds the repositories")
    parser.add_argument(
        "--work", type=Path, default=Path("key-model-work"), help="a folder for work in progress"
    )


def load(data: Path, work: Path, sources: Iterable[str] = ()) -> list[Labelled]:
    """The labelled pieces of some sources, or of all. Each is read once, then kept in `work`."""
    work.mkdir(parents=True, exist_ok=True)
    pieces = []
    for source in sources or _SOURCES:
        kept = work / f"{source}.pickle"
        if not kept.exists():
            found = list(tqdm(_SOURCES[source](data, source), source, disable=None))
            with atomic_write(kept) as file:
                pickle.dump(found, file)
        pieces += pickle.loads(kept.read_bytes())
    return pieces


def _listed(folder: Path, source: str) -> Iterator[Labelled]:
    """The pieces of `split.tsv`, whose repositories stand side by side in `folder`."""
    with SPLIT.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["source"] == source]
    for row in rows:
        path = Path(row["path"])
        piece = read(_required(folder / path))
        key, labels = READERS[source](folder / path, piece)
        work = row["path"]
        if source == "dcml" and (match := _WORK.match(path.name)):
            work = f"{path.parts[0]}/{match[0]}"
        yield Labelled.of(
            piece, source, key, labels, name=row["path"], split=row["split"], work=work
        )


def _required(path: Path) -> Path:
    if not path.exists():
        raise SystemExit(f"{path} is missing; docs/key-model.md says how to fetch it")
    return path


def _pop909(folder: Path, source: str) -> Iterator[Labelled]:
    """Each song twice: as played, in three parts, and as POP909-CL has it, barred and in one.

    The first has the keys and the second the chords; each gets the other's labels too.
    """
    for song in _listed(folder, source):
        path = _required(folder / "POP909-CL") / Path(song.name).name
        piece = read(path) if path.exists() else None
        if piece is None or len(piece.parts) < 2:
            yield song
            continue
        *parts, chord_part = piece.parts
        chords = pop909_chords(piece.notes[piece.notes["part"] == chord_part])
        name = f"POP909-CL/{path.name}"
        barred = Labelled.of(
            piece.select(part=parts), "pop909-cl", Key(0), chords, name=name, split=song.split
        )
        barred = replace(barred, key=UNKNOWN, work=song.work)
        if (delay := _delay(song, barred)) is not None:
            chords = _with_keys(chords, song, delay)
            barred = replace(barred, key=song.key, labels=chords)
            song = replace(song, labels=chords.copy())
            song.labels["time"] += delay
        yield from (song, barred)


def _delay(song: Labelled, other: Labelled) -> float | None:
    """How much later the notes of a song come than those of its other version, if they agree."""
    same_pitch = song.pitch[:, None] == other.pitch
    delays = np.sort((song.onset[:, None] - other.onset)[same_pitch])
    support = np.searchsorted(delays, delays + _SAME_NOTE) - np.arange(len(delays))
    best = support.argmax()
    return delays[best + support[best] // 2] if support[best] > 0.8 * len(other.pitch) else None


def _with_keys(chords: Table, song: Labelled, delay: float) -> Table:
    labels = chords.copy()
    labels["key"] = song.labels_at(chords["time"] + delay + 1)["key"]
    return labels


def _in_one_key(piece: Piece, source: str, key: Key, name: str, work: str) -> Labelled:
    labels = label_table([Label(0.0, key_number(key))])
    return Labelled.of(piece, source, key, labels, name=name, work=work)


def _tunes(folder: Path, source: str) -> Iterator[Labelled]:
    """Tunes with the key of their ``K:`` line; those that cannot be read are left out."""
    from music21.common import getCorpusFilePath

    for book in _TUNE_BOOKS if source == "folk" else ("essenFolksong",):
        for path in sorted((getCorpusFilePath() / book).glob("*.abc")):
            for number, reader in enumerate(piece_readers(path), 1):
                try:
                    piece = reader()
                except M21NetsError:
                    continue
                key = piece.declared_key if len(piece) >= _FEWEST_NOTES else None
                if key and source == "essen":
                    key = _essen_key(piece, key.tpc)
                if key and key.mode in MODES:
                    name = f"{book}/{path.name}#{number}"
                    yield _in_one_key(piece, source, key, name, _title(piece))


def _palestrina(folder: Path, source: str) -> Iterator[Labelled]:
    """The movements that end on the final of their stated mode; the others are mostly sections."""
    from music21.common import getCorpusFilePath

    for path in sorted((getCorpusFilePath() / "palestrina").glob("*.krn")):
        piece = read(path)
        sounds, key = sounds_of(piece), piece.declared_key
        if key and last_chord(sounds, cut_into_steps(sounds)).min() % 12 == key.tonic_pc:
            mass = piece.title.rpartition(":")[0]
            yield _in_one_key(piece, source, key, f"palestrina/{path.name}", mass)


def _billboard(folder: Path, source: str) -> Iterator[Labelled]:
    """Each song twice: its lead vocal alone, and over its chords."""
    for path in sorted(_required(folder / "billboard").glob("*.hum")):
        piece = read(path)
        piece = piece.select(part=int(np.bincount(piece.notes["part"]).argmax()))
        if not (keys := piece.notation.keys):
            continue
        labels = label_table([Label(each.time, key_number(each.key)) for each in keys])
        artist = path.name.partition("_")[0].partition("And")[0]
        song = Labelled.of(
            piece, "billboard-melody", keys[0].key, labels, name=path.name, work=artist
        )
        if len(set(labels["key"])) > 1:
            song = replace(song, key=UNKNOWN)
        onset, end, pitch, tpc, *_ = sounds_of(piece)
        notes = {"onset": onset, "end": end, "pitch": pitch, "tpc": tpc}
        yield from (song, replace(song, source=source, part=np.ones_like(pitch), **notes))


def _title(piece: Piece) -> str:
    """A title without what differs between settings of one tune."""
    words = re.findall(r"[a-z]+", re.sub(r"\(.*?\)|\[.*?\]|'", "", piece.title.lower()))
    filler = {"the", "a", "reel", "jig", "hornpipe", "strathspey", "setting", "st", "nd", "rd"}
    return "".join(word for word in words if word not in filler) or piece.origin.split("corpus")[-1]


def _essen_key(piece: Piece, tonic: int) -> Key | None:
    """The Essen songs name only a tonic: the mode is read from the degrees that they use."""
    degrees = (piece.notes["pitch"] - 7 * tonic) % 12
    count = np.bincount(degrees, minlength=12)

    def only(degree: int, other: int) -> bool:
        return bool(count[degree] >= 2 and count[degree] > 4 * count[other])

    if only(4, 3) and degrees[-1] in (0, 4, 7):
        lydian = only(6, 5) and degrees[-1] == 0 and not count[5] and count[6] > 3
        return Key(tonic, "mixolydian" if only(10, 11) else "lydian" if lydian else "major")
    if only(3, 4) and degrees[-1] in (0, 7):
        dorian = only(9, 8) and count[10] >= count[11]
        return Key(tonic, "phrygian" if only(1, 2) else "dorian" if dorian else "minor")
    return None


_SOURCES = {
    "dcml": _listed,
    "when-in-rome": _listed,
    "bach-chorales": _listed,
    "pop909": _pop909,
    "folk": _tunes,
    "essen": _tunes,
    "palestrina": _palestrina,
    "billboard": _billboard,
}
