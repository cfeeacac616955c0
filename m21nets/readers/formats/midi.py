"""Standard MIDI files, from a score or a performance, without their drums."""

from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.barring import Barlines
from m21nets.readers.builder import build
from m21nets.readers.content import Content
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart
from m21nets.readers.midi.tracks import MidiFile, parse_midi
from m21nets.score.limits import MAX_NOTES, check_size
from m21nets.score.metre import Metre, bars_to_fill, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import MOST_SHARPS
from m21nets.score.signs import Tempo

_NOTE_VALUES = np.array([[8], [6], [5]])  # the finest that count, in notes to a quarter
_SCORED_SHARE = 0.4  # of the steps that chance does not account for
# A grid in steps to a beat, how far a note may miss it in steps, and the share that must hit it.
_SCORE_ON_BEAT, _PERFORMANCE_ON_BEAT = (24, 0.05, 0.5), (4, 0.2, 0.7)
_CHORD_SPREAD = 0.07  # quarter notes within which a player's onsets are meant as one


def read(content: Content) -> Piece:
    """The piece in a MIDI file."""
    file = parse_midi(content)
    names, groups = _parts(file)
    counts = [sum(channel.note_num() for channel in group) for group in groups]
    check_size(content.origin, sum(counts), parts=len(groups))
    if not groups:
        return build(Draft(content.origin, title=file.names[0], spelled=False))

    notes = [channel.notes.numpy() for group in groups for channel in group]
    heads = np.zeros((len(HEAD_FIELDS), sum(counts)))
    _, onset, duration, pitch, _, part, _, _, link = heads
    ticks, lengths, pitch[:] = (
        np.concatenate([each[name] for each in notes]) for name in ("time", "duration", "pitch")
    )
    onset[:], duration[:] = ticks / file.division, lengths / file.division
    part[:], link[:] = np.repeat(np.arange(1, len(groups) + 1), counts), np.arange(len(ticks))
    overflowed = min(ticks.min(), lengths.min()) < 0
    end = np.inf if overflowed else float((onset + duration).max())
    check_size(content.origin, quarters=end)

    parts = [DraftPart(name) for name in names]
    _mark_signs(parts, file)
    # The first track's name is the title, unless that track is one part among several.
    title = "" if len(file.tracks) > 1 and file.tracks[0].note_num() else file.names[0]
    barlines = _barlines(content, file, end)
    piece = build(Draft(content.origin, heads.T, parts, barlines, title, spelled=False))

    ticks.sort()
    steps = ticks[1:] - ticks[:-1]
    steps = steps[steps > 0]
    scored = _is_scored(steps, file.division)
    metred = piece.metred and _follows_bars(piece.notes["beat"], scored)
    grid = None if scored else _grid(steps / file.division)
    return replace(piece, metred=metred, quantize=grid, sequenced=scored, recorded=not scored)


def _parts(file: MidiFile) -> tuple[list[str], list[list[Any]]]:
    """The name and channels of each part: a track, or if one holds everything, a channel."""
    names, groups = [], []
    for name, track in zip(file.names, file.tracks, strict=True):
        if pitched := [each for each in track.tracks if not each.is_drum and each.note_num()]:
            names.append(name or pitched[0].name)
            groups.append(pitched)
    if len(groups) == 1:
        return names * len(groups[0]), [[channel] for channel in groups[0]]
    return names, groups


def _mark_signs(parts: list[DraftPart], file: MidiFile) -> None:
    """Tempos and signatures. Most programs leave the flag for minor unset, whatever the key."""
    for track in file.tracks:
        if len(track.tempos):
            tempos = track.tempos.numpy()
            for tick, microseconds in zip(
                tempos["time"].tolist(), tempos["mspq"].tolist(), strict=True
            ):
                parts[0].mark(0, tick / file.division, Tempo(60e6 / max(microseconds, 1)))
    stated = next((track.key_signatures for track in file.tracks if len(track.key_signatures)), ())
    for sign in islice(stated, MAX_NOTES // len(parts)):  # more would be damage
        for part in parts if abs(sign.key) <= MOST_SHARPS else ():
            part.mark_key(0, sign.time / file.division, sign.key, "minor" if sign.tonality else "")


def _barlines(content: Content, file: MidiFile, end: float) -> Barlines:
    """The bars that the time signatures imply; none where they only count beats, as 1/4 does."""
    try:
        stated = {
            sign.time / file.division: checked_metre(sign.numerator, sign.denominator)
            for track in file.tracks
            for sign in track.time_signatures
            if 0 <= sign.time < end * file.division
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
    counts = [bars_to_fill(stop - start, metre) for start, stop, metre in spans]
    check_size(content.origin, bars=sum(counts))
    edges: list[float] = []
    metres: list[Metre] = []
    for (start, _, metre), count in zip(spans, counts, strict=True):
        edges += (start + quarters_in(metre) * np.arange(count)).tolist()
        metres += [metre] * count
    if counts[0] == 1 < len(metres) and edges[1] < quarters_in(metres[1]):
        metres[0] = metres[1]  # notation programs write a pickup as one bar in a shorter metre
    return Barlines([*edges, edges[-1] + quarters_in(metres[-1])], (), metres)


def _is_scored(steps: Ints, division: int) -> bool:
    """Whether the steps between onsets are note values far more often than chance would have it."""
    ticks_of_values = division // np.gcd(division, _NOTE_VALUES)
    exact = (steps % ticks_of_values == 0).any(axis=0)
    chance = min(16 / division, 0.7)  # those values mark 16 places in a quarter note
    return bool(np.count_nonzero(exact) >= (chance + _SCORED_SHARE * (1 - chance)) * len(steps))


def _follows_bars(beat: Floats, scored: bool) -> bool:
    """Whether the notes keep to the file's beat: a recording made without a click does not."""
    places, leeway, share = _SCORE_ON_BEAT if scored else _PERFORMANCE_ON_BEAT
    place = beat * places
    return bool(np.count_nonzero(np.abs(place - np.rint(place)) < leeway) > share * len(beat))


def _grid(steps: Floats) -> float:
    """Sixteenths, or 32nds where sixteenths would turn runs into chords."""
    steps = steps[steps > _CHORD_SPREAD]
    return 0.125 if np.count_nonzero(steps < 0.2) > 0.2 * len(steps) else 0.25
