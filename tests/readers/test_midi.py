import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import m21nets
from m21nets.errors import OptionError, ReadError
from tests.readers.samples import MIDI, metre, midi, piece_of, rows, track

SCALE = [(480 * beat, 480, 60 + beat) for beat in range(12)]


def played(step, wobble=25):
    rng = random.Random(0)
    notes = [(100 + step * n + rng.randrange(wobble), step - 10, 60 + n % 12) for n in range(60)]
    return midi(track(notes, meta=[metre(0, 4, 4)]))


def test_every_column_of_the_table():
    piece = piece_of(MIDI, ".mid")
    assert rows(piece, "onset", "duration", "pitch", "part", "voice", "bar", "beat") == [
        (0, 0.997917, 62, 1, 0, 1, 1),
        (0, 3, 50, 2, 0, 1, 1),
        (1, 0.497917, 65, 1, 0, 1, 2),
        (1.5, 1.497917, 69, 1, 0, 1, 2.5),
        (3, 2, 38, 2, 0, 2, 1),
        (3, 2, 74, 1, 0, 2, 1),
    ]
    assert (piece.title, str(piece.declared_key)) == ("Duet", "D minor")
    assert piece.parts == {1: "Oboe", 2: "Part 2"}
    assert (piece.quantize, piece.spelled, piece.metred) == (None, False, True)


def test_analyses_see_the_written_ends_of_a_score():
    assert piece_of(MIDI, ".mid").timing.end.tolist() == [3, 1, 1.5, 3, 5, 5]


def test_a_performance_keeps_its_times_and_gets_a_grid(tmp_path):
    path = tmp_path / "take.mid"
    path.write_bytes(played(233))
    piece = m21nets.read(path)
    assert (piece.quantize, piece.metred) == (0.25, False)
    assert (piece.notes["onset"] % 0.25).any()
    assert not (piece.timing.onset % 0.25).any()
    coarse = m21nets.read(path, quantize=0.5)
    assert not (coarse.timing.onset % 0.5).any()
    assert rows(coarse) == rows(piece)
    (raw,) = m21nets.read_all(path, quantize=0)
    assert raw.timing.onset == pytest.approx(piece.notes["onset"], abs=0.002)
    for grid in (-1, float("nan"), "1/4"):
        with pytest.raises(OptionError, match="quantize"):
            m21nets.read(path, quantize=grid)


def test_fast_playing_gets_a_finer_grid():
    assert piece_of(played(70, wobble=9), ".mid").quantize == 0.125


@pytest.mark.parametrize(
    ("signs", "metred", "starts"),
    [
        ([], False, [0, 4, 8]),
        ([metre(0, 1, 4)], False, [0, 4, 8]),
        ([metre(0, 6, 4), metre(3, 6, 4)], True, [0, 6]),
        ([metre(0, 4, 4), metre(1920, 3, 2)], True, [0, 4, 10]),
    ],
)
def test_metres(signs, metred, starts):
    piece = piece_of(midi(track(SCALE, meta=signs)), ".mid")
    assert (piece.metred, piece.bars["start"].tolist()) == (metred, starts)


def test_a_first_bar_in_a_short_metre_is_a_pickup():
    piece = piece_of(midi(track(SCALE, meta=[metre(0, 1, 4), metre(480, 3, 4)])), ".mid")
    assert rows(piece, "onset", "bar", "beat")[:2] == [(0, 0, 3), (1, 1, 1)]


def with_events(events):
    return b"MTrk" + (len(events) + 4).to_bytes(4) + events + b"\0\xff\x2f\0"


def test_a_change_of_program_does_not_split_a_part():
    pizzicato = with_events(b"\0\x90\x3c\x40\x60\x3c\0\0\xc0\x2d\0\x90\x3e\x40\x60\x3e\0")
    piece = piece_of(midi(pizzicato, track([(0, 96, 48)]), division=96), ".mid")
    assert rows(piece, "part", "pitch") == [(1, 60), (1, 62), (2, 48)]


def test_the_channels_of_a_single_track_are_parts():
    events = b"\0\x90\x48\x40\0\x91\x30\x40\0\x99\x24\x40\x60\x80\x48\0\0\x81\x30\0\0\x89\x24\0"
    piece = piece_of(midi(with_events(events), division=96, kind=0), ".mid")
    assert rows(piece, "part", "pitch") == [(1, 72), (2, 48)]


def test_wrappers_padding_and_foreign_names():
    data = midi(track(), track(SCALE, meta=[(0, 3, "Flûte\0".encode("latin-1"))]))
    piece = piece_of(b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + data + b"\0\0", ".rmi")
    assert (len(piece), piece.parts[1][:2], piece.parts[1][-2:]) == (12, "Fl", "te")


def test_time_in_frames_counts_two_quarter_notes_to_a_second():
    assert rows(piece_of(midi(track([(500, 250, 60)]), division=0xE728), ".mid")) == [(1, 0.5, 60)]


def test_drums_alone_are_an_empty_table():
    assert len(piece_of(midi(track(SCALE, channel=9)), ".mid")) == 0


def test_a_file_cut_off_anywhere_is_refused():
    for length in range(1, len(MIDI)):
        with pytest.raises(ReadError, match=r"sample\.mid"):
            piece_of(MIDI[:length], ".mid")


def test_events_after_the_end_of_a_track_are_not_lost_in_silence():
    with pytest.raises(ReadError, match="track 1: is damaged"):
        piece_of(midi(with_events(b"\0\xff\x2f\0\0\x90\x3c\x40\x60\x3c\0")), ".mid")


def events(*timed):
    """A track from pairs of a delay in quarter notes and a message in hexadecimal."""
    data = b"".join(bytes([delay]) + bytes.fromhex(message) for delay, message in timed)
    return b"MTrk" + len(data).to_bytes(4) + data


def played_by(*tracks):
    return rows(piece_of(midi(*tracks, division=1), ".mid"))


END = "ff2f00"


def test_a_lost_release_does_not_stretch_later_notes():
    strikes = [(0, "903c40"), (2, "903c40"), (1, "803c00"), (2, "903c40"), (1, "903c00")]
    assert played_by(events(*strikes, (3, END))) == [(0, 2, 60), (2, 1, 60), (5, 1, 60)]


def test_a_note_that_is_never_released_lasts_to_the_end_of_its_track():
    assert played_by(events((1, "913c40"), (0, "4040"), (4, END))) == [(1, 4, 60), (1, 4, 64)]


def test_a_message_may_release_all_notes():
    assert played_by(events((0, "903c40"), (2, "b07b00"), (9, END))) == [(0, 2, 60)]


def test_a_key_struck_twice_at_once_and_released_once_is_one_note():
    assert played_by(events((0, "903c40"), (0, "3c40"), (1, "3c00"), (9, END))) == [(0, 1, 60)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(60, 62), st.booleans()), min_size=1, max_size=12))
def test_released_notes_keep_their_lengths_whatever_is_lost(notes):
    timed = []
    for key, released in notes:
        timed += [(1, f"90{key:x}40"), (1, f"80{key:x}00" if released else "b00740")]
    found = played_by(events(*timed, (1, END)))
    assert [(onset, key) for onset, _, key in found] == [
        (2 * n + 1, key) for n, (key, _) in enumerate(notes)
    ]
    assert all(row[1] == 1 for row, (_, released) in zip(found, notes, strict=True) if released)


ROLAND_RESET = "f00a4110421240007f0041f7"


@pytest.mark.parametrize(
    ("setup", "drums"),
    [
        (["b2007f"], True),
        (["b20764", "007f"], True),  # after a volume, with which it shares its status
        (["b20078"], True),
        (["f00a411042124013150216f7"], True),  # Roland's "use for rhythm part"
        (["f00843104c08020702f7"], True),  # Yamaha's "part mode"
        ([ROLAND_RESET, "b2007f"], False),
        (["b2007f", "b20000"], False),
        (["b3007f"], False),
    ],
)
def test_drum_kits_on_other_channels(setup, drums):
    conductor = events(*((0, message) for message in setup), (0, END))
    found = played_by(conductor, track([(0, 1, 60)]), track([(0, 1, 36)], channel=2))
    assert found == [(0, 1, 36)] * (not drums) + [(0, 1, 60)]


def test_a_level_above_127_is_clipped():
    assert played_by(events((0, "b00780"), (0, "903cff"), (1, "803c00"), (0, END))) == [(0, 1, 60)]


@pytest.mark.parametrize(
    ("signature", "key"), [(b"\0\0", "None"), (b"\2\0", "None"), (b"\2\1", "B minor")]
)
def test_a_signature_declares_a_key_only_with_its_flag_set(signature, key):
    piece = piece_of(midi(track(SCALE, meta=[(0, 0x59, signature)])), ".mid")
    assert str(piece.declared_key) == key
    assert [sign.sharps for sign in piece.notation.signatures] == [signature[0]]


@pytest.mark.parametrize(
    ("signs", "names"),
    [
        ([], "Eb4 F4 Gb4 Bb4 Cb5 Bb4 D4 Eb4"),
        ([(0, 0x59, b"\6\1")], "D#4 E#4 F#4 A#4 B4 A#4 C##4 D#4"),
    ],
)
def test_notes_are_spelled_as_their_key_would(signs, names):
    tune = [(480 * n, 480, key) for n, key in enumerate((63, 65, 66, 70, 71, 70, 62, 63))]
    assert piece_of(midi(track(tune, meta=signs)), ".mid").note_names() == names.split()


def test_seconds_follow_the_tempo_track():
    tempos = [(0, 0x51, (1_000_000).to_bytes(3)), (960, 0x51, (250_000).to_bytes(3))]
    piece = piece_of(midi(track(SCALE, meta=tempos)), ".mid")
    assert [piece.seconds(time) for time in (1, 2, 6)] == [1, 2, 3]
    assert (str(piece.position(6)), piece.length_text) == ("3.0 s", "4 seconds")


def test_a_track_may_end_with_the_strike_of_its_last_chord():
    chord = events((1, "903c40"), (0, "4040"), (0, END))
    assert played_by(chord) == [(1, 1, 60), (1, 1, 64)]
    bass = events((0, "913040"), (5, "3000"), (0, END))
    assert played_by(chord, bass) == [(0, 5, 48), (1, 4, 60), (1, 4, 64)]


def test_a_drum_bank_may_be_chosen_late():
    melody = [(0, "934140"), (1, "834100")] * 200
    drums = [(0, "b3007f"), (0, "932440"), (1, "832400"), (0, END)]
    assert {pitch for *_, pitch in played_by(events(*melody, *drums))} == {65}


def test_a_pitch_bend_above_127_costs_no_notes():
    assert played_by(events((0, "e08080"), (0, "903c40"), (1, "3c00"), (0, END))) == [(0, 1, 60)]
