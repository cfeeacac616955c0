from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import m21nets
from m21nets import Key, M21NetsError, Piece
from m21nets.api.graphs import graph_writer, write_picture
from m21nets.export.palette import key_color, motif_color
from m21nets.views.plots.canvas import save
from m21nets.views.timeline import NO_KEY, keyscape
from tests.melodies import melody

HOSTILE = r"</script><b> $\frac{$ & $5"
OF_A_PIECE = [
    m21nets.plot_composite,
    m21nets.plot_temporal_composites,
    m21nets.plot_keyscape,
    m21nets.plot_local_keys,
    m21nets.plot_motifs,
]
IN_C, IN_E = "C4 E4 G4 C5 B4 G4 F4 D4 C4 C4 ", "E4 G#4 B4 E5 D#5 B4 A4 F#4 E4 E4 "
C_THEN_E = melody(IN_C * 6 + IN_E * 4)


@pytest.fixture
def ax():
    return Figure((8, 4), layout="constrained").subplots()


def svg_texts(path):
    return [element.text for element in ElementTree.parse(path).findall(".//{*}text")]


@pytest.mark.parametrize("plot", OF_A_PIECE)
def test_a_plot_uses_the_given_axes_and_keeps_a_title_as_text(plot, ax, opening, tmp_path):
    assert plot(replace(opening.piece, title=HOSTILE + "\0"), ax, bars=(2, 9)) is ax
    assert not pyplot.get_fignums()
    save(ax.figure, tmp_path / "plot.svg")
    assert any(text.startswith(HOSTILE) for text in svg_texts(tmp_path / "plot.svg"))


@pytest.mark.parametrize("plot", OF_A_PIECE)
@pytest.mark.filterwarnings("error")
def test_one_note_gets_new_axes_and_no_note_a_refusal(plot):
    figure = plot(melody("C4")).figure
    figure.canvas.draw()
    assert pyplot.get_fignums() == [figure.number]
    pyplot.close(figure)
    with pytest.raises(M21NetsError, match="no notes"):
        plot(Piece.from_notes([], [], []))
    assert not pyplot.get_fignums()


def test_something_that_is_not_axes_is_refused():
    with pytest.raises(M21NetsError, match="Axes"):
        m21nets.plot_composite(C_THEN_E, Figure())


def test_the_composite_starts_on_the_tonic(ax):
    m21nets.plot_composite(melody("Eb4 G4 D5", [2, 1, 1]), ax, key="Eb major")
    names = [label.get_text() for label in ax.get_xticklabels()]
    heights = {name: bar.get_height() for name, bar in zip(names, ax.patches, strict=True)}
    assert names[0] == "E♭"
    assert {name: h for name, h in heights.items() if h} == {"E♭": 0.5, "G": 0.25, "D": 0.25}


def test_temporal_composites_darken_the_row_of_what_rings(ax):
    m21nets.plot_temporal_composites(melody("C4 G4", 8), ax, half_life=1)
    names = [label.get_text() for label in ax.get_yticklabels()]
    darkest = ax.images[0].get_array().argmax(axis=0)
    assert (names[darkest[0]], names[darkest[-1]]) == ("C", "G")


def test_local_keys_are_bars_in_their_colours(ax):
    m21nets.plot_local_keys(C_THEN_E, ax)
    drawn = [(bar.get_x(), to_hex(bar.get_facecolor())) for bar in ax.patches]
    assert drawn == [(span.start, key_color(span.key)) for span in m21nets.local_keys(C_THEN_E)]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["C major", "E major"]


def test_the_keyscape_has_local_keys_below_and_the_prevailing_one_on_top(ax):
    short, long = keyscape(C_THEN_E, 100, np.array([0.2, 1]))
    assert (short[25], short[80]) == (0, 4)
    assert (short[:10] == NO_KEY).all()
    assert set(long) == {NO_KEY, 0}
    m21nets.plot_keyscape(C_THEN_E, ax)
    places = {text.get_text(): text.get_position()[0] for text in ax.texts}
    assert places["C major"] < 60 < places["E major"]
    assert key_color(Key(4)) in [to_hex(p.get_facecolor()) for p in ax.get_legend().get_patches()]


def test_the_roll_has_every_note_once_and_the_best_motif_on_top(ax, opening):
    m21nets.plot_motifs(opening.piece, ax)
    assert sum(len(layer.get_paths()) for layer in ax.collections) == len(opening.piece)
    top, rows = ax.collections[-1], {r for o in opening.motifs[0].occurrences for r in o.notes}
    assert (len(top.get_paths()), to_hex(top.get_facecolor()[0])) == (len(rows), motif_color(1))


def test_time_is_marked_with_printed_bar_numbers(ax):
    m21nets.plot_local_keys(piece := m21nets.read("corpus:bach/bwv66.6", bars=(3, 6)), ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["3", "4", "5", "6"]
    assert ax.get_xticks().tolist() == piece.bars["start"].tolist()


def test_time_is_marked_in_seconds_where_the_metre_is_unknown(ax):
    m21nets.plot_keyscape(replace(C_THEN_E, metred=False), ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Seconds", "Length of the window, in seconds")
    seconds = [float(label.get_text()) for label in ax.get_xticklabels()]
    assert ax.get_xticks().tolist() == [2 * second for second in seconds]  # at 120 a minute


def test_a_map_is_made_to_the_size_asked_for(ax, opening):
    m21nets.plot_map(opening.piece, ax, structure=True, max_nodes=6)
    assert 0 < sum("× ·" in text.get_text() for text in ax.texts) < 6
    with pytest.raises(M21NetsError, match="already made"):
        m21nets.plot_map(opening.map, ax, max_nodes=6)


@pytest.mark.parametrize("inches", [(6, 6), (16, 9)])
def test_the_labels_of_a_map_never_overlap(inches, opening):
    for graph in (opening.map, opening.structure, m21nets.succession_graph(opening.piece)):
        ax = m21nets.plot_map(graph, Figure(inches, dpi=200).subplots())
        ax.figure.draw_without_rendering()
        boxes = [text.get_window_extent() for text in ax.texts]
        assert len(boxes) >= len(graph)
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_picture_has_the_same_bytes_each_time(suffix, start, tmp_path):
    graph = m21nets.TRNetwork.from_sequences(["GEDECEDE"]).to_networkx()
    for path in (paths := [tmp_path / f"{name}.{suffix}" for name in "ab"]):
        graph_writer(path)(graph, path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)


@pytest.mark.filterwarnings("error")
def test_any_graph_is_drawn_with_its_labels_as_text(tmp_path):
    path = tmp_path / "map.svg"
    write_picture(nx.MultiDiGraph([(HOSTILE, "Ab"), ("Ab", "Ab"), (HOSTILE, "Ab")]), path)
    assert sorted(svg_texts(path)) == [HOSTILE, "Ab"]
    write_picture(nx.Graph(), path)
    assert svg_texts(path) == []
    with pytest.raises(M21NetsError, match="svg"):
        write_picture(nx.Graph(), tmp_path / "map.jpg")
