"""Gathering the labelled pieces: those of `split.tsv`, and the folk tunes of music21's corpus."""

import argparse
import csv
import re
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
from tqdm import tqdm

from corpus_scripts.key_model.annotations import READERS
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled, key_number, label_table
from m21nets.api.reading import piece_readers, read
from m21nets.errors import M21NetsError
from m21nets.keys.network import MODES
from m21nets.score.key import Key
from m21nets.score.piece import Piece

SPLIT = Path(__file__).with_name("split.tsv")
_TUNE_BOOKS = ("airdsAirs", "miscFolk", "nottingham-dataset", "oneills1850", "ryansMammoth")
# What is left of a file name once the movement is taken off.
_WORK = re.compile(
    r"BWV\d+|K\d+|n\d+op[\d-]+|(wa|b)?\d*op\d+(no?\d+)?|c\d+|wq\d+n\d+|F\d+|\d+(?=-)"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `load` takes."""
    parser.add_argument("data", type=Path, help="the folder that holds the repositories")
    parser.add_argument("--cache", type=Path, help="a file that keeps the pieces, once read")


def load(folder: Path, cache: Path | None) -> list[Labelled]:
    """Every labelled piece, from `cache` if an earlier run has written it."""
    if cache and cache.exists():
        return joblib.load(cache)
    pieces = [*scores(folder), *folk_tunes()]
    if cache:
        joblib.dump(pieces, cache, compress=("xz", 3))
    return pieces


def scores(folder: Path) -> Iterator[Labelled]:
    """The pieces of the public repositories, which stand side by side in `folder`."""
    with SPLIT.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if missing := [row["path"] for row in rows if not (folder / row["path"]).exists()]:
        raise SystemExit(f"{folder} lacks {missing[0]}; docs/key-model.md says how to fetch it")
    for row in tqdm(rows, "reading", disable=None):
        path, source = Path(row["path"]), row["source"]
        piece = read(folder / path)
        key, labels = READERS[source](folder / path, piece)
        work = row["path"]
        if source == "dcml" and (match := _WORK.match(path.name)):
            work = f"{path.parts[0]}/{match[0]}"
        yield Labelled.of(
            piece, source, key, labels, name=row["path"], split=row["split"], work=work
        )


def folk_tunes() -> Iterator[Labelled]:
    """Tunes with the key of their ``K:`` line; those that cannot be read are left out."""
    from music21.common import getCorpusFilePath

    for book in (*_TUNE_BOOKS, "essenFolksong"):
        source = "folk" if book in _TUNE_BOOKS else "essen"
        for path in sorted((getCorpusFilePath() / book).glob("*.abc")):
            for number, reader in enumerate(piece_readers(path), 1):
                try:
                    piece = reader()
                except M21NetsError:
                    continue
                key = piece.declared_key
                if key and len(piece) > 8 and source == "essen":
                    key = _essen_key(piece, key.tpc)
                if key and len(piece) > 8 and key.mode in MODES:
                    labels = label_table([(0.0, key_number(key), UNKNOWN, UNKNOWN)])
                    name = f"{book}/{path.name}#{number}"
                    yield Labelled.of(piece, source, key, labels, name=name, work=_title(piece))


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
