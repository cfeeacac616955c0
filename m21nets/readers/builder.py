"""From what a reader found to a `Piece`: ties, sounding pitch and bars are handled here, once."""

import struct
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from m21nets.errors import ReadError
from m21nets.numeric.arrays import Bools, Floats
from m21nets.readers.barring import Barlines, line_up, table_of_bars
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart, Transposition, sounds_as_given
from m21nets.readers.movement_breaks import find_movements
from m21nets.readers.movements import with_first_title
from m21nets.readers.placing import place_signs
from m21nets.readers.silent import HIDDEN, copied_heads, hidden_heads
from m21nets.readers.ties import merge_ties
from m21nets.readers.titles import (
    choose_composer,
    choose_titles,
    joined_title,
    one_line,
)
from m21nets.readers.voicing import STAFF, number_voices
from m21nets.score.limits import check_size
from m21nets.score.notes import MAX_FIFTHS, MAX_STAVES, note_table
from m21nets.score.piece import Piece
from m21nets.score.pitch import guess_spelling
from m21nets.score.signs import Notation
from m21nets.score.timing import tidy


def build(draft: Draft) -> Piece:
    """The piece that a draft describes."""
    heads = draft.heads
    if isinstance(heads, list):
        values, heads = heads, np.empty((len(heads) // len(HEAD_FIELDS), len(HEAD_FIELDS)))
        struct.pack_into(f"{len(values)}d", heads.data, 0, *values)  # twice as fast as np.fromiter
    slot, onset, duration, pitch, tpc, part, voice, tie, link = np.ascontiguousarray(heads.T)

    if any(each.bars for each in draft.parts):
        barlines, bar_starts, onset, reach = _lined_up(draft.parts, part, slot, onset, duration)
    else:
        barlines, bar_starts, reach = draft.barlines, [[0.0]] * len(draft.parts), onset + duration
    end = float((onset + duration).max(initial=0))
    length = max(end, barlines.edges[-1]) - onset.min(initial=0)
    check_size(draft.origin, len(onset), length, len(barlines.edges) - 1, len(draft.parts))
    onset = tidy(onset)
    ends = list(barlines.edges) if len(barlines.edges) > 1 else [0.0, end]
    notation = place_signs(draft.parts, bar_starts, ends)
    title, notation = _title_and_movements(draft, barlines, notation, (onset, pitch))
    bars, metred = table_of_bars(barlines, end, [each.time for each in notation.movements])
    if draft.coded_voices:
        staff = np.clip(voice // STAFF, 1, MAX_STAVES)
    else:  # each part of a written score is then a staff
        staff = np.full(len(voice), float(draft.spelled))

    for number, each in enumerate(draft.parts, 1):
        if each.transpositions:
            changes = _transpositions(each, draft.software)
            rows = (part == number).nonzero()[0]
            shifts = _shifts(changes, bar_starts[number - 1], onset[rows], staff[rows])
            pitch[rows] += shifts[:, 0]
            tpc[rows] += shifts[:, 1]
    wrong = (pitch < 0) | (pitch > 127) | (np.abs(tpc) > MAX_FIFTHS)
    if wrong.any():
        bar = bars["number"][max(np.searchsorted(bars["start"], onset[wrong][0], "right") - 1, 0)]
        raise ReadError(
            f"{draft.origin}, bar {bar}: a pitch lies outside C-1 to G9 or has too many "
            "accidentals; correct it"
        )

    if (silent := _silent_heads(draft, tie, (onset, duration, pitch, part), staff)) is not None:
        columns = onset, duration, reach, pitch, tpc, part, staff, voice, tie, link
        onset, duration, reach, pitch, tpc, part, staff, voice, tie, link = (
            column[~silent] for column in columns
        )
    if draft.coded_voices:
        voice = number_voices(part, voice, onset).astype(np.float64)
    check_size(draft.origin, parts=voice.max(initial=0))
    kept = merge_ties(tie, onset, duration, reach, (pitch, part, voice))
    notes = note_table(
        bars,
        kept,
        onset=onset,
        duration=tidy(duration),
        pitch=pitch,
        tpc=tpc,
        part=part,
        voice=voice,
        link=link,
        staff=staff,
    )
    if not draft.spelled:
        signature = notation.signatures[0].sharps if notation.signatures else 0
        notes["tpc"] = guess_spelling(notes["pitch"], signature)
    return Piece(
        notes,
        bars,
        {n: one_line(each.name) or f"Part {n}" for n, each in enumerate(draft.parts, 1)},
        title,
        choose_composer(draft.composer, draft.credits),
        notation.opening_key(notes, bars),
        draft.origin,
        draft.spelled,
        metred,
        notation=notation,
    )


def _lined_up(
    parts: list[DraftPart], part: Floats, slot: Floats, offset: Floats, duration: Floats
) -> tuple[Barlines, list[list[float]], Floats, Floats]:
    """The barlines, when each part's bars start, and each head's onset and the reach of its tie."""
    starts, barlines = line_up([each.bars for each in parts])
    first_slots = np.cumsum([0, *(len(each.bars) + 1 for each in parts)])
    bar_starts = [starts[first:stop] for first, stop in pairwise(first_slots.tolist())]
    slots = first_slots[part.astype(np.intp) - 1] + slot.astype(np.intp)
    # A tie at the end of a bar reaches the barline, however long its part has to wait there.
    own = [bar[0] for each in parts for bar in (*each.bars, (np.nan,))]
    edges = np.array([*starts, np.nan])
    at_barline = np.abs(offset + duration - np.array(own)[slots]) < 1e-6
    onset = offset + edges[slots]
    return barlines, bar_starts, onset, np.where(at_barline, edges[slots + 1], onset + duration)


def _title_and_movements(
    draft: Draft, barlines: Barlines, notation: Notation, notes: tuple[Floats, Floats]
) -> tuple[str, Notation]:
    work, movement = choose_titles(
        draft.title, draft.movement_title, draft.credits, draft.movement_number
    )
    title, movements = joined_title(work, movement), notation.movements
    if draft.find_movements:
        movements = find_movements(barlines, notation, draft.headings, title, notes)
    if not movements:
        return title, notation
    title, movements = with_first_title(work, movement, movements)
    return title, notation._replace(movements=movements)


def _silent_heads(
    draft: Draft, tie: Floats, columns: tuple[Floats, ...], staff: Floats
) -> Bools | None:
    """The heads that are invisible or copied; None if there can be none."""
    if not draft.coded_voices:  # formats without voice codes have neither
        return None
    onset, _, pitch, part = columns
    silent = hidden_heads(tie, *columns) if tie.max(initial=0) >= HIDDEN else None
    tablatures = {
        (number, clef.staff)
        for number, each in enumerate(draft.parts, 1)
        for clef in each.clefs
        if clef.sign in ("TAB", "none")
    }
    if tablatures and len(onset):
        copied = copied_heads(tablatures, onset, pitch, np.column_stack([part, staff]))
        silent = copied if silent is None else silent | copied
    return silent


def _transpositions(part: DraftPart, software: Sequence[str]) -> list[Transposition]:
    clefs = list(set(part.clefs))
    return [
        change._replace(semitones=0, steps=0)
        if sounds_as_given(change, part.name, clefs, software)
        else change
        for change in part.transpositions
    ]


def _shifts(
    changes: list[Transposition], bar_starts: Sequence[float], onset: Floats, staff: Floats
) -> Floats:
    """The semitones and fifths by which each note of a part sounds above what is written."""
    shifts = np.zeros((len(onset), 2))
    for number in sorted({0, *(change.staff for change in changes)}):
        own = [change for change in changes if change.staff in (0, number)]
        times = tidy([bar_starts[change.slot] + change.offset for change in own])
        order = times.argsort(kind="stable")
        steps = np.array([(0, 0), *((own[i].semitones, own[i].fifths) for i in order)], float)
        rows = staff == number if number else slice(None)
        shifts[rows] = steps[np.searchsorted(times[order], onset[rows], "right")]
    return shifts
