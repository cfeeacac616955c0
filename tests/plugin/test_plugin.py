import networkx as nx
import pytest
from music21 import converter, corpus, features, note, stream
from music21.analysis import discrete, windowed

import m21nets
from m21nets.plugin.features import EXTRACTORS, KeyFeature

ANALYZERS = [
    m21nets.KeyAnalyzer,
    m21nets.CompositeAnalyzer,
    m21nets.TransitionAnalyzer,
    m21nets.MotifAnalyzer,
]


@pytest.fixture(scope="module")
def chorale():
    m21nets.register()
    return corpus.parse("bach/bwv66.6")


def test_our_names_give_what_our_functions_give(chorale):
    key = chorale.analyze("m21nets.key")
    assert key.name == "F# minor"
    assert key.tonalCertainty() > 0
    assert (chorale.analyze("m21nets.composite") == m21nets.tonal_composite(chorale)).all()
    assert nx.utils.graphs_equal(
        chorale.analyze("m21nets.transitions"), m21nets.transition_map(chorale)
    )
    assert list(map(str, chorale.analyze("m21nets.motifs"))) == list(
        map(str, m21nets.find_motifs(chorale))
    )


def test_options_are_passed_on_and_wrong_ones_refused(chorale):
    theirs, ours = chorale.analyze("key.aarden"), chorale.analyze("m21nets.key.aarden-essen")
    assert ours.correlationCoefficient == pytest.approx(theirs.correlationCoefficient)
    with pytest.raises(TypeError):
        chorale.analyze("m21nets.key", methd="aarden-essen")
    with pytest.raises(m21nets.M21NetsError, match=r"m21nets\.key"):
        chorale.analyze("m21nets.kee")


def test_registering_again_changes_nothing_and_music21_works_as_before(chorale):
    before = discrete.analyzeStream, converter.Converter.subConvertersList()
    m21nets.register()
    assert (discrete.analyzeStream, converter.Converter.subConvertersList()) == before
    assert chorale.analyze("ambitus").semitones == 34
    with pytest.raises(discrete.DiscreteAnalysisException):
        chorale.analyze("no such thing")


@pytest.mark.parametrize(("kind", "load"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graph_files_are_output_formats(chorale, tmp_path, kind, load):
    assert len(load(chorale.write(kind, fp=tmp_path / "a.xml", max_nodes=20))) == 20


def test_windows_give_keys_and_leave_rests_blank():
    tune = converter.parse("tinyNotation: 4/4 c8 e g c' B d c4 r1 a8 c' e' a' g#' b a4")
    analysis = windowed.WindowedAnalysis(
        tune.flatten(), m21nets.KeyAnalyzer(modes=["major", "minor"])
    )
    solutions, colors = analysis.analyze(4)
    assert [(s[0] and s[0].name, s[1]) for s in solutions[::4]] == [
        ("C", "major"),
        (None, None),
        ("A", "minor"),
    ]
    assert colors[4] == "#ffffff" != colors[0] != colors[8]


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_plots_and_their_legends_are_drawn(chorale, analyzer, tmp_path):
    plot = chorale.measures(1, 2).plot("key", processorClass=analyzer, doneAction=None, dpi=30)
    plot.write(tmp_path / "plot.png")
    assert analyzer.name in plot.title
    assert {color for row in plot.data for color in row} - {"#ffffff"}
    assert (tmp_path / "legend-plot.png").stat().st_size > 0


@pytest.mark.parametrize("by_name", [False, True])
def test_features_fill_a_data_set(chorale, by_name):
    data = features.DataSet(classLabel="composer", featureExtractors=EXTRACTORS)
    data.runParallel = False
    data.addData("bach/bwv66.6" if by_name else chorale, classValue="Bach")
    data.process()
    row = data.getFeaturesAsList(includeClassLabel=False, includeId=False)
    assert row[:12] == m21nets.tonal_composite(chorale).tolist()
    assert row[12:24] == row[6:12] + row[:6]
    assert row[24:26] == [6, 1]
    assert min(row[26:]) > 0
    assert data.getAttributeLabels()[1] == "Tonal_Composite_0"


def test_a_stream_of_rests_has_no_key():
    with pytest.raises(m21nets.M21NetsError, match="no notes"):
        m21nets.KeyAnalyzer().getSolution(stream.Stream([note.Rest()]))


def test_windows_refuse_a_part_and_count_no_repeat_in_one_note(chorale):
    with pytest.raises(m21nets.M21NetsError, match="excerpt"):
        m21nets.KeyAnalyzer(part=1).process(chorale)
    assert m21nets.TransitionAnalyzer().process(stream.Stream([note.Note()]))[0] == 0


def test_an_iterator_of_notes_is_a_source(chorale):
    assert len(m21nets.read(chorale.parts[0].flatten().notes)) == 36


@pytest.mark.parametrize(
    ("name", "function"),
    [("harmony", "harmonies"), ("local_keys", "local_keys"), ("cadences", "cadences")],
)
def test_lists_of_chords_keys_and_cadences(name, function):
    m21nets.register()
    score = corpus.parse("bach/bwv66.6")
    expected = getattr(m21nets, function)(score, bars=(1, 4))
    assert score.analyze(f"m21nets.{name}", bars=(1, 4)) == expected != []


def test_a_failure_in_a_data_set_has_no_probability():
    data = features.DataSet(classLabel="kind", featureExtractors=[KeyFeature])
    data.runParallel = False
    data.addData(converter.parse("tinyNotation: 4/4 c4 e g c' f g c2"), classValue="tune")
    data.addData(converter.parse("tinyNotation: 4/4 r1"), classValue="rest")
    data.process()
    tune, rest = data.getFeaturesAsList(includeId=False)
    assert (tune[:2], tune[2] > 0.5, rest) == ([0, 0], True, [0, 0, 0, "rest"])
