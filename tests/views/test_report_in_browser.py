import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import m21nets
from m21nets import Piece
from m21nets.export.palette import motif_color
from m21nets.score.signs import Notation, Tempo
from m21nets.views.report import contents, maps
from m21nets.views.text import numeral_with_signs

HOSTILE = "</script><b>$x</b><!-- & ${body}"
CHOSEN_ROWS = "[...choice.light.keys()].filter((row) => choice.light[row] === CHOSEN)"
ROWS_OF_HEADS = "(heads) => [...new Set(heads.map((head) => parseInt(head.id.slice(1))))]"
# Notes are scheduled all at once, and kept in `struck` as [pitch, when, seconds].
LISTEN = """() => {
    const [strike, stop] = [sound.strike, sound.stop];
    sound.AHEAD = Infinity;
    sound.strike = (...note) => struck.push(note) && strike.apply(sound, note);
    sound.stop = () => (window.struck = []) && stop.apply(sound);
    sound.stop();
}"""
# Whether a click in the middle of an element would reach the box that holds it.
IN_SIGHT = """(element, box) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return Boolean(document.elementFromPoint(x + width / 2, y + height / 2)?.closest(box));
}"""


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    def write_report(analysis, engrave=None):
        path = tmp_path_factory.mktemp("report") / "report.html"
        m21nets.write_report(analysis, path, engrave=engrave)
        return path

    return write_report


@pytest.fixture(scope="module")
def report(opening, write):
    return write(opening)


@pytest.fixture(scope="module")
def quartet():
    return m21nets.analyze("corpus:mozart/k80/movement3")


@pytest.fixture(scope="module")
def engraved(quartet, write):
    pytest.importorskip("verovio")
    return write(quartet, engrave=True)


def rows_of(occurrences):
    return sorted({int(row) for occurrence in occurrences for row in occurrence.notes})


def rows_during(piece, stretch):
    onset, end = piece.notes["onset"], piece.notes["onset"] + piece.notes["duration"]
    sounding = (end > stretch.start + 1e-3) | (onset > stretch.start - 1e-3)
    return np.flatnonzero(sounding & (onset < stretch.end - 1e-3)).tolist()


def lit_in_score(page):
    return sorted(page.eval_on_selector_all("#score .chosen", ROWS_OF_HEADS))


def pitches_struck(page):
    return [pitch for pitch, _, _ in page.evaluate("struck")]


def tab_to(page, selector, key="Tab"):
    for _ in range(80):
        page.keyboard.press(key)
        if page.evaluate("(s) => document.activeElement.matches(s)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


def click_lane(page, lane, time, y=10):
    page.evaluate("(time) => timeline.scrollTo(time, 0.5)", float(time))
    point = page.evaluate(
        f"(t) => ({{ x: timeline.view.x(t), y: $('lanes').firstChild.tops.get({lane}) + {y} }})",
        float(time),
    )
    page.click("#lanes", position=point)


def test_choosing_the_subject_lights_up_the_eight_entries(shared, visit, write):
    pytest.importorskip("verovio")
    fugue = m21nets.analyze(shared / "data/bwv847/wtc1f02.krn")
    page = visit(write(fugue))
    assert page.inner_text("#key-name") == "C minor"
    assert page.inner_text("#form-title") == "Form: fugue"
    page.click("#motifs button")

    chips = page.locator("#occurrences button").all_inner_texts()
    assert [int(chip.split()[1].rstrip(",")) for chip in chips] == [1, 3, 7, 11, 15, 20, 26, 29]
    assert page.evaluate(CHOSEN_ROWS) == lit_in_score(page) == rows_of(fugue.motifs[0].occurrences)
    page.get_by_label("Show the whole timeline").click()
    for lane in ("#lanes .motifs", "#form-lanes .chosen"):
        assert page.get_attribute(f"{lane} [fill='{motif_color(1)}']", "d").count("M") == 8
    node = int(page.get_attribute("#structure [aria-pressed=true]", "data-node"))
    assert fugue.structure.nodes[node]["role"] == "subject"


def test_the_form_and_the_structure_map_come_first(quartet, engraved, visit):
    page = visit(engraved)
    headings = page.locator("h2").all_inner_texts()
    assert [headings[0].split(":")[0], headings[1]] == ["Form", "Structure map"]
    chips = page.locator("#segments .remark").all_inner_texts()
    assert chips == [segment.place for segment in quartet.form.segments]
    assert page.locator("#structure .node").count() == len(quartet.structure)


def test_numerals_and_cadences_stand_under_the_score_and_on_the_timeline(quartet, engraved, visit):
    page = visit(engraved)
    numerals = [numeral_with_signs(chord.numeral) for chord in quartet.harmonies]
    kinds = [cadence.kind for cadence in quartet.cadences]
    assert kinds
    for prefix, expected in (("h", numerals), ("c", kinds)):
        ids = [f"{prefix}{at}" for at in range(len(expected))]
        texts = page.evaluate("(ids) => ids.map((id) => $(id).textContent.trim())", ids)
        assert texts == expected
    lowest_staff = page.locator("#score .measure").first.locator(".staff").last.bounding_box()
    assert page.locator("#h0").bounding_box()["y"] > lowest_staff["y"] + lowest_staff["height"] / 2

    end = page.evaluate("timeline.view.end")
    in_view = sum(chord.end <= end for chord in quartet.harmonies)
    texts = page.locator("#lanes .chords text[text-anchor=middle]")
    assert in_view > 10
    assert not Counter(numerals[:in_view]) - Counter(texts.all_text_contents())
    page.get_by_label("Show the whole timeline").click()
    assert page.locator("#lanes .cadences path").count() == len(kinds)


def test_a_segment_or_chord_is_lit_and_played_from_any_view(quartet, engraved, visit):
    page, piece = visit(engraved), quartet.piece
    page.evaluate(LISTEN)
    segment, (chord, other, following) = quartet.form.segments[-1], quartet.harmonies[3:6]
    inner = segment.segments[0]
    for choose, stretch in [
        (page.locator("#segments button").last.click, segment),
        (page.locator("#links .chip:not(#back)").first.click, inner),
        (lambda: click_lane(page, "chordLane", (chord.start + chord.end) / 2), chord),
        (lambda: click_lane(page, "formLanes[0]", segment.start + 1), segment),
        (page.locator("#h4").click, other),
        (page.locator("#later").click, following),
    ]:
        choose()
        rows = rows_during(piece, stretch)
        assert page.evaluate(CHOSEN_ROWS) == lit_in_score(page) == rows
        assert pitches_struck(page) == piece.notes["pitch"][rows].tolist()
    assert page.inner_text("#chosen b") == numeral_with_signs(following.numeral)


@pytest.mark.parametrize("way", ["mouse", "keyboard", "finger"])
def test_an_occurrence_comes_into_sight_and_is_marked_apart(way, quartet, engraved, visit):
    page = visit(engraved, phone=way == "finger")
    *others, last = quartet.motifs[0].occurrences
    if way == "keyboard":
        page.locator("#motifs button").first.press("Enter")
        tab_to(page, "#occurrences button")
        page.keyboard.press("End")
    else:
        press = page.tap if way == "finger" else page.click
        press("#motifs button")
        press("#occurrences button:last-child")

    def is_framed(row):
        head = page.locator(f"#n{row} .notehead").bounding_box()
        return any(
            0 < head["x"] - box["x"] < box["width"] and 0 < head["y"] - box["y"] < box["height"]
            for box in (frame.bounding_box() for frame in page.locator(".visited").all())
        )

    assert page.eval_on_selector(f"#n{last.notes[0]} .notehead", IN_SIGHT, "#score")
    assert all(map(is_framed, last.notes))
    assert not is_framed(others[0].notes[0])


def test_without_a_score_an_occurrence_is_shown_on_the_piano_roll(opening, visit, write):
    page = visit(write(opening, engrave=False), phone=True)
    page.tap("#motifs button")
    page.tap("#later")
    assert page.eval_on_selector("#lanes .roll", IN_SIGHT, "#timeline")


def test_there_is_a_way_back_from_a_parent(opening, report, visit):
    page = visit(report)
    page.click("#motifs button")
    page.click("#occurrences button:last-child")
    before = page.inner_text("#chosen")
    for _ in range(2):
        page.locator("#links button").last.click()
        assert page.inner_text("#chosen") != before
    for _ in range(2):
        page.keyboard.press("Enter")
    assert page.inner_text("#chosen") == before
    assert page.evaluate("choice.visited.start") == opening.motifs[0].occurrences[-1].start
    assert not page.locator("#back").count()


def test_a_motif_has_one_count_in_every_view(opening, report, visit):
    kinds = [occurrence.kind for occurrence in opening.motifs[0].occurrences]
    exact = sum(kind in ("exact", "transposed") for kind in kinds)
    assert 0 < exact < len(kinds)
    count = f"{len(kinds)} occurrences: {exact} exact, {len(kinds) - exact} varied"
    page = visit(report)
    page.click("#motifs button")
    page.click("#occurrence-list summary")
    for name in ("structure", "transition"):
        page.focus(f"#{name} [aria-pressed=true]")
        assert count in page.inner_text(f"#{name}-section .readout")
    for view in ("#motifs button", "#chosen", "#occurrence-list td"):
        assert count in page.inner_text(view)


def test_a_motif_is_played_note_by_note_until_it_is_cleared(opening, report, visit):
    page = visit(report)
    page.evaluate(LISTEN)
    page.click("#motifs button")
    statement = opening.motifs[0].statement
    assert pitches_struck(page) == opening.piece.notes["pitch"][statement.notes].tolist()
    assert page.inner_text("#play") == "Stop"
    page.uncheck("#sound")
    page.click("#occurrences button:last-child")
    assert pitches_struck(page) == []
    page.click("#clear")
    assert page.evaluate(CHOSEN_ROWS) == []
    assert page.is_hidden("#chosen")


def test_playback_follows_the_files_tempos_and_a_phone_can_change_them(visit, write):
    piece = Piece.from_notes(range(6), [1] * 6, range(60, 66), bars=[0, 4])
    piece = replace(piece, notation=Notation(tempos=(Tempo(30), Tempo(60, "", 4))))
    page = visit(write(piece, engrave=False), phone=True)
    page.evaluate(LISTEN)
    assert page.input_value("#tempo") == "30"
    for tempo, speed in (("30", 1), ("60", 2)):
        page.fill("#tempo", tempo)
        page.tap("#play")
        _, starts, lengths = np.transpose(page.evaluate("struck"))
        assert (starts - starts[0]) * speed == pytest.approx([0, 2, 4, 6, 8, 9])
        assert lengths * speed == pytest.approx([2, 2, 2, 2, 1, 1])
        page.tap("#play")


def test_a_pickup_is_no_bar(visit, write):
    tune = Piece.from_notes(range(-1, 8), [1] * 9, range(60, 69), bars=[0, 4])
    assert " 2 bars " in visit(write(tune, engrave=False)).inner_text("#byline")


def test_an_unknown_metre_gives_seconds_and_no_bars(opening, visit, write, printed):
    columns = (opening.piece.notes[name] for name in ("onset", "duration", "pitch"))
    page = visit(write(piece := Piece.from_notes(*columns)))
    page.click("#motifs button")
    start = piece.seconds(m21nets.find_motifs(piece)[0].occurrences[0].start)
    assert page.inner_text("#occurrences button").startswith(f"{start:.1f} s")
    assert piece.length_text in page.inner_text("#byline")
    assert not re.findall(r"(?i)\bbars?\b.{0,9}", printed(page) + page.text_content("#dock"))


def test_everything_fits_on_a4_whatever_is_zoomed(quartet, engraved, visit, printed):
    page = visit(engraved)
    for name in ("timeline", "structure map", "transition map"):
        page.get_by_label(f"Zoom in on the {name}").click(click_count=3)
    text = printed(page)
    ruler = re.search(r"Through the piece\s+Bar +([\d ]+)", text)[1].split()
    assert ruler[0] == "1"
    assert int(ruler[-1]) >= quartet.piece.bars["number"][-1] - 2
    listed = text[text.index("Occurrences") : text.index("Segments")]
    assert len(re.findall(r"bar\s+\d+", listed)) >= sum(
        len(motif.occurrences) for motif in quartet.motifs[:7]
    )
    assert page.evaluate("$('lanes').firstChild.view.end") < quartet.piece.end

    page.set_viewport_size({"width": (width := 703), "height": 1031})  # A4 within its margins
    page.emulate_media(media="print")
    for view in page.locator(".lanes > svg, .frame > svg, #score > div > svg").all():
        box = view.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width
        assert box["height"] <= 1031


def test_each_view_is_saved_as_svg(quartet, engraved, visit):
    page = visit(engraved)
    page.get_by_label("Zoom in on the timeline").click()
    saved = {}
    for button in page.get_by_text("Save SVG").all():
        with page.expect_download() as download:
            button.click()
        name = download.value.suggested_filename.rpartition(" - ")[2].removesuffix(".svg")
        saved[name] = ElementTree.parse(download.value.path()).getroot()
    views = "form", "structure map", "tonal composite", "motifs", "timeline", "score"
    assert list(saved) == [*views, "transition map"]
    assert {root.tag for root in saved.values()} == {"{http://www.w3.org/2000/svg}svg"}

    def count(name, kind):
        return sum(kind in each.get("class", "").split() for each in saved[name].iter())

    assert count("structure map", "node") == len(quartet.structure)
    assert count("transition map", "node") == len(quartet.map)
    assert count("score", "note") >= len(quartet.piece)
    roll = saved["timeline"].find("*[@class='roll']")
    assert sum(each.get("d", "").count("M") for each in roll) >= len(quartet.piece)


@pytest.mark.parametrize("viewpoint", ["interval", "pitch+duration", "chord", "grid"])
def test_every_node_lights_the_notes_of_its_places(viewpoint, visit, write):
    analysis = m21nets.analyze("example:bwv847-opening", viewpoint=viewpoint, max_nodes=30)
    page = visit(write(analysis, engrave=False))
    page.uncheck("#sound")
    click = (
        f"(node) => (node.dispatchEvent(new Event('click')), [+node.dataset.node, {CHOSEN_ROWS}])"
    )

    def lit(name):
        return dict(page.eval_on_selector_all(f"#{name} .node", f"(all) => all.map({click})"))

    structure, graph = analysis.structure, analysis.map
    assert lit("structure") == {node: rows_of(structure.occurrences(node)) for node in structure}
    places = {node: graph.places(node) for node in graph}
    for node, about in graph.nodes(data=True):
        if about["role"] == "motif":  # whose varied occurrences are lit too
            places[node] = analysis.motifs[about["motif"] - 1].occurrences
    assert lit("transition") == {node: rows_of(found) for node, found in places.items()}


def test_a_map_too_large_to_read_is_shown_smaller(quartet, visit, write, monkeypatch):
    monkeypatch.setattr(maps, "MOST_CARDS", 20)
    page = visit(write(quartet, engrave=False))
    shown = page.locator("#transition .node").count()
    assert 0 < shown <= 20 < len(quartet.map)
    words = f"this one has {shown} nodes, where map.graphml has {len(quartet.map)}"
    assert words in page.inner_text("#transition-section")


def test_the_pointer_chooses_on_the_map_and_on_the_roll(opening, report, visit):
    page = visit(report)
    page.click("#structure [data-node='0']")
    assert page.evaluate(CHOSEN_ROWS) == rows_of(opening.structure.occurrences(0))

    page.keyboard.press("Escape")
    occurrence = opening.motifs[0].occurrences[-1]
    note = opening.piece.notes[occurrence.notes[1]]
    middle = note["onset"] + note["duration"] / 2
    click_lane(page, "roll", middle, f"roll.middleOf({note['pitch']})")
    assert page.evaluate("[choice.thing.rank, choice.visited.start]") == [1, occurrence.start]


def test_the_page_works_by_keyboard(opening, report, visit):
    page = visit(report)
    press = page.keyboard.press
    tab_to(page, "#structure .node")
    subject = page.evaluate("Number(document.activeElement.dataset.node)")
    press("ArrowUp")
    press("Enter")
    node = int(page.get_attribute("#structure [aria-pressed=true]", "data-node"))
    assert node != subject
    assert page.evaluate(CHOSEN_ROWS) == rows_of(opening.structure.occurrences(node))
    tab_to(page, "#harmony button")
    press("Enter")
    tab_to(page, "#timeline")
    press("0")
    assert page.inner_text("#in-view") == "Showing the whole piece."
    press("+")
    assert "scroll for the rest" in page.inner_text("#in-view")
    tab_to(page, "#occurrences button")
    press("ArrowRight")
    assert page.evaluate(CHOSEN_ROWS) == rows_during(opening.piece, opening.harmonies[1])
    press("Escape")
    assert page.evaluate(CHOSEN_ROWS) == []


def test_users_text_stays_text(opening, visit, write):
    parts = dict.fromkeys(opening.piece.parts, HOSTILE)
    piece = replace(opening.piece, title=HOSTILE, composer=HOSTILE, parts=parts)
    page = visit(write(m21nets.analyze(piece, viewpoint=lambda notes: [HOSTILE] * len(notes))))
    page.click("#motifs button")
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert HOSTILE in page.inner_text("#byline")
    assert HOSTILE in page.inner_text("#occurrences")
    assert "</script>" in page.text_content("#structure")
    assert not page.locator("b", has_text="$x").count()
    if page.is_visible("#score"):
        assert page.text_content("#score .label").strip().startswith("</script><b>")


def test_a_phone_needs_no_sideways_scrolling(report, visit):
    page = visit(report, phone=True)
    page.tap("#motifs button")
    for summary in page.locator("summary").all():
        summary.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for control in ("#play", "#tempo", "#sound", "#clear"):
        assert page.eval_on_selector(control, IN_SIGHT, control)


def test_one_note_makes_a_page_without_motifs_or_transitions(visit, write):
    page = visit(write(Piece.from_notes([0], [2], [60]), engrave=False))
    assert page.inner_text("#byline").endswith("1 note · 1 second · 1 part")
    assert page.is_hidden("#transition")


def test_a_long_score_is_compressed_and_shows_the_same(opening, report, visit, write, monkeypatch):
    pytest.importorskip("verovio")
    monkeypatch.setattr(contents, "_LARGEST_UNPACKED_SCORE", 0)
    packed = write(opening)
    assert packed.stat().st_size < report.stat().st_size
    assert visit(packed).inner_html("#score:visible") == visit(report).inner_html("#score")


def test_twenty_thousand_notes_that_all_repeat_stay_under_five_megabytes(visit, write):
    count = 20_000
    piece = Piece.from_notes(np.arange(count) / 3, np.full(count, 1 / 3), 60 + np.arange(count) % 2)
    path = write(analysis := m21nets.analyze(piece))
    assert path.stat().st_size < 5_000_000
    page = visit(path)
    page.locator("#transition [data-node='0']").press("Enter")
    assert f"{analysis.map.nodes[0]['count']:,} occurrences" in page.inner_text("#chosen")
    page.locator("#occurrences button").last.click()
    assert page.evaluate("choice.thing.occurrences.indexOf(choice.visited)") == 200
    assert page.locator("#dock *").count() < 1000
