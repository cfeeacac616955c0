"""The tracks of a MIDI file, parsed by symusic and checked for being whole."""

import re
import struct
from typing import Any, NamedTuple

from m21nets.errors import ReadError
from m21nets.readers.content import Content
from m21nets.score.limits import check_size

_END = b"\xff\x2f\x00"
_LAST_MARKER = "m21nets: end"
_SHORT_META_EVENT = re.compile(rb"\x00\xff(.)([\x00-\x7f])", re.DOTALL)


class MidiFile(NamedTuple):
    """A symusic Score for each track, the ticks in a quarter note, and the first track's name."""

    tracks: list[Any]
    division: int
    name: str


def parse_midi(content: Content) -> MidiFile:
    """Every track of a file; symusic by itself would read a cut-off one as far as it goes."""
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
        raise ReadError(f"{content.origin}: holds loose patterns (type 2); export it as type 1")
    position, chunks = start + 8 + size, list[bytes]()
    while len(chunks) < count or data.startswith(b"MTrk", position):
        stop = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        name = data[position : position + 4]
        if stop > len(data) or not name.isalnum():
            raise content.damaged("is damaged or cut off", f"track {len(chunks) + 1}")
        if name == b"MTrk":
            chunks.append(data[position + 8 : stop])
            check_size(content.origin, parts=len(chunks))
        position = stop
    tracks = []
    for number, events in enumerate(chunks, 1):
        try:
            tracks.append(_parse_track(events, division))
        except (RuntimeError, ValueError, IndexError, OverflowError) as error:
            raise content.damaged(f"is damaged ({error})", f"track {number}") from error
    return MidiFile(tracks, division, _name(chunks[0]))


def _parse_track(events: bytes, division: int) -> Any:
    import symusic

    # A marker before the track's end shows whether the parser got there in step.
    marked = events.endswith(_END) and not events.endswith(_END + b"\0" + _END)
    if marked:
        marker = bytes([0xFF, 6, len(_LAST_MARKER)]) + _LAST_MARKER.encode()
        events = events[: -len(_END)] + marker + b"\0" + _END
    header = struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, division, b"MTrk", len(events))
    track = symusic.Score.from_midi(header + events)
    if marked and not any(marker.text == _LAST_MARKER for marker in track.markers):
        raise ValueError("its events stop before its end")
    return track


def _name(events: bytes) -> str:
    position = 0
    while event := _SHORT_META_EVENT.match(events, position):
        position = event.end() + event[2][0]
        if event[1] == b"\x03":
            return events[event.end() : position].decode("utf-8", "replace")
    return ""
