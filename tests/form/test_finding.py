import json
import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets import Piece, find_form
from m21nets.errors import InputError, OptionError
from m21nets.form import finding
from m21nets.score.signs import Barline, Movement, Notation, Tempo, Words
from tests.form.composing import SYNCOPATED, compose, development, exposition, period

SONATA = exposition(7), development(), exposition(0)


def outline(form):
    return [(segment.role or segment.label, segment.bar) for segment in form.segments]


def with_signs(piece, **signs):
    return replace(piece, notation=Notation(**signs))


def assert_tiles(segments, start, end):
    assert (segments[0].start, segments[-1].end) == (start, end)
    assert all(one.end == other.start for one, other in pairwise(segments))
    for segment in segments:
        assert segment.start < segment.end
        assert segment.bar <= segment.last_bar
        assert len(segment.segments) != 1
        if segment.segments:
            assert_tiles(segment.segments, segment.start, segment.end)


def test_a_sonata_needs_no_repeat_signs():
    form = find_form(compose(*SONATA))
    assert (form.name, form.letters) == ("sonata", "A B A'")
    assert outline(form) == [("exposition", 1), ("development", 41), ("recapitulation", 65)]
    assert_tiles(form.segments, 0, form.piece.end)


def test_a_played_repeat_is_part_of_the_exposition():
    form = find_form(compose(exposition(7), *SONATA))
    assert outline(form) == [("exposition", 1), ("development", 81), ("recapitulation", 105)]


def test_an_introduction_and_a_coda_are_set_apart():
    piece = compose(period(20, beats=3), *SONATA, period(21, pace=2), period(22))
    assert outline(find_form(piece)) == [
        ("introduction", 1),
        ("exposition", 9),
        ("development", 49),
        ("recapitulation", 73),
        ("coda", 113),
    ]


def test_a_sonata_may_lack_its_development():
    form = find_form(compose(exposition(7), exposition(0)))
    assert form.name == "sonata without development"
    assert outline(form) == [("exposition", 1), ("recapitulation", 41)]


def test_a_performed_sonata_is_placed_in_seconds():
    notes = compose(*SONATA).notes
    random = np.random.default_rng(0)

    def rubato(time):
        return 0.83 * time + 0.6 * np.sin(time / 9)

    onset = rubato(notes["onset"]) + random.normal(0, 0.02, len(notes))
    form = find_form(Piece.from_notes(onset, 0.75 * notes["duration"], notes["pitch"]))
    assert form.name == "sonata"
    recapitulation = next(each for each in form.segments if each.role == "recapitulation")
    assert recapitulation.start == pytest.approx(rubato(256), abs=4)
    assert not recapitulation.metred
    assert recapitulation.place.endswith(" s")


@pytest.mark.parametrize("written_out", [False, True])
def test_a_trio_follows_a_minuet_with_or_without_its_da_capo(written_out):
    minuet = period(1, beats=3) + period(2, 7, beats=3) + period(1, beats=3)
    strain = period(3, 5, beats=3, pace=0.5, octave=1)
    trio = strain + period(4, 0, beats=3, pace=0.5, octave=1) + strain
    form = find_form(compose(minuet, trio, minuet * written_out))
    assert form.name == "minuet and trio"
    assert outline(form) == [("minuet", 1), ("trio", 25), *[("minuet", 49)] * written_out]


@pytest.mark.parametrize(
    ("mark", "name"), [("Allegretto", "minuet and trio"), ("Largo", "ternary")]
)
def test_a_slow_movement_is_no_minuet(mark, name):
    first = period(1, beats=3) + period(2, 7, beats=3) + period(1, beats=3)
    strain = period(3, 5, beats=3, pace=0.5, octave=1)
    piece = compose(first, strain + period(4, 0, beats=3, pace=0.5, octave=1) + strain, first)
    assert find_form(replace(piece, notation=Notation(tempos=(Tempo(0, mark),)))).name == name


def test_variations_keep_the_harmony_of_their_theme():
    strains = [0, 4, 5, 2, 3, 0, 1, 4], [4, 4, 1, 5, 3, 1, 4, 0]
    paces = 2, 1, 0.5, 0.25, 1
    passages = [
        period(10 * number + half, chords=chords, pace=pace)
        for number, pace in enumerate(paces)
        for half, chords in enumerate(strains)
    ]
    form = find_form(compose(*passages))
    assert (form.name, form.letters) == ("theme and variations", "A A' A' A' A'")
    assert outline(form) == [("theme", 1), *(("variation", bar) for bar in (17, 33, 49, 65))]


def test_verses_that_only_repeat_are_no_variations():
    assert "variations" not in (find_form(compose(*[period(1) + period(2)] * 4)).name or "")


def test_a_rondo_returns_to_its_refrain():
    refrain = period(1) + period(8)
    first, second = (
        period(seed, key, pace=0.5) + period(seed + 1, key, pace=0.5)
        for seed, key in ((2, 7), (4, 5))
    )
    form = find_form(compose(refrain, first, refrain, second, refrain))
    assert (form.name, form.letters) == ("rondo", "A B A C A")
    assert [segment.bar for segment in form.segments] == [1, 17, 33, 49, 65]


def test_ternary_form_has_a_closed_first_section():
    first = period(1) + period(8)
    form = find_form(compose(first, period(2, 5, pace=0.25), period(3, 5, pace=0.25), first))
    assert form.name == "ternary"
    assert outline(form) == [("A", 1), ("B", 17), ("A", 33)]


@pytest.mark.parametrize(("close", "name"), [(1, "rounded binary"), (4, "binary")])
def test_two_repeated_strains_are_binary(close, name):
    signs = Barline("repeat end", 32), Barline("repeat start", 32), Barline("repeat end", 96)
    form = find_form(with_signs(compose(period(1), period(2, 7), period(close)), barlines=signs))
    assert (form.name, outline(form)) == (name, [("A", 1), ("B", 9)])
    assert all(segment.repeated for segment in form.segments)


def test_a_tune_is_aabb_whether_marked_or_written_out():
    reel = find_form("corpus:ryansMammoth/7thRegimentReel")
    assert (reel.name, outline(reel)) == ("AABB", [("A", 1), ("B", 9)])
    assert [phrase.bar for strain in reel.segments for phrase in strain.segments] == [1, 5, 9, 13]
    tune, turn = period(1, solo=True), period(2, solo=True, octave=1)
    form = find_form(compose(tune, tune, turn, turn[:6], tune[6:]))
    assert (form.name, form.letters) == ("AABB", "A A B B")


def test_the_chorus_is_the_higher_of_two_sections_that_alternate():
    verse = period(1, rhythms=SYNCOPATED, pace=2)
    chorus = period(2, rhythms=SYNCOPATED, pace=0.5, octave=1)
    form = find_form(compose(verse, verse, chorus, verse, chorus, period(3), chorus))
    assert form.name == "verse-chorus"
    assert outline(form) == [
        ("verse", 1),
        ("chorus", 17),
        ("verse", 25),
        ("chorus", 33),
        ("C", 41),
        ("chorus", 49),
    ]


def test_the_phrases_of_a_chorale_end_at_its_fermatas():
    form = find_form("corpus:bach/bwv66.6")
    assert form.name is None
    assert [segment.start for segment in form.segments] == [0, 4, 8, 12, 20, 29]
    assert find_form("corpus:bach/bwv269").name == "bar form"


def test_real_quartet_movements():
    allegro = find_form("corpus:mozart/k458/movement1.mxl")
    assert allegro.name == "sonata"
    starts = {segment.role: segment.bar for segment in allegro.segments}
    assert starts["development"] == pytest.approx(91, abs=1)
    assert starts["recapitulation"] == pytest.approx(138, abs=1)
    assert outline(find_form("corpus:mozart/k458/movement2.mxl"))[1] == ("trio", 29)


def test_music_in_which_nothing_recurs_has_letters_and_no_name():
    chords = np.random.default_rng(0).integers(0, 7, 48).tolist()
    form = find_form(compose(period(0, chords=chords)))
    assert form.name is None
    assert not any(segment.role for _, segment in form.walk())


def test_words_in_the_score_are_not_read():
    piece = compose(*SONATA)
    labelled = with_signs(piece, words=(Words("Trio", 96), Words("Var. 1", 200)))
    assert find_form(labelled).to_dict() == find_form(piece).to_dict()


def test_each_movement_of_a_work_has_a_form_of_its_own():
    piece = compose(*SONATA, period(30, beats=3), period(31, beats=3))
    form = find_form(with_signs(piece, movements=(Movement("", 0), Movement("", 416))))
    assert (form.name, outline(form)) == (None, [("movement", 1), ("movement", 105)])
    assert form.segments[0].segments[1].role == "development"


def test_long_music_is_compared_in_stretches(monkeypatch):
    sizes = []
    outline_of = finding.Outline
    monkeypatch.setattr(
        finding, "Outline", lambda bars: sizes.append(len(bars.start)) or outline_of(bars)
    )
    count = 2 * finding.MOST_BARS
    pitches = np.random.default_rng(0).integers(60, 72, count)
    piece = Piece.from_notes(np.arange(count), np.ones(count), pitches, bars=np.arange(count))
    assert_tiles(find_form(piece).segments, 0, count)
    assert sum(sizes) == count
    assert max(sizes) <= finding.MOST_BARS


@given(
    seed=st.integers(0, 10_000),
    notes=st.sampled_from([1, 2, 3, 8, 40, 150]),
    turns=st.integers(1, 3),
    bar=st.sampled_from([None, 2, 3, 4]),
    signs=st.integers(0, 5),
)
def test_segments_tile_any_piece(seed, notes, turns, bar, signs):
    random = np.random.default_rng(seed)
    onset = np.cumsum(random.choice([0, 0.25, 0.5, 1, 1, 3, 9], notes)) + random.choice([-1, 0, 50])
    onset = np.add.outer(12 * np.ceil(onset[-1] / 12 + 1) * np.arange(turns), onset).ravel()
    duration, pitch = random.choice([0.25, 1, 4], notes), random.integers(50, 70, notes)
    bars = bar and np.arange(0, onset[-1] + 5, bar)
    piece = Piece.from_notes(onset, np.tile(duration, turns), np.tile(pitch, turns), bars=bars)
    kinds = random.choice(["repeat start", "repeat end", "double"], signs).tolist()
    barlines = tuple(
        map(Barline, kinds, np.sort(random.choice(onset, signs)).tolist(), strict=True)
    )
    form = find_form(with_signs(piece, barlines=barlines))
    assert form.segments[0].start <= onset[0]
    assert_tiles(form.segments, form.segments[0].start, piece.end)


def test_an_excerpt_keeps_its_bar_numbers():
    form = find_form(compose(*SONATA), bars=(17, 32))
    assert (form.segments[0].bar, form.segments[-1].last_bar) == (17, 32)
    assert_tiles(form.segments, 64, 128)


def test_results_are_plain_and_may_be_cut_to_some_levels():
    form = find_form(compose(*SONATA))
    rows = form.to_rows()
    assert {row["level"] for row in rows} == {1, 2, 3}
    assert (rows[0]["form"], rows[0]["last_bar"], rows[0]["end_seconds"]) == ("sonata", 40, 80)
    assert json.loads(json.dumps(form.to_dict()))["segments"][1]["role"] == "development"
    assert pickle.loads(pickle.dumps(form)).segments == form.segments
    assert str(form.segments[1]) == "B (development), bars 41–64"
    assert find_form(form.piece, levels=2).to_rows() == [row for row in rows if row["level"] < 3]
    with pytest.raises(OptionError, match="levels"):
        find_form(form.piece, levels=0)
    with pytest.raises(InputError, match="no notes"):
        find_form(Piece.from_notes([0], [0], [60]))


def test_the_c_minor_fugue_and_its_prelude(shared):
    folder = shared / "data" / "bwv847"
    fugue = m21nets.find_form(folder / "wtc1f02.krn")
    assert fugue.name == "fugue"
    assert outline(fugue) == [
        ("exposition", 1),
        *zip(["episode", "entry"] * 4, [9, 11, 13, 15, 17, 20, 22, 26], strict=True),
        ("coda", 29),
    ]
    inner = [(segment.role, segment.bar) for segment in fugue.segments[0].segments]
    assert inner == [("subject", 1), ("answer", 3), ("codetta", 5), ("subject", 7)]
    assert outline(m21nets.find_form(folder / "fugue-musedata.mid")) == outline(fugue)
    prelude = m21nets.find_form(folder / "wtc1p02.krn")
    assert prelude.name is None
    assert prelude.segments[0].last_bar >= 24  # one figure runs as far as that
