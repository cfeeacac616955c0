"""What is known of each bar, and of the joint before it, without comparing bars."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from m21nets.form.sampling import EPSILON, STEPS, Samples, sample
from m21nets.form.similarity import profile_bars, profile_harmony
from m21nets.harmony.results import Cadence
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Bools, Floats, Ints, sorted_distinct
from m21nets.score.metre import bar_lengths, beat_lengths
from m21nets.score.piece import Piece

PHRASE = 4  # bars, as a rule
_LONGEST_UPBEAT = 16  # steps
_LATEST_SIGN = 0.23  # of a bar; a later one stands before an upbeat, not at the barline
_USUAL_START = 2.0  # how strongly a phrase is expected to start where the first one does
_BARLINE_START = 1.3  # and otherwise on the barline
_SINGLE_LINE = 1.25  # notes at once, on average
_LONGEST_LINE = 7  # bars for each fermata of a chorale, since the last is not counted
_LONGEST_ENDING = 3  # bars
_RHYTHM_IN_TEXTURE = 0.35
_NEARBY = 4  # bars on either side that set the usual pace
_SLOW = re.compile(r"(?i)\b(adagi|andant|grave|larg|lent|langsam|slow)")


class Bars(NamedTuple):
    """Arrays with a row for each bar."""

    downbeat: Floats
    start: Floats  # where a phrase would begin: the downbeat, or an upbeat before it
    drifts: Bools  # true throughout if the bars are stretches of clock time in a performance
    beats: Ints
    slow: Bools  # whether the tempo mark in force is that of a slow movement
    tonic: Ints  # the pitch class of the local key
    minor: Bools
    lowest: Ints  # pitch classes: the lowest note of the bar before, and its last bass note
    first_bass: Ints  # the pitch class of its own first bass note
    attacks: Ints  # at how many steps a note begins
    syncopated: Floats  # the share of its beats that the top line anticipates
    voices: Floats  # how many notes sound together, on average
    top: Floats  # the mean pitch of the top line
    texture: Floats
    pitch: Floats  # the profiles by which bars are compared
    rhythm: Floats
    harmony: Floats
    pause: Floats  # before `start`: the longest note, in doublings of the usual length
    slowing: Floats  # how much stiller the second half of the bar before is than this one's
    rest: Floats  # the share of a bar in which nothing sounds
    full_cadence: Floats  # the probability of an authentic cadence that arrives in this bar
    half_cadence: Floats
    fermata: Bools  # these and the rest stand at `start`
    double_bar: Bools  # or a change of metre
    repeat_start: Bools
    repeat_end: Bools  # after the last ending, if there are several
    ends_in_repeat: Bools  # true of the last bar if a repeat sign follows it
    ending: Bools  # whether the bar is in a second ending
    movement: Bools

    def take(self, rows: Ints | slice) -> Bars:
        """Some of the bars, as if there were no others."""
        columns: list[Any] = [column[rows] for column in self]
        return Bars(*columns)


def is_single_line(bars: Bars) -> bool:
    """Whether the music is a melody without accompaniment."""
    return bool(bars.voices.mean() < _SINGLE_LINE)


def is_chorale(bars: Bars) -> bool:
    """Whether the music is harmonized, and fermatas end its phrases."""
    fermatas = int(np.count_nonzero(bars.fermata))
    return (
        fermatas >= 2 and not is_single_line(bars) and _LONGEST_LINE * fermatas >= len(bars.start)
    )


def describe_bars(piece: Piece, keys: Sequence[KeySpan], cadences: Sequence[Cadence]) -> Bars:
    """Gather the evidence of the notes, keys, cadences and signs, bar by bar."""
    samples = sample(piece)
    downbeats = samples.downbeats
    metres = piece.metrical_bars[samples.bar_rows]
    beats = np.rint(bar_lengths(metres) / beat_lengths(metres)).astype(np.intp)
    start, joint = _phrase_starts(piece, samples)
    signs = _place_signs(piece, downbeats, start)
    signs["double_bar"][1:] |= np.diff(bar_lengths(metres)) != 0
    middles = (downbeats[:-1] + downbeats[1:]) / 2
    spans = np.searchsorted([span.start for span in keys[1:]], middles, "right")
    sounding = samples.top >= 0
    heights = [
        (pitch * sounding).sum(axis=1) / sounding.sum(axis=1).clip(min=1)
        for pitch in (samples.top, samples.bass)
    ]
    voices = samples.letters.sum(axis=(1, 2)) / sounding.sum(axis=1).clip(min=1)
    drifts = piece.performed and not piece.metred
    late_attacks = np.count_nonzero(samples.attacks[:, STEPS // 2 :], axis=1)
    pitch, rhythm = profile_bars(samples, _offsets(beats, drifts), exact=not drifts)
    return Bars(
        downbeat=downbeats[:-1],
        start=start,
        drifts=np.full(len(start), drifts),
        beats=beats,
        slow=_marked_slow(piece, middles),
        tonic=np.array([span.key.tonic_pc for span in keys])[spans],
        minor=np.array([span.key.quality == "minor" for span in keys])[spans],
        lowest=_lowest_before(samples, joint),
        first_bass=samples.bass[np.arange(len(start)), sounding.argmax(axis=1)] % 12,
        attacks=np.count_nonzero(samples.attacks, axis=1),
        syncopated=_syncopation(samples, beats),
        voices=voices,
        top=heights[0],
        texture=_texture(samples, voices, heights),
        pitch=pitch,
        rhythm=rhythm,
        harmony=profile_harmony(samples),
        pause=_pauses(samples.attacks > 0),
        slowing=np.diff(np.log2(1 + late_attacks), prepend=0),
        rest=(~sounding).ravel()[_joint_steps(len(start))].sum(axis=1) / STEPS,
        full_cadence=_place_cadences(cadences, ("PAC", "IAC"), downbeats),
        half_cadence=_place_cadences(cadences, ("HC",), downbeats),
        **signs,
    )


def _marked_slow(piece: Piece, times: Floats) -> Bools:
    marks = [tempo for tempo in piece.notation.tempos if tempo.text]
    slow = np.array([False, *(bool(_SLOW.search(mark.text)) for mark in marks)])
    in_force: Bools = slow[np.searchsorted([mark.time for mark in marks], times, "right")]
    return in_force


def _offsets(beats: Ints, drifts: bool) -> tuple[int, ...]:
    """The steps by which a passage may be displaced in its bar when it recurs."""
    if drifts:
        return 0, -STEPS // 2, -STEPS // 4, STEPS // 4
    return (0, STEPS // 2) if np.mean(beats == 4) > 0.5 else (0,)


def _joint_steps(count: int) -> Ints:
    """For each bar, the steps at which a phrase could begin, from the downbeat backwards."""
    steps: Ints = (STEPS * np.arange(count)[:, None] - np.arange(_LONGEST_UPBEAT + 1)).clip(min=0)
    return steps


def _waits(attacks: Bools) -> Ints:
    """For each step, how many steps ago the last attack before it came."""
    steps = np.arange(attacks.size)
    latest = np.maximum.accumulate(steps * attacks.ravel())
    waits: Ints = steps - np.append(0, latest[:-1])
    return waits


def _pauses(attacks: Bools) -> Floats:
    longest = _waits(attacks)[_joint_steps(len(attacks))].max(axis=1)
    window = np.ones(2 * _NEARBY + 1)
    nearby, bars = (
        np.convolve(values, window)[_NEARBY:-_NEARBY]
        for values in (attacks.sum(axis=1), np.ones(len(attacks)))
    )
    doublings: Floats = np.log2((longest * nearby / bars / STEPS).clip(1, 8))
    return doublings


def _phrase_starts(piece: Piece, samples: Samples) -> tuple[Floats, Ints]:
    """The time and the step near each barline at which the top line starts afresh."""
    steps = _joint_steps(len(samples.top))
    attacks = samples.top_attacks.ravel()[steps]
    attacks[:, 0] = True
    downbeat, next_downbeat = samples.downbeats[:2]
    upbeat = round(STEPS * (downbeat - piece.timing.onset[0]) / (next_downbeat - downbeat))
    liking = np.ones(_LONGEST_UPBEAT + 1)
    liking[0] = _BARLINE_START
    liking[upbeat if 0 < upbeat <= _LONGEST_UPBEAT else 0] = _USUAL_START
    back = (_waits(samples.top_attacks)[steps] * attacks * liking).argmax(axis=1)
    joint = steps[np.arange(len(steps)), back]
    return np.where(back > 0, samples.onsets.ravel()[joint], samples.downbeats[:-1]), joint


def _lowest_before(samples: Samples, joint: Ints) -> Ints:
    """The lowest note of the last bar that sounds before each joint, and its last bass note."""
    bass = samples.bass.ravel()
    last = np.maximum.accumulate(np.arange(len(bass)) * (bass >= 0))[(joint - 1).clip(min=0)]
    bar = samples.bass[last // STEPS]
    counted = (bar >= 0) & (np.arange(STEPS) <= (last % STEPS)[:, None])
    lowest = np.where(counted, bar, bass.max()).min(axis=1)
    pitch_classes: Ints = np.column_stack([lowest, bass[last]]) % 12
    return pitch_classes


def _syncopation(samples: Samples, beats: Ints) -> Floats:
    """The share of beats over which the top line holds a note that began just before."""
    on_beat = np.arange(STEPS) * beats[:, None] % STEPS == 0
    waits = _waits(samples.top_attacks).reshape(on_beat.shape)
    held = ~samples.top_attacks & (samples.top >= 0) & (2 * waits * beats[:, None] <= STEPS)
    shares: Floats = (held & on_beat).sum(axis=1) / on_beat.sum(axis=1)
    return shares


def _texture(samples: Samples, voices: Floats, heights: list[Floats]) -> Floats:
    """Rhythm, pace, thickness and register, scaled so that a clear change in any is about 1."""
    attacks = samples.attacks > 0
    pace = [np.log2(1 + own.sum(axis=1)) for own in (attacks, samples.top_attacks)]
    register = [np.where(height > 0, height, height.max()) / 12 for height in heights]
    rhythm = _RHYTHM_IN_TEXTURE * np.sqrt(samples.attacks)
    return np.column_stack([rhythm, *pace, np.log2(1 + voices), *register])


def _place_cadences(
    cadences: Sequence[Cadence], kinds: tuple[str, ...], downbeats: Floats
) -> Floats:
    chosen = [cadence for cadence in cadences if cadence.kind in kinds]
    times = [cadence.time + EPSILON for cadence in chosen]
    placed = np.zeros(len(downbeats) - 1)
    bars = np.searchsorted(downbeats[1:-1], times)
    np.maximum.at(placed, bars, [cadence.probability for cadence in chosen])
    return placed


def _place_signs(piece: Piece, downbeats: Floats, start: Floats) -> dict[str, Bools]:
    """Mark the bar that follows each sign, and move its `start` to the sign."""
    count, notation = len(start), piece.notation
    limits = downbeats[:-1] + np.diff(downbeats) * _LATEST_SIGN

    def place(times: Sequence[float] | Floats) -> Bools:
        marks = np.zeros(count, bool)
        for time, bar in zip(times, np.searchsorted(limits, times).tolist(), strict=True):
            if bar < count:
                marks[bar], start[bar] = True, time
        return marks

    def barlines(*kinds: str) -> list[float]:
        return [barline.time for barline in notation.barlines if barline.kind in kinds]

    signs = {"fermata": place(after_fermatas(piece)), "double_bar": place(barlines("double"))}
    signs["repeat_start"] = place(barlines("repeat start"))
    signs["movement"] = place([movement.time for movement in notation.movements])
    ending = np.zeros(count, bool)
    strain_starts = np.append(signs["repeat_start"], False)
    closing_barlines = np.append(signs["double_bar"], True)
    repeat_ends = []
    for time in barlines("repeat end"):
        first_ending = [time - e.time for e in notation.endings if e.time < time <= e.end]
        bar, stop = np.searchsorted(limits, [time, time + sum(first_ending)]).tolist()
        # The last ending runs to a barline soon after; or it is as long as the first.
        marked = strain_starts[bar : bar + _LONGEST_ENDING + 1].copy()
        marked[1:3] |= closing_barlines[bar + 1 : bar + 3]
        stop = bar + int(marked.argmax()) if marked.any() else max(stop, bar + len(first_ending))
        ending[bar:stop] = True
        repeat_ends.append(time if stop == bar else start[stop] if stop < count else downbeats[-1])
    final = (np.arange(count) == count - 1) & (max(repeat_ends, default=-np.inf) > limits[-1])
    return signs | {"repeat_end": place(repeat_ends), "ends_in_repeat": final, "ending": ending}


def after_fermatas(piece: Piece) -> Floats:
    """When the music goes on after each fermata."""
    times = sorted_distinct([fermata.time for fermata in piece.notation.fermatas])
    onset, end = piece.timing
    times = times[times >= onset[0]]
    latest = np.searchsorted(onset, times + EPSILON) - 1  # its highest note
    following = np.searchsorted(onset, np.maximum(end[latest] - EPSILON, times + EPSILON))
    resumed: Floats = onset[following[following < len(onset)]]
    return resumed
