"""Random scores, written in each format by the simplest means and read back."""

from fractions import Fraction
from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

import m21nets
from benchmarks import fuzz_readers
from m21nets.score.pitch import alteration_of, midi_of, pitch_name
from tests.readers import samples
from tests.readers.samples import piece_of, rows

HEADER = "mc mn mc_onset timesig staff voice duration tied tpc midi"
TICKS = 12  # in a quarter note
pitches = st.tuples(st.integers(-8, 12), st.integers(2, 6)).map(lambda p: (midi_of(*p), p[0]))


@st.composite
def scores(draw):
    """Beats in a bar, and for each part its (start, stop, pitches) in ticks, without a gap."""
    beats = draw(st.integers(2, 5))
    end = draw(st.integers(1, 4)) * beats * TICKS
    parts = []
    for _ in range(draw(st.integers(1, 3))):
        steps = draw(st.lists(st.sampled_from([3, 4, 6, 8, 12, 18, 24, 60]), max_size=12))
        edges = [0, *(time for time in accumulate(steps) if time < end), end]
        chords = st.lists(pitches, max_size=3, unique_by=lambda p: p[0] - alteration_of(p[1]))
        distinct = chords.filter(lambda chord: len({midi for midi, _ in chord}) == len(chord))
        parts.append([(start, stop, draw(distinct)) for start, stop in pairwise(edges)])
    return beats, parts


def expected(parts, columns=5):
    return sorted(
        (round(start / TICKS, 6), round((stop - start) / TICKS, 6), midi, tpc, number)[:columns]
        for number, part in enumerate(parts, 1)
        for start, stop, chord in part
        for midi, tpc in chord
    )


def found(piece):
    return rows(piece, "onset", "duration", "pitch", "tpc", "part")


def in_bars(part, beats):
    """For each bar, (start, length, pitches, tied from before, tied onward)."""
    size = beats * TICKS
    return [
        [
            (
                max(start, bar),
                min(stop, bar + size) - max(start, bar),
                chord,
                start < bar,
                stop > bar + size,
            )
            for start, stop, chord in part
            if start < bar + size and stop > bar
        ]
        for bar in range(0, part[-1][1], size)
    ]


def letter_and_octave(midi, tpc):
    name = pitch_name(midi, tpc)
    return name[0], int(name[-1])


@given(scores())
def test_musicxml(score):
    beats, parts = score

    def event(_, length, chord, before, onward):
        ties = samples.STOP * before + samples.START * onward
        names = [pitch_name(*pitch) for pitch in chord] or ["r"]
        return "".join(
            samples.note(n, length, ties, "<chord/>" * bool(i)) for i, n in enumerate(names)
        )

    opening = samples.attributes(TICKS, (beats, 4))
    bars = [[opening + "".join(event(*e) for e in bar) for bar in in_bars(p, beats)] for p in parts]
    assert found(piece_of(samples.musicxml(*bars), ".xml")) == expected(parts)


@given(scores())
def test_kern(score):
    beats, parts = score

    def head(length, midi, tpc, before, onward):
        letter, octave = letter_and_octave(midi, tpc)
        letters = letter.lower() * (octave - 3) or letter * (4 - octave)
        signs = "#" * alteration_of(tpc) + "-" * -alteration_of(tpc)
        return f"{4 * TICKS}%{length}{letters}{signs}{['', '[', ']', '_'][2 * before + onward]}"

    records = {}
    for column, part in enumerate(reversed(parts)):
        for number, bar in enumerate(in_bars(part, beats), 1):
            records[bar[0][0], 0] = [f"={number}"] * len(parts)
            for start, length, chord, *ties in bar:
                token = " ".join(head(length, *pitch, *ties) for pitch in chord)
                records.setdefault((start, 1), ["."] * len(parts))[column] = (
                    token or f"48%{length}r"
                )
    lines = [[sign] * len(parts) for sign in ("**kern", f"*M{beats}/4", "*-")]
    lines[2:2] = [records[place] for place in sorted(records)]
    assert found(piece_of("\n".join(map("\t".join, lines)), ".krn")) == expected(parts)


@given(scores())
def test_abc(score):
    beats, parts = score

    def head(midi, tpc):
        letter, octave = letter_and_octave(midi, tpc)
        sign = "^" * alteration_of(tpc) + "_" * -alteration_of(tpc) or "="
        return sign + letter + "'" * (octave - 4) + "," * (4 - octave)

    def event(_, length, chord, before, onward):
        heads = "".join(head(*pitch) for pitch in chord)
        return f"[{heads}]{length}{'-' * onward}" if chord else f"z{length}"

    text = f"X:1\nM:{beats}/4\nL:1/{4 * TICKS}\nK:Eb\n"
    for number, part in enumerate(parts):
        bars = (" ".join(event(*each) for each in bar) for bar in in_bars(part, beats))
        text += f"V:{number}\n{'|'.join(bars)}|]\n"
    assert found(piece_of(text, ".abc")) == expected(parts)


@given(scores())
def test_dcml(score):
    beats, parts = score
    lines = [HEADER.split()]
    for staff, part in enumerate(parts, 1):
        for number, bar in enumerate(in_bars(part, beats), 1):
            for start, length, chord, before, onward in bar:
                offset, length = (Fraction(t, 4 * TICKS) for t in (start - bar[0][0], length))
                tied = ["", 1, -1, 0][2 * before + onward]
                row = [number, number, offset, f"{beats}/4", staff, 1, length, tied]
                lines += [[*row, tpc, midi] for midi, tpc in chord]
    text = "\n".join("\t".join(map(str, line)) for line in lines)
    assert found(piece_of(text, ".tsv")) == expected(parts)


@given(scores())
def test_midi(score):
    _, parts = score
    notes = [[(a, b - a, midi) for a, b, chord in part for midi, _ in chord] for part in parts]
    data = samples.midi(*map(samples.track, notes), division=TICKS)
    assert rows(piece_of(data, ".mid")) == expected(parts, columns=3)


@given(scores())
def test_music21(score):
    beats, parts = score
    columns = list(zip(*expected(parts), strict=True)) or [[]] * 5
    piece = m21nets.Piece.from_notes(*columns, bars=range(0, parts[0][-1][1] // TICKS + 1, beats))
    numbers = {old: new for new, old in enumerate(piece.parts, 1)}
    wanted = [(*row[:4], numbers[row[4]]) for row in expected(parts)]
    assert found(m21nets.read(piece.to_music21())) == wanted


def test_damaged_files_end_in_a_piece_or_a_refusal():
    assert set(fuzz_readers.run(0, 2000)) == {"read", "refused"}
