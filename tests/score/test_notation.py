from dataclasses import replace

import numpy as np
import pytest
from music21 import clef, stream, tempo
from music21.musicxml.m21ToXml import GeneralObjectExporter

import m21nets
from m21nets.readers.files import read_bytes
from m21nets.score.chord_symbols import parse_chord_symbol
from m21nets.score.signs import Notation
from tests.readers.mei_samples import MEI
from tests.readers.musescore_samples import MSCX4
from tests.readers.samples import KERN, SAMPLES, kern, piece_of, rows

COLUMNS = ("onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat")


def through_musicxml(piece):
    return piece_of(GeneralObjectExporter(piece.to_music21()).parse(), ".musicxml")


def timed(piece):
    columns = (*np.round(piece.timing, 6), piece.notes["pitch"], piece.notes["part"])
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize("name", ["sample.krn", "sample.abc", "sample.musicxml", "sample.tsv"])
def test_a_score_reads_back_to_the_same_table(name):
    for piece in read_bytes(SAMPLES[name], name):
        score = piece.to_music21()
        assert score.isWellFormedNotation()
        again = m21nets.read(score)
        assert rows(again, *COLUMNS) == rows(piece, *COLUMNS)
        for field in ("title", "composer", "declared_key", "parts"):
            assert getattr(again, field) == getattr(piece, field)
        assert rows(through_musicxml(piece), *COLUMNS) == rows(piece, *COLUMNS)


def test_measures_have_their_metre_pickup_and_voices():
    pickup, first, _ = piece_of(KERN, ".krn").to_music21().parts[0][stream.Measure]
    assert (pickup.number, pickup.paddingLeft, pickup.timeSignature.ratioString) == (0, 2, "3/4")
    assert [len(voice.notes) for voice in first.voices] == [3, 2]


@pytest.mark.parametrize(("text", "suffix"), [(MEI, ".mei"), (MSCX4, ".mscx")], ids=["mei", "mscx"])
def test_the_notation_reads_back(text, suffix):
    piece = piece_of(text, suffix)
    again, exported = m21nets.read(piece.to_music21()), through_musicxml(piece)
    for each in (again, exported):
        assert rows(each, *COLUMNS[:5], "staff") == rows(piece, *COLUMNS[:5], "staff")
    for kind, signs in piece.notation._asdict().items():
        assert set(getattr(again.notation, kind)) == set(signs), kind
        if kind not in ("tempos", "words"):  # music21 exports a tempo's words apart from it
            assert set(getattr(exported.notation, kind)) == set(signs), kind


def test_an_excerpt_opens_with_the_clef_signature_and_tempo_in_force():
    upper, lower = piece_of(MSCX4, ".mscx").select(part=2, bars=2).to_music21().parts
    first = lower[stream.Measure].first()
    assert (first.clef.name, first.keySignature.sharps) == ("alto", -1)
    assert [mark.number for mark in upper[tempo.MetronomeMark]] == [90]


@pytest.mark.parametrize(
    ("name", "clefs"),
    [("Viola", ["alto"]), ("Violoncello", ["bass"]), ("Piano", ["treble", "bass"])],
)
def test_clefs_are_guessed_from_the_instrument_or_the_range(name, clefs):
    piece = m21nets.Piece.from_notes(range(4), [1] * 4, [48, 50, 72, 74])
    score = replace(piece, parts={1: name}).to_music21()
    assert [each.name for each in score[clef.Clef]] == clefs


@pytest.mark.parametrize("text", ["C", "F#m7b5/A", "Bb7", "Dsus4", "E7#9", "N.C."])
def test_a_chord_symbol_keeps_its_root_bass_and_quality(text):
    symbol, piece = parse_chord_symbol(text), m21nets.Piece.from_notes([0], [4], [60])
    again = m21nets.read(replace(piece, notation=Notation(chord_symbols=(symbol,))).to_music21())
    assert again.notation.chord_symbols[0][:3] == symbol[:3]
    assert len(again) == 1


def test_an_excerpt_keeps_its_offsets_and_bar_numbers():
    excerpt = piece_of(KERN, ".krn").select(bars=2)
    assert rows(m21nets.read(excerpt.to_music21()), *COLUMNS) == rows(excerpt, *COLUMNS)


@pytest.mark.parametrize(
    ("onset", "rests"), [(3.5, [2, 1, 0.5]), (4 / 3, [1, 1 / 3]), (2, [2])], ids=str
)
def test_rests_show_the_beats(onset, rests):
    score = m21nets.Piece.from_notes([onset], [4 - onset], [60], bars=[0, 4]).to_music21()
    first = score[stream.Measure].first()
    assert [float(rest.quarterLength) for rest in first["Rest"]] == pytest.approx(rests)


def test_an_overfull_bar_survives_export():
    piece = piece_of(kern("**kern; *M2/4; =1; 4c; 2d; 4e; =2; 2f; *-"), ".krn")
    assert rows(through_musicxml(piece), *COLUMNS) == rows(piece, *COLUMNS)


def test_a_performance_is_written_on_its_grid_and_on_two_staves():
    rng = np.random.default_rng(0)
    played = m21nets.Piece.from_notes(
        rng.uniform(0, 16, 60), rng.uniform(0.05, 3, 60), rng.integers(36, 85, 60)
    )
    piece = played.quantized(0.25)
    assert [type(part) for part in piece.to_music21().parts] == [stream.PartStaff] * 2
    assert timed(through_musicxml(piece)) == timed(piece)
    unrounded = np.sort(through_musicxml(played).notes["onset"])
    assert unrounded == pytest.approx(np.sort(played.notes["onset"]), abs=1 / 30)


def test_mixed_tuplets_stay_exact():
    edges = np.array([0, 1 / 3, 1.2, 2 + 1 / 7, 2 + 5 / 7, 3.125, 4])
    piece = m21nets.Piece.from_notes(edges[:-1], np.diff(edges), range(60, 66))
    assert timed(through_musicxml(piece)) == timed(piece)


def test_no_notes_give_a_bar_of_rest():
    score = m21nets.Piece.from_notes([], [], []).to_music21()
    assert [each.isRest for each in score.recurse().notesAndRests] == [True]
