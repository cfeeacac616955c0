"""Going through a MIDI track event by event, to mend the few that symusic would misread."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, SYSTEM = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xF0
END_OF_TRACK = b"\xff\x2f\x00"
_PITCH_BEND = 0xE0
_BANK_SELECT = 0
_DRUM_BANKS = (120, 126, 127)  # General MIDI 2; Yamaha's effects and drums
_ROLAND = b"\x42\x12\x40"  # in each of its system messages
_ROLAND_CHANNELS = (9, *range(9), *range(10, 16))  # in the order of its blocks
_ROLAND_DRUMS = re.compile(_ROLAND + rb"([\x10-\x1f])\x15([\x00-\x02])")
_YAMAHA_ON = re.compile(rb"\x43.\x4c\x00\x00\x7e", re.DOTALL)
_YAMAHA_DRUMS = re.compile(rb"\x4c\x08([\x00-\x0f])\x07([\x00-\x05])")
_ALL_NOTES_OFF = (120, 123)
_META = 0xFF


class Event(NamedTuple):
    """A message with its status byte, and the tick at which it is sent."""

    tick: int
    data: bytes

    @property
    def kind(self) -> int:
        """Such as `NOTE_ON`; a note of velocity 0 is a `NOTE_OFF`."""
        kind = self.data[0] & 0xF0
        return NOTE_OFF if kind == NOTE_ON and not self.data[2] else kind

    @property
    def channel(self) -> int:
        """From 0."""
        return self.data[0] & 0x0F


def events_of(track: bytes) -> list[Event]:
    """The events of a track. A level above 127 is clipped, as players do; other damage raises."""
    events: list[Event] = []
    position = tick = status = 0
    while position < len(track):
        delta, position = _quantity(track, position)
        tick, start = tick + delta, position
        if track[position] >= SYSTEM:
            length, position = _quantity(track, position + 1 + (track[position] == _META))
            position += length
            events.append(Event(tick, track[start:position]))
            if events[-1].data == END_OF_TRACK:
                break
            continue
        if track[position] >= NOTE_OFF:
            status, position = track[position], position + 1
        size = 1 if status & 0xF0 in (PROGRAM, PRESSURE) else 2
        *subject, level = track[position : position + size]
        if status & 0xF0 == _PITCH_BEND:  # both of its bytes are levels
            subject = [min(byte, 127) for byte in subject]
        if not status or len(subject) != size - 1 or max(subject, default=0) > 127:
            raise ValueError("an event makes no sense")
        events.append(Event(tick, bytes([status, *subject, min(level, 127)])))
        position += size
    if position > len(track) or (track.endswith(END_OF_TRACK) and events[-1].data != END_OF_TRACK):
        raise ValueError("its last event is cut off")
    if track[position:].replace(END_OF_TRACK, b"").strip(b"\0"):
        raise ValueError("its events stop before its end")
    return events


def _quantity(track: bytes, position: int) -> tuple[int, int]:
    """A number of variable length, and the position after it."""
    value = 0
    for index in range(position, position + 4):
        value = value << 7 | track[index] & 0x7F
        if track[index] < 0x80:
            return value, index + 1
    raise ValueError("a time has too many digits")


def drum_assignments(messages: bytes) -> Iterator[tuple[int, bool]]:
    """Each channel that Roland's or Yamaha's system messages turn into drums, or back."""
    for (block,), kit in _ROLAND_DRUMS.findall(messages):
        yield _ROLAND_CHANNELS[block & 0x0F], kit != b"\0"
    for (channel,), kit in _YAMAHA_DRUMS.findall(messages):
        yield channel, kit != b"\0"


def drum_changes(tracks: Iterable[list[Event]]) -> dict[int, list[tuple[int, bool]]]:
    """For each channel, the ticks at which it becomes a drum kit or stops being one."""
    setup = [e for events in tracks for e in events if e.kind in (SYSTEM, CONTROL)]
    messages = b"".join(event.data for event in setup if event.data[0] == SYSTEM)
    # On a Roland, bank 127 holds the pitched sounds of an older synthesizer.
    banks = (
        _DRUM_BANKS[:1] if _ROLAND in messages and not _YAMAHA_ON.search(messages) else _DRUM_BANKS
    )
    changes: defaultdict[int, list[tuple[int, bool]]] = defaultdict(list)
    assigned: set[int] = set()  # made drums by a system message, which no bank undoes
    for event in sorted(setup, key=lambda event: event.tick):
        if event.kind == CONTROL:
            if event.data[1] == _BANK_SELECT and event.channel not in assigned:
                changes[event.channel].append((event.tick, event.data[2] in banks))
        elif event.data[0] == SYSTEM:
            for channel, drums in drum_assignments(event.data):
                changes[channel].append((event.tick, drums))
                assigned = assigned | {channel} if drums else assigned - {channel}
    return changes


def mended(
    events: list[Event], drums: dict[int, list[tuple[int, bool]]], file_end: int, division: int
) -> bytes:
    """A track without drums on melodic channels, in which every note is released.

    One that ends with a strike goes on to the tick `file_end`, and for a quarter note at least.
    """
    lost = _never_released(events)
    kept: list[Event] = []
    ringing: dict[int, set[int]] = defaultdict(set)  # lost keys, by channel
    drum_kits = {channel: _Switch(changes) for channel, changes in drums.items()}

    def release(tick: int, channel: int, keys: Collection[int]) -> None:
        kept.extend(Event(tick, bytes([NOTE_OFF + channel, key, 0])) for key in sorted(keys))
        ringing[channel].difference_update(list(keys))

    for index, event in enumerate(events):
        if event.kind == NOTE_ON:
            channel, key = event.channel, event.data[1]
            if channel in drum_kits and drum_kits[channel].at(event.tick):
                continue
            if lost.get(index):
                continue
            release(event.tick, channel, ringing[channel] & {key})
            if index in lost:
                ringing[channel].add(key)
        elif event.kind == CONTROL and event.data[1] in _ALL_NOTES_OFF:
            release(event.tick, event.channel, ringing[event.channel])
        if event.data != END_OF_TRACK:
            kept.append(event)
    end = events[-1].tick if events else 0
    if any(events[index].tick == end for index in lost):
        end = max(file_end, end + division)
    for channel, keys in ringing.items():
        release(end, channel, keys)
    return _encoded([*kept, Event(end, END_OF_TRACK)])


class _Switch:
    """Whether something is on, asked for rising ticks."""

    def __init__(self, changes: list[tuple[int, bool]]) -> None:
        self._coming, self._on = changes[::-1], False

    def at(self, tick: int) -> bool:
        while self._coming and self._coming[-1][0] <= tick:
            self._on = self._coming.pop()[1]
        return self._on


def _never_released(events: list[Event]) -> dict[int, bool]:
    """The index of each strike that no release answers, and whether it only doubles the next."""
    down: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    latest: dict[tuple[int, int], int] = {}
    doubles: set[int] = set()
    for index, event in enumerate(events):
        if event.kind == NOTE_ON:
            key = event.channel, event.data[1]
            if key in latest and events[latest[key]].tick == event.tick:
                doubles.add(latest[key])
            latest[key] = index
            down[key].append(index)
        elif event.kind == NOTE_OFF and (strikes := down[event.channel, event.data[1]]):
            strikes.pop()
    return {index: index in doubles for strikes in down.values() for index in strikes}


def _encoded(events: list[Event]) -> bytes:
    track, now = bytearray(), 0
    for tick, data in events:
        delta, now = tick - now, tick
        if delta >> 28:
            raise ValueError("a silence is too long")
        track.extend(delta >> shift & 0x7F | 0x80 for shift in (21, 14, 7) if delta >> shift)
        track.append(delta & 0x7F)
        track += data
    return bytes(track)
