import json
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import (
    Harmony,
    Key,
    M21NetsError,
    Piece,
    cadences,
    find_key,
    harmonies,
    local_keys,
    read,
    succession_graph,
)
from m21nets.harmony import decoding, network
from m21nets.transitions.viewpoints.viewpoint import Viewpoint
from tests.keys.music import C_CADENCE, E_FLAT_CADENCE, any_notes, changed, chords
from tests.melodies import melody

TONIC = "C3 E4 G4 C5"
PHRASE = f"{TONIC} | B2 D4 G4 D5 | {TONIC} | F3 D4 A4 D5 | G3 E4 G4 C5 | G2 D4 F4 B4 | C3 C4 E4 C5"
MINOR_OPENING = "C3 Eb4 G4 C5 | G2 D4 G4 B4 | C3 Eb4 G4 C5"
MINOR_CLOSE = "G2 D4 G4 B4 | C3 Eb4 G4 C5"
LEAD_SHEET = 'X:1\nM:4/4\nL:1/4\nK:C\n"{}"eee2|"{}"e2dd|"{}"dde2|"{}"e4|]\n'


def numerals(source, **options):
    return " ".join(harmony.numeral for harmony in harmonies(source, **options))


def lead_sheet(folder, *symbols):
    path = folder / "song.abc"
    path.write_text(LEAD_SHEET.format(*symbols))
    return path


@pytest.mark.parametrize("spelled", [True, False])
def test_a_phrase_with_inversions_and_a_cadential_six_four(spelled):
    found = harmonies(changed(chords(PHRASE), fifths=-3, spelled=spelled))
    assert [h.numeral for h in found] == ["I", "V6", "I", "ii6", "Cad64", "V7", "I"]
    assert [h.symbol for h in found] == ["Eb", "Bb/D", "Eb", "Fm/Ab", "Eb/Bb", "Bb7", "Eb"]
    assert (found[4].root_pc, found[4].bass_pc, found[4].quality) == (10, 10, "major")
    assert str(found[1]) == "V6 in Eb major (Bb/D) at 0.5 s"


@pytest.mark.parametrize(
    ("chord", "numeral", "symbol"),
    [
        ("F3 F4 Ab4 Db5", "N6", "Db/F"),
        ("Ab2 C4 F#4 C5", "It6", "Ab7"),
        ("Ab2 D4 F#4 C5", "Fr43", "Ab7b5"),
        ("Ab2 Eb4 F#4 C5", "Ger65", "Ab7"),
        ("F#2 D4 A4 C5", "V65/V", "D7/F#"),
        ("F#2 Eb4 A4 C5", "viio7/V", "F#dim7"),
        ("F2 D4 Ab4 C5", "iiø65", "Dm7b5/F"),
    ],
)
def test_chromatic_chords(chord, numeral, symbol):
    found = harmonies(chords(MINOR_OPENING, chord, MINOR_CLOSE))[3]
    assert (found.numeral, found.symbol, found.key) == (numeral, symbol, Key(0, "minor"))


@given(any_notes())
def test_chords_tile_the_piece_and_agree_with_the_local_keys(piece):
    found, spans = harmonies(piece), local_keys(piece)
    assert (found[0].start, found[-1].end) == (spans[0].start, piece.end)
    assert all(a.start < a.end == b.start for a, b in pairwise(found))
    assert all(0 <= harmony.probability <= 1 for harmony in found)
    keys = [(key, next(run).start) for key, run in groupby(found, lambda h: h.key)]
    assert keys == [(span.key, span.start) for span in spans]
    assert {cadence.time for cadence in cadences(piece)} <= {h.start for h in found}


@given(any_notes(), st.integers(-6, 6))
def test_transposition_is_exact(piece, fifths):
    def described(source, shift):
        return [
            (h.start, h.numeral, h.quality, (h.root_pc + shift) % 12, h.probability)
            for h in harmonies(source)
        ], [(c.time, c.kind, c.probability) for c in cadences(source)]

    assert described(changed(piece, fifths), 0) == described(piece, 7 * fifths)


def test_music21_gets_the_same_root_bass_and_length():
    for harmony in harmonies(chords(PHRASE, MINOR_OPENING, "Ab2 D4 F#4 C5", MINOR_CLOSE)):
        numeral = harmony.to_music21()
        theirs = numeral.root().pitchClass, numeral.bass().pitchClass, numeral.quarterLength
        assert theirs == (harmony.root_pc, harmony.bass_pc, harmony.end - harmony.start)


def test_records_survive_json_and_csv():
    piece = chords(PHRASE)
    for record in (harmonies(piece)[1], local_keys(piece)[0]):
        values = json.loads(json.dumps(record.to_dict()))
        as_text = {name: str(value) for name, value in values.items()}
        assert type(record).from_dict(as_text).to_dict() == values
    assert Harmony.from_dict(harmonies(piece)[1].to_dict()).metred is False


def test_one_key_can_be_given():
    assert numerals(chords(C_CADENCE), key="F major") == "V I V/V V"
    with pytest.raises(M21NetsError, match="either key"):
        harmonies(chords(C_CADENCE), key="F", sensitivity=2)


def test_chords_may_be_shorter_than_a_beat():
    second_bar = [h for h in harmonies("corpus:bach/bwv66.6") if h.bar == 2]
    assert (second_bar[1].beat, second_bar[1].symbol) == (1.5, "A/C#")


def test_the_prelude_has_one_chord_in_each_bar_of_its_figuration(shared):
    found = harmonies(shared / "data/bwv847/wtc1p02.krn")[:11]
    assert [harmony.bar for harmony in found] == list(range(1, 12))
    roots = [h.symbol.partition("/")[0] for h in found]
    assert roots == ["Cm", "Fm", "Bdim7", "Cm", "Ab", "D7", "Gm", "C7", "Fm", "Bb7", "Eb"]


def test_a_melody_gets_implied_chords_with_less_certainty():
    def certainty(source):
        return np.mean([harmony.probability for harmony in harmonies(source)])

    chorale = read("corpus:bach/bwv66.6")
    assert certainty(chorale.select(part="Soprano")) < 0.65 < 0.8 < certainty(chorale)


def test_written_symbols_are_the_chords(tmp_path):
    found = harmonies(lead_sheet(tmp_path, "Cmaj9", "Am7/D", "Gsus4", "C/E"))
    assert [h.symbol for h in found] == ["Cmaj9", "Am7/D", "Gsus4", "C/E"]
    assert [h.numeral for h in found] == ["IM7", "vi7", "V", "I6"]
    assert [(h.bar, h.bass_pc) for h in found] == [(1, 0), (2, 2), (3, 7), (4, 4)]
    over_d = found[1].to_music21()
    assert (over_d.root().name, over_d.bass().name) == ("A", "D")
    assert {(h.written, h.probability) for h in found} == {(True, 1)}


@pytest.mark.parametrize(("symbols", "key"), [("C F G7 C", "C major"), ("Am Dm E7 Am", "A minor")])
def test_written_symbols_are_evidence_for_the_key(tmp_path, symbols, key):
    assert str(find_key(lead_sheet(tmp_path, *symbols.split()))) == key


def test_no_chord_leaves_the_melody_to_imply_one(tmp_path):
    found = harmonies(lead_sheet(tmp_path, "C", "N.C.", "G7", "C"))
    assert {h.bar for h in found if not h.written} == {2}


def test_a_stray_symbol_does_not_last_for_ever(tmp_path):
    path = tmp_path / "tune.abc"
    path.write_text('X:1\nM:2/4\nL:1/4\nK:G\n"G"' + "GB|dB|cA|G2|" * 6)
    assert [(h.start, h.end) for h in harmonies(path) if h.written] == [(0, 8)]


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("G2 D4 F4 B4 | C3 C4 E4 C5", "PAC"),
        ("G2 B3 F4 D5 | C3 C4 G4 E5", "IAC"),
        ("G2 D4 F4 B4 | A2 C4 E4 C5", "DC"),
        ("G2 D4 G4 B4", "HC"),
    ],
)
def test_the_four_kinds_of_cadence(ending, kind):
    piece = chords(PHRASE.rsplit("|", 2)[0], ending)
    last = cadences(piece)[-1]
    assert (last.kind, last.key) == (kind, Key(0))
    assert last.time == piece.end - 1 or kind == "HC"


def test_a_plagal_close_is_no_authentic_cadence():
    assert [cadence.bar for cadence in cadences("corpus:bach/bwv66.6")][-1] < 9


def test_the_cadences_of_a_chorale_fall_on_its_fermatas():
    chorale = read("corpus:bach/bwv269")
    fermatas = {fermata.time for fermata in chorale.notation.fermatas}
    kinds = {cadence.time: cadence.kind for cadence in cadences(chorale)}
    # The fourth phrase stops on the subdominant.
    assert [kinds.get(time) for time in sorted(fermatas)] == ["HC", "PAC", "HC", None, "HC", "PAC"]


def test_a_long_piece_is_the_same_in_sections(monkeypatch):
    piece = chords(*[PHRASE] * 12)
    together = decoding.decoded(piece)
    monkeypatch.setattr(network, "_SECTION", 20)
    apart = decoding.decoded(changed(piece))
    assert apart.chords == together.chords
    assert apart.probabilities == pytest.approx(together.probabilities, abs=1e-5)


def test_keys_do_not_pay_for_chords(monkeypatch):
    monkeypatch.setattr(decoding, "predict_chords", None)
    assert local_keys(chords(PHRASE))[0].key == Key(0)
    with pytest.raises(TypeError):
        harmonies(chords(PHRASE))


def test_one_note_and_silence():
    assert [(h.start, h.end) for h in harmonies(melody("C4"))] == [(0, 1)]
    assert cadences(melody("C4")) == []
    with pytest.raises(M21NetsError, match="no notes"):
        harmonies(Piece.from_notes([0], [0], [60]))


@pytest.mark.parametrize(
    ("viewpoint", "symbols"),
    [
        ("numeral", "I V6 I ii6 Cad64 V7 I"),
        ("bare-numeral", "I V I ii V I"),
        ("chord-symbol", "C G/B C Dm/F C/G G7 C"),
        ("root-motion", "start +P5 -P5 +M2 -P5 -P5"),
    ],
)
def test_viewpoints_on_chords(viewpoint, symbols):
    ((found, _),) = Viewpoint.parse(viewpoint).view(chords(PHRASE))
    assert " ".join(found) == symbols
    assert Viewpoint.parse(viewpoint).needs == {"harmonies"}


def test_keys_are_viewed_from_the_main_key():
    piece = chords(*[C_CADENCE] * 4, *[E_FLAT_CADENCE] * 3, *[C_CADENCE] * 4)
    for key, symbols in ((None, ["I", "bIII", "I"]), ("Eb", ["VI", "I", "VI"])):
        ((found, _),) = Viewpoint.parse("relative-key", key).view(piece)
        assert found == symbols


def test_pieces_in_different_keys_share_their_numerals():
    graph = succession_graph([chords(C_CADENCE), chords(E_FLAT_CADENCE)], "numeral")
    assert sorted(label for _, label in graph.nodes(data="label")) == ["I", "IV", "V"]
