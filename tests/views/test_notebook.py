import re
from dataclasses import replace

import lxml.html
import pytest

import m21nets
from m21nets.display import Results
from m21nets.harmony.results import Harmony
from m21nets.views.notebook import html_of

HOSTILE = "</script><i>$x$</i>"


def parsed(result):
    return lxml.html.fragment_fromstring(html_of(result), create_parent=True)


def rows(result):
    return [[cell.text_content() for cell in row] for row in parsed(result).findall(".//tbody/tr")]


def test_keys_are_tables(opening):
    assert rows(opening.key)[0] == ["■ C minor", f"{opening.key.probability:.3f}"]
    spans = Results(opening.local_keys)
    assert [row[1] for row in rows(spans)] == [str(span.bar) for span in spans]


def test_motifs_are_tables_with_their_shapes(opening):
    motifs = Results(opening.motifs)
    assert [row[4] for row in rows(motifs)] == [str(len(motif.occurrences)) for motif in motifs]
    assert [row[4] for row in rows(motifs[0])] == [each.kind for each in motifs[0].occurrences]
    assert len(parsed(motifs).findall(".//img")) == len(motifs)


def test_a_piece_shows_its_first_notes_and_counts_the_rest(opening):
    assert len(rows(opening.piece)) == 8
    assert f"and {len(opening.piece) - 8} more" in html_of(opening.piece)
    assert rows(m21nets.Piece.from_notes([], [], [])) == []


def test_an_analysis_and_a_map_are_pictures(opening):
    pictures = {opening: ["Structure map", "Motifs and keys"], opening.map: ["Transition map"]}
    for result, names in (pictures | {opening.structure: ["Structure map"]}).items():
        assert [image.get("alt") for image in parsed(result).findall("img")] == names
        assert result._repr_html_().startswith("<p")


def test_a_form_has_a_row_for_each_outer_segment():
    form = m21nets.find_form("corpus:ryansMammoth/SoldiersJoy")
    assert [(row[0], row[2]) for row in rows(form)] == [("A", "bars 1–8"), ("B", "bars 9–16")]


def test_harmonies_are_listed_bar_by_bar():
    chords = [(0, "I", "C"), (2, "viio6", "Bdim/D"), (4, "bVI", "Ab")]
    key = m21nets.Key(0)
    harmonies = Results(
        Harmony(time, time + 2, 1 + time // 4, 1, key, numeral, symbol, 0, 0, "major", 1)
        for time, numeral, symbol in chords
    )
    assert [[cell.split() for cell in row] for row in rows(harmonies)] == [
        [["1"], ["■", "C", "major"], ["I", "vii°6"], ["C", "Bdim/D"]],
        [["2"], [], ["♭VI"], ["A♭"]],
    ]


def test_no_bars_are_claimed_where_the_metre_is_unknown(opening):
    analysis = m21nets.analyze(replace(opening.piece, metred=False))
    for result in (analysis, analysis.piece, analysis.motifs[0]):
        page = parsed(result)
        assert not re.search(r"\b(bars?|beat)\b", " ".join(page.itertext()), re.I)
        assert "Second" in page.text_content()


def test_users_text_stays_text(opening):
    parts = dict.fromkeys(opening.piece.parts, HOSTILE)
    analysis = m21nets.analyze(replace(opening.piece, title=HOSTILE, composer=HOSTILE, parts=parts))
    for result in (analysis, analysis.piece, analysis.motifs[0]):
        assert HOSTILE in parsed(result).text_content()
        assert parsed(result).find(".//i") is None


@pytest.mark.parametrize("other", [Results(), Results([1]), "C minor"])
def test_anything_else_is_left_to_the_notebook(other):
    assert html_of(other) is None
