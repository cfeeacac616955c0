"""Standard MIDI files, from a score or a performance. Each track and channel is a part."""

import re
import struct
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from m21nets.errors import ReadError
from m21nets.readers.barring import Barlines, Metre, checked_metre, quarters_in
from m21nets.readers.builder import HEAD_FIELDS, Draft, DraftPart, build
from m21nets.readers.content import Content
from m21nets.readers.signatures import key_of_signature
from m21nets.score.arrays import Floats, Ints
from m21nets.score.limits import check_size
from m21nets.score.piece import Piece

SUFFIXES = (".mid", ".midi", ".smf", ".kar", ".rmi")

_CHORD_SPREAD = 0.07  # quarter notes within which a player's onsets are meant as one
_SHORT_META_EVENT = re.compile(rb"\x00\xff(.)([\x00-\x7f])", re.DOTALL)


def read(content: Content) -> Piece:
    """The piece in a MIDI file, without its drums."""
    import symusic

    header, chunks = _chunks(content)
    try:
        score = symusic.Score.from_midi(b"".join([header, *chunks]))
    except (RuntimeError, ValueError, IndexError, OverflowError) as error:
        raise content.damaged(f"its MIDI events are damaged ({error})") from error
    tracks = [track for track in score.tracks if not track.is_drum and track.note_num()]
    counts = [track.note_num() for track in tracks]
    check_size(content.origin, sum(counts), parts=len(tracks))

    heads = np.zeros((len(HEAD_FIELDS), sum(counts)))
    _, onset, duration, pitch, _, part, _, _, link = heads
    ticks = np.zeros(0, np.int64)
    if tracks:
        notes = [track.notes.numpy() for track in tracks]
        ticks, lengths, pitch[:] = (
            np.concatenate([each[name] for each in notes]) for name in ("time", "duration", "pitch")
        )
        if min(ticks.min(), lengths.min()) < 0:  # the count of ticks has overflowed
            check_size(content.origin, quarters=np.inf)
        onset[:], duration[:] = ticks / score.tpq, lengths / score.tpq
        part[:], link[:] = np.repeat(np.arange(1, len(tracks) + 1), counts), np.arange(len(ticks))
    end = float((onset + duration).max(initial=0))
    check_size(content.origin, quarters=end)

    parts = [DraftPart(track.name) for track in tracks]
    if parts and score.key_signatures and abs((stated := score.key_signatures[0]).key) <= 7:
        parts[0].key = key_of_signature(stated.key, "minor" if stated.tonality else "major")
    title = _sequence_name(chunks[0])
    if len(chunks) > 1 and any(title == each.name for each in parts):
        title = ""
    barlines = _barlines(content, score, end)
    piece = build(Draft(content.origin, heads.T, parts, barlines, title, spelled=False))
    steps = np.diff(np.sort(ticks))
    steps = steps[steps > 0]
    if _is_scored(steps, score.tpq):
        return replace(piece, sequenced=True)
    follows_beat = np.mean(np.abs(onset * 4 - np.rint(onset * 4)) < 0.2) > 0.7
    return replace(
        piece, quantize=_grid(steps / score.tpq), metred=piece.metred and bool(follows_beat)
    )


def _chunks(content: Content) -> tuple[bytes, list[bytes]]:
    """A plain header and the tracks. symusic would read a cut-off file as far as it goes."""
    data = content.data
    start = data.find(b"MThd", 0, 256)  # RIFF and old Macintosh files have a wrapper before it
    if start < 0 or len(data) < start + 14:
        raise content.damaged("is not a MIDI file")
    size, kind, count, division = struct.unpack_from(">IHHH", data, start + 4)
    if division & 0x8000:  # timed in frames of film: two quarter notes to a second
        division = (256 - (division >> 8)) * (division & 0xFF) // 2
    if not division or not count:
        raise content.damaged("its header states no tracks or no unit of time")
    if kind == 2 and count > 1:
        raise ReadError(
            f"{content.origin}: holds loose patterns (type 2); export it as MIDI type 1"
        )
    position, tracks = start + 8 + size, list[bytes]()
    while len(tracks) < count or data.startswith(b"MTrk", position):
        stop = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        name = data[position : position + 4]
        if stop > len(data) or not name.isalnum() or len(tracks) == 0xFFFF:
            raise content.damaged("is damaged or cut off", f"track {len(tracks) + 1}")
        if name == b"MTrk":
            tracks.append(data[position:stop])
        position = stop
    return struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), division), tracks


def _sequence_name(track: bytes) -> str:
    position = 8
    while event := _SHORT_META_EVENT.match(track, position):
        position = event.end() + event[2][0]
        if event[1] == b"\x03":
            return track[event.end() : position].decode("utf-8", "replace")
    return ""


def _barlines(content: Content, score: Any, end: float) -> Barlines:
    """The bars that the time signatures imply; none where they only count beats, as 1/4 does."""
    try:
        stated = {
            sign.time / score.tpq: checked_metre(sign.numerator, sign.denominator)
            for sign in score.time_signatures
            if 0 <= sign.time < end * score.tpq
        }
    except ValueError:
        return Barlines()
    if not stated:
        return Barlines()
    stated.setdefault(0.0, (4, 4))
    changes: list[float] = []
    for time in sorted(stated):  # a signature that is only said again starts no bar
        if not changes or stated[time] != stated[changes[-1]]:
            changes.append(time)
    spans = [(start, stop, stated[start]) for start, stop in pairwise([*changes, end])]
    if 2 * sum(stop - start for start, stop, metre in spans if metre[0] == 1) > end:
        return Barlines()
    counts = [
        int(np.ceil((stop - start) / quarters_in(metre) - 1e-9)) for start, stop, metre in spans
    ]
    check_size(content.origin, bars=sum(counts))
    edges: list[float] = []
    metres: list[Metre] = []
    for (start, _, metre), count in zip(spans, counts, strict=True):
        edges += (start + quarters_in(metre) * np.arange(count)).tolist()
        metres += [metre] * count
    if counts[0] == 1 < len(metres) and edges[1] < quarters_in(metres[1]):
        metres[0] = metres[1]  # notation programs write a pickup as one bar in a shorter metre
    return Barlines([*edges, edges[-1] + quarters_in(metres[-1])], (), metres)


def _is_scored(steps: Ints, ticks_per_quarter: int) -> bool:
    """Whether the steps between onsets are note values far more often than chance would have it."""
    exact = np.zeros(len(steps), bool)
    for division in (8, 6, 5):
        exact |= steps.astype(np.int64) * division % ticks_per_quarter == 0
    chance = min(16 / ticks_per_quarter, 0.7)
    return bool(exact.sum() >= (chance + 0.4 * (1 - chance)) * len(steps))


def _grid(steps: Floats) -> float:
    """Sixteenths, or 32nds where sixteenths would turn runs into chords."""
    steps = steps[steps > _CHORD_SPREAD]
    return 0.125 if np.count_nonzero(steps < 0.2) > 0.2 * len(steps) else 0.25
