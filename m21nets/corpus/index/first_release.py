"""Reading an index of format 1, as m21nets 0.1.0 wrote it.

Its shard ``N`` has ``N.places.npy`` with a row for each note, ``N.text`` with the interval to the
next note plus 128, or 0 at the end of a voice, and ``N.json`` with the pieces. There are no
checksums, so the files are held against each other. Its suffix array is not needed.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np

from m21nets.corpus.index.files import DamagedIndexError
from m21nets.corpus.index.shard import LINE_DTYPE, Shard, ShardBuilder, staff_positions
from m21nets.numeric.arrays import Table
from m21nets.score.pitch import guess_spelling

_UNISON = 128
_PLACE = np.dtype(
    [("onset", "<f8"), ("beat", "<f4"), ("bar", "<i4"), ("part", "<i2"), ("pitch", "u1")]
)


def open_shard(path: Path, results: Path) -> Shard:
    """A shard with notes, but without degrees, chords or melodies."""
    try:
        columns = _columns(path)
    # NumPy reads the header of an array as Python source, which can fail in many ways.
    except Exception as error:
        raise DamagedIndexError(path.parent, results) from error
    return Shard(partial(_column, columns), {*columns, "step"})


def _columns(path: Path) -> dict[str, Table]:
    places = np.load(path.with_suffix(".places.npy"), mmap_mode="r")
    text = np.fromfile(path.with_suffix(".text"), np.uint8)
    pieces = json.loads(path.with_suffix(".json").read_bytes())["pieces"]
    pitch, stops = places["pitch"].astype(np.int8), np.flatnonzero(text == 0) + 1
    expected = (np.diff(pitch, append=0) + _UNISON).astype(np.uint8)
    expected[stops - 1] = 0
    if places.dtype != _PLACE or not np.array_equal(text, expected) or stops[-1] != len(text):
        raise ValueError("the intervals are not those of the notes")

    voices = np.zeros(len(stops), LINE_DTYPE)
    voices["start"], voices["stop"] = np.append(0, stops[:-1]), stops
    voices["part"] = places["part"][voices["start"]]
    voices["piece"] = np.isin(voices["start"], [piece["start"] for piece in pieces]).cumsum() - 1
    named = all(str(part) in pieces[n]["parts"] for _, _, n, part in voices.tolist())
    if not named or len(np.unique(voices["piece"])) != len(pieces) or pieces[0]["start"]:
        raise ValueError("the pieces are not those of the notes")

    builder = ShardBuilder()
    for piece in pieces:
        about = {name: piece[name] for name in ("id", "path", "piece", "title", "parts")}
        builder.add_about(about | {"metred": True})
    described = {name: builder.shard().column(name) for name in builder.data}
    return {"pitch": pitch, "notes": places, "voices": voices} | described


def _column(columns: dict[str, Table], name: str) -> Table:
    if name == "step" and name not in columns:  # the spelling was not kept
        pitch, voices = columns["pitch"].astype(np.int64), columns["voices"]
        pieces = np.split(pitch, voices["start"][1:][np.diff(voices["piece"]) > 0])
        tpc = np.concatenate(list(map(guess_spelling, pieces)))
        columns[name] = staff_positions(pitch, tpc).astype(np.int8)
    return columns[name]
