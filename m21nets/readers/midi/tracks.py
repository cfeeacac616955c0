"""The tracks of a MIDI file, parsed by symusic and checked for being whole."""

import re
import struct
from typing import Any, NamedTuple

from m21nets.errors import ReadError
from m21nets.readers.content import Content, decode
from m21nets.readers.midi.events import (
    END_OF_TRACK,
    NOTE_OFF,
    NOTE_ON,
    SYSTEM,
    Event,
    drum_assignments,
    drum_changes,
    events_of,
    mended,
)
from m21nets.score.limits import check_size

_FAULTS = (RuntimeError, ValueError, IndexError, OverflowError)
_LAST_MARKER = "m21nets: end"
_MARKER = bytes([0xFF, 6, len(_LAST_MARKER)]) + _LAST_MARKER.encode()
_MELODIC_CHANNELS = [channel for channel in range(16) if channel != 9]
# For each channel: a tick later, the release of every key.
_RELEASES = [
    bytes([1, NOTE_OFF + channel, 0, 0]) + b"".join(bytes([0, key, 0]) for key in range(1, 128))
    for channel in range(16)
]
_SETUP_BYTES = 1024  # most sounds are chosen at the start of a track
# The choice of a drum bank, perhaps after other controllers that share its status byte.
_DRUM_BANK = re.compile(rb"([\xb0-\xbf])(?:[\0-\x7f]{3}){0,8}\0[\x78\x7e\x7f]")
_LATER_DRUM_BANKS = [re.compile(bank + rb"(?<=[\xb0-\xbf]\0.)") for bank in (b"\x78", b"\x7f")]
_SHORT_META_EVENT = re.compile(rb"\x00\xff(.)([\x00-\x7f])", re.DOTALL)


class MidiFile(NamedTuple):
    """A symusic Score for each track, the ticks in a quarter note, and each track's name."""

    tracks: list[Any]
    division: int
    names: list[str]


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
    tracks = [_as_it_stands(events, division) for events in chunks]
    if any(track is None for track in tracks) or _may_hold_drums(chunks):
        tracks = _mended_tracks(content, chunks, division)
    names = [decode(name)[0] if name else "" for name in map(_name, chunks)]
    return MidiFile(tracks, division, names)


def _parse(events: bytes, division: int) -> Any:
    import symusic

    header = struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, division, b"MTrk", len(events))
    return symusic.Score.from_midi(header + events)


def _as_it_stands(events: bytes, division: int) -> Any:
    """A track, or None if it needs mending: symusic would drop a note that is not released.

    A marker at its end shows whether the parser got there in step, and after it every key is
    released, so that a note which lasts beyond the marker was never released in the file.
    """
    if not events.endswith(END_OF_TRACK):
        return None
    releases = b"".join(_RELEASES[c] for c in _MELODIC_CHANNELS if NOTE_ON + c in events)
    try:
        track = _parse(
            events[: -len(END_OF_TRACK)] + _MARKER + releases + b"\0" + END_OF_TRACK, division
        )
    except _FAULTS:
        return None
    last = track.markers[-1] if len(track.markers) else None
    if last is None or last.text != _LAST_MARKER or track.end() > last.time:
        return None
    return track


def _may_hold_drums(chunks: list[bytes]) -> bool:
    """Whether a bank or a system message may make drums of notes that are not on channel 10."""
    setup = b"".join(events[:_SETUP_BYTES] for events in chunks)
    channels = {status[0] & 0x0F for status in _DRUM_BANK.findall(setup)}
    for events in chunks:
        for bank in _LATER_DRUM_BANKS:
            channels |= {events[at.start() - 2] & 0x0F for at in bank.finditer(events)}
        if SYSTEM in events:
            channels |= {channel for channel, drums in drum_assignments(events) if drums}
    return any(NOTE_ON + channel in events for channel in channels - {9} for events in chunks)


def _mended_tracks(content: Content, chunks: list[bytes], division: int) -> list[Any]:
    listed: list[list[Event]] = []
    tracks = []
    try:
        for number, chunk in enumerate(chunks, 1):  # noqa: B007 (the message names it)
            listed.append(events_of(chunk))
        drums = drum_changes(listed)
        end = max((events[-1].tick for events in listed if events), default=0)
        for number, events in enumerate(listed, 1):  # noqa: B007
            tracks.append(_parse(mended(events, drums, end, division), division))
    except _FAULTS as error:
        raise content.damaged(f"is damaged ({error})", f"track {number}") from error
    return tracks


def _name(events: bytes) -> bytes:
    position = 0
    while event := _SHORT_META_EVENT.match(events, position):
        position = event.end() + event[2][0]
        if event[1] == b"\x03":
            return events[event.end() : position]
    return b""
