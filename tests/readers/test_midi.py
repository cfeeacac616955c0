import random

import pytest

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
