from dataclasses import replace

import numpy as np
import pytest

import m21nets
from m21nets import Piece
from m21nets.export.palette import motif_color

HOSTILE = "</script><b>$x</b><!-- & ${body}"
CHOSEN_ROWS = "[...choice.light.keys()].filter((row) => choice.light[row] === CHOSEN)"
LIT_IN_SCORE = "[...new Set([...document.querySelectorAll('#score .chosen')].map((head) => parseInt(head.id.slice(1))))]"  # noqa: E501
# The number of separate stretches of a colour along the first row of the motif lane.
STRETCHES = """(color) => {
    timeline.draw();
    const y = motifLane.top + motifLane.step / 2;
    const { data } = timeline.picture.getContext("2d").getImageData(0, y, timeline.picture.width, 1);
    const has = (x) => data[4 * x + 3] === 255 && channels(color).every((c, at) => data[4 * x + at] === c);
    return Array.from({ length: data.length / 4 }, (_, x) => has(x) && !has(x - 1)).filter(Boolean).length;
}"""  # noqa: E501


@pytest.fixture(scope="module")
def report(opening, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    m21nets.write_report(opening, path)
    return path


def rows_of(occurrences):
    return sorted({int(row) for occurrence in occurrences for row in occurrence.notes})


def test_choosing_the_subject_lights_up_the_eight_entries(shared, visit, tmp_path):
    pytest.importorskip("verovio")
    fugue = m21nets.analyze(shared / "data/bwv847/wtc1f02.krn")
    m21nets.write_report(fugue, tmp_path / "fugue.html")
    page = visit(tmp_path / "fugue.html")
    assert page.inner_text("#key-name") == "C minor"
    page.click("#motifs button")

    chips = page.locator("#occurrences button").all_inner_texts()
    assert [int(chip.split()[1].rstrip(",")) for chip in chips] == [1, 3, 7, 11, 15, 20, 26, 29]
    entries = rows_of(fugue.motifs[0].occurrences)
    assert page.evaluate(CHOSEN_ROWS) == sorted(page.evaluate(LIT_IN_SCORE)) == entries
    page.evaluate("timeline.zoomBy(0)")
    assert page.evaluate(STRETCHES, motif_color(1)) == 8
    (node,) = page.evaluate("map.$('.chosen').map((node) => Number(node.id()))")
    assert fugue.map.nodes[node]["entries"] == 8
    parents = page.evaluate("map.$('node.parent').map((node) => Number(node.id()))")
    assert sorted(parents) == sorted(fugue.map.predecessors(node))


def test_a_motif_is_played_note_by_note_until_it_is_cleared(opening, report, visit):
    page = visit(report)
    page.evaluate("""() => {
        const strike = sound.strike;
        window.struck = [];
        sound.AHEAD = 100;
        sound.strike = (...note) => struck.push(note[0]) && strike.apply(sound, note);
    }""")
    page.click("#motifs button")
    statement = opening.motifs[0].statement
    assert page.evaluate("struck") == opening.piece.notes["pitch"][statement.notes].tolist()
    assert page.inner_text("#play-all") == "Stop"
    page.uncheck("#sound")
    page.click("#occurrences button:last-of-type")
    assert page.evaluate("struck.length") == len(statement.notes)
    page.click("#clear")
    assert page.evaluate(CHOSEN_ROWS) == []
    assert page.is_hidden("#panel")


@pytest.mark.parametrize("viewpoint", ["interval", "pitch+duration", "chord", "grid"])
def test_every_node_lights_the_notes_of_its_places(viewpoint, visit, tmp_path):
    analysis = m21nets.analyze("example:bwv847-opening", viewpoint=viewpoint, max_nodes=30)
    m21nets.write_report(analysis, tmp_path / "report.html", engrave=False)
    page = visit(tmp_path / "report.html")
    lit = page.evaluate(
        f"data.map.nodes.map((_, at) => (choice.choose(patternOf(at), null), {CHOSEN_ROWS}))"
    )
    assert lit == [rows_of(analysis.map.places(node)) for node in analysis.map]


def test_the_pointer_chooses_on_the_map_and_on_the_roll(opening, report, visit):
    page = visit(report)
    node = max(opening.map, key=lambda node: opening.map.nodes[node]["role"] == "repeat")
    page.locator("#map").scroll_into_view_if_needed()
    page.wait_for_timeout(100)  # cytoscape learns of a scroll on the next frame
    page.click("#map", position=page.evaluate(f"map.$id('{node}').renderedPosition()"))
    assert page.evaluate(CHOSEN_ROWS) == rows_of(opening.map.places(node))

    page.keyboard.press("Escape")
    occurrence = opening.motifs[0].occurrences[-1]
    note = opening.piece.notes[occurrence.notes[1]]
    point = page.evaluate(
        "([time, pitch]) => ({ x: timeline.view.x(time), y: roll.top + roll.middleOf(pitch) })",
        [float(note["onset"] + note["duration"] / 2), int(note["pitch"])],
    )
    page.click("#lanes", position=point)
    assert page.evaluate("[choice.thing.name, choice.visited.start]") == ["M1", occurrence.start]


def test_the_page_works_by_keyboard(opening, report, visit):
    page, motif = visit(report), opening.motifs[0]
    press = page.keyboard.press

    def tab_to(selector, key="Tab"):
        for _ in range(40):
            press(key)
            if page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#motifs button")
    press("Enter")
    assert page.evaluate(CHOSEN_ROWS) == rows_of(motif.occurrences)
    tab_to("#timeline")
    press("+")
    assert page.evaluate("timeline.zoom") > 1
    tab_to("#occurrences button")
    before = motif.occurrences.index(motif.statement)
    press("ArrowLeft" if before else "ArrowRight")
    assert page.evaluate("choice.thing.occurrences.indexOf(choice.visited)") == abs(before - 1)
    tab_to("#map", "Shift+Tab")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        press(key)
    heights = page.evaluate("[choice.thing, motifs[0]].map(({ node }) => -data.map.nodes[node].y)")
    assert heights[0] < heights[1]
    press("Escape")
    assert page.evaluate("choice.thing") is None


def test_users_text_stays_text(opening, visit, tmp_path):
    parts = dict.fromkeys(opening.piece.parts, HOSTILE)
    piece = replace(opening.piece, title=HOSTILE, composer=HOSTILE, parts=parts)
    analysis = m21nets.analyze(piece, viewpoint=lambda notes: [HOSTILE] * len(notes))
    m21nets.write_report(analysis, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.click("#motifs button")
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert HOSTILE in page.inner_text("#byline")
    assert HOSTILE in page.inner_text("#occurrences")
    assert not page.locator("b", has_text="$x").count()
    if page.evaluate("'pages' in data.score"):
        assert page.text_content("#score .label").strip().startswith("</script><b>")


def test_a_phone_needs_no_sideways_scrolling(report, visit):
    page = visit(report, phone=True)
    page.click("#motifs button")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_one_note_makes_a_page_without_motifs_or_map(visit, tmp_path):
    m21nets.write_report(Piece.from_notes([0], [1], [60]), tmp_path / "report.html", engrave=False)
    page = visit(tmp_path / "report.html")
    assert page.inner_text("#byline") == "1 note · 1 part"
    assert page.is_hidden("#map")


def test_twenty_thousand_notes_that_all_repeat_stay_under_five_megabytes(visit, tmp_path):
    count = 20_000
    piece = Piece.from_notes(np.arange(count) / 3, np.full(count, 1 / 3), 60 + np.arange(count) % 2)
    analysis = m21nets.analyze(piece)
    m21nets.write_report(analysis, path := tmp_path / "report.html")
    assert path.stat().st_size < 5_000_000
    page = visit(path)
    page.evaluate("choice.choose(patternOf(0), null)")
    assert page.evaluate("choice.thing.occurrences.length") == analysis.map.nodes[0]["count"]
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
