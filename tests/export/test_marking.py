import pytest
from music21 import chord, converter, corpus, note, spanner, stream

from m21nets import (
    M21NetsError,
    Piece,
    cadences,
    find_motifs,
    harmonies,
    local_keys,
    mark_harmony,
    mark_keys,
    mark_motifs,
    read,
)
from m21nets.export.palette import motif_color
from m21nets.motifs.results import Motif, Occurrence
from tests.melodies import melody, triples

OPENING = "example:bwv847-opening"


def words(score):
    return [(w.content, w.getOffsetInHierarchy(score)) for w in score["TextExpression"]]


def colored(score):
    heads = (h for n in score.recurse().notes for h in getattr(n, "notes", [n]))
    return [head.nameWithOctave for head in heads if head.style.color]


def motif_of(piece, rows):
    occurrence = Occurrence(piece, rows, "inverted")
    return Motif("figure", 1.0, (occurrence,), occurrence)


def test_keys_are_named_in_a_copy():
    score = converter.parse(
        "tinyNotation: 4/4 "
        + "c4 e g c' f a g B d f e c " * 3
        + "e g# b e' a c'# b d# f# a g# e " * 3
    )
    marked = mark_keys(score)
    assert words(marked) == [(str(span.key), span.start) for span in local_keys(score)]
    assert [name for name, _ in words(marked)] == ["C major", "E major"]
    assert not words(score)


def test_tied_notes_and_members_of_chords_are_coloured():
    score = converter.parse("tinyNotation: 2/4 c4 d~ d e")
    score[stream.Measure].last().append(chord.Chord("F4 A4"))
    marked = mark_motifs(score, [motif_of(read(score), [1, 4])])
    assert colored(marked) == ["D4", "D4", "A4"]
    assert words(marked) == [("M1 inverted", 1)]
    assert not colored(score)


def test_motifs_of_other_pieces_are_refused():
    with pytest.raises(M21NetsError, match="none of these motifs"):
        mark_motifs(melody("C4 D4 E4"), motif_of(melody("C4 D4 F4"), [1, 2]))


def test_motifs_found_in_a_music21_excerpt_are_marked_in_the_whole():
    score = converter.parse("tinyNotation: 2/4 c4 d e f c d")
    marked = mark_motifs(score, motif_of(read(score.measures(3, 3)), [0, 1]))
    assert (colored(marked), words(marked)) == (["C4", "D4"], [("M1 inverted", 4)])


def test_times_that_notation_must_round_are_still_marked():
    piece = Piece.from_notes([0.013, 1.021, 1.983, 3.013], [0.9] * 4, [60, 64, 67, 72])
    assert [name for name, _ in words(mark_keys(piece))] == ["C major"]
    assert set(colored(mark_motifs(piece, motif_of(piece, [1, 2])))) == {"E4", "G4"}


def test_a_marked_excerpt_survives_musicxml(tmp_path):
    subject = find_motifs(OPENING, bars=(5, 13))[0]
    mark_motifs(OPENING, [subject]).write("musicxml", tmp_path / "marked.musicxml")
    back = converter.parse(tmp_path / "marked.musicxml", forceSource=True, storePickle=False)
    assert triples(read(back)) == triples(read(OPENING))
    assert len(colored(back)) == sum(len(o.notes) for o in subject.occurrences)
    assert {n.style.color.lower() for n in back.recurse().notes if n.style.color} == {
        motif_color(1)
    }


def test_a_file_that_music21_misreads_is_marked_from_our_notes(shared):
    path = shared / "data/bwv847/wtc1p02.krn"
    assert len(read(mark_keys(path))) == 1092


def test_a_performance_is_marked_on_its_grid():
    piece = Piece.from_notes([0.02, 0.97, 2.04], [0.9, 1.01, 0.9], [60, 64, 67]).quantized(0.5)
    assert colored(mark_motifs(piece, [motif_of(piece, [1, 2])])) == ["E4", "G4"]


def test_numerals_go_under_the_lowest_part_and_cadences_over_the_top():
    score = corpus.parse("bach/bwv66.6")
    marked = mark_harmony(score)
    below = [(text.rpartition(" ")[2], time) for text, time in words(marked.parts[-1])]
    assert below == [(harmony.numeral, harmony.start) for harmony in harmonies(score)]
    assert words(marked.parts[0]) == [(cadence.kind, cadence.time) for cadence in cadences(score)]
    assert not words(score)


def test_the_slurs_of_a_copy_join_its_own_notes():
    score = converter.parse("tinyNotation: 2/4 c4 d e c")
    score.insert(0, spanner.Slur(list(score[note.Note])[1:3]))
    marked = mark_keys(score)
    for each in (score, marked):
        slurred = each[spanner.Slur].first().getSpannedElements()
        assert list(map(id, slurred)) == list(map(id, each[note.Note]))[1:3]
        assert slurred[0].getSpannerSites() == [each[spanner.Slur].first()]


@pytest.mark.parametrize("motifs", [3, "x", [1, "a"]])
def test_other_things_than_motifs_are_refused(motifs):
    with pytest.raises(M21NetsError, match="what find_motifs gives"):
        mark_motifs(melody("C4 D4 E4"), motifs)
