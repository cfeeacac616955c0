"""How results show themselves in Jupyter: plain HTML and pictures, with no scripts."""

import io
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from m21nets.analysis import ANALYSES, Analysis, Entry
from m21nets.display import rows_of
from m21nets.export import palette
from m21nets.form.results import Form
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.finding import FoundKey
from m21nets.keys.local import KeySpan
from m21nets.motifs.results import Motif, Occurrence
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.graph import Map, TransitionMap
from m21nets.transitions.structure.passages import group_name
from m21nets.views.html_parts import MOST_ROWS, Markup, escaped, heading, image, table
from m21nets.views.maps.drawing import has_cards
from m21nets.views.maps.svg import map_svg, staff_svg
from m21nets.views.text import numeral_with_signs, symbol_with_signs, with_signs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOTES_SHOWN = 8
_KEYS_SHOWN = 5
_LARGEST_MAP = 600  # nodes
_CHORDS_IN_A_ROW = 4  # where there are no bars
_SKETCH_WIDTH, _SKETCH_HEIGHT, _SKETCH_NOTES = 160, 30, 300
_OF_BARS = ("bar", "beat", "last_bar", "end_bar")
_OF_SECONDS = ("seconds", "end_seconds")
_CADENCES = {
    "PAC": "perfect authentic",
    "IAC": "imperfect authentic",
    "HC": "half",
    "DC": "deceptive",
}


def html_of(result: object) -> str | None:
    """The HTML of a result, or None to let the notebook print it as usual."""
    match result:
        case Analysis():
            return _analysis(result)
        case Map():
            return _map(result)
        case Piece():
            return _piece(result)
        case FoundKey():
            return _found_key(result)
        case Motif():
            return _motif(result)
        case Form():
            return _form(result)
        case list() if result:
            return _listed(result)
        case _ if hasattr(result, "to_rows"):
            return _rows(rows_of(result))
    return None


def _listed(results: list[Any]) -> str | None:
    displays: dict[type, Callable[[Any], str]] = {
        KeySpan: _spans,
        Motif: _motifs,
        Harmony: _harmonies,
        Cadence: _cadences,
    }
    for kind, display in displays.items():
        if all(isinstance(item, kind) for item in results):
            return display(results)
    if all(hasattr(item, "to_dict") for item in results):
        return _rows([row for item in results for row in rows_of(item)])
    return None


def _rows(rows: Sequence[Mapping[str, object]]) -> str:
    """Any result that has no display of its own. It shows bars or seconds, not both."""
    shown = rows[:MOST_ROWS]
    metred = {row.get("metred") for row in shown}
    hidden = _OF_SECONDS if metred == {True} else _OF_BARS if False in metred else ()
    header = [name for name in (rows[0] if rows else ()) if name not in (*hidden, "metred")]
    return table(header, ([row.get(name) for name in header] for row in shown), len(rows))


def _folded_table(analysis: Analysis, entry: Entry) -> str:
    if not (result := getattr(analysis, entry.name)):
        return ""
    return f"<details><summary>{entry.name}</summary>{html_of(result)}</details>"


def _analysis(analysis: Analysis) -> str:
    from matplotlib.figure import Figure

    from m21nets.views.plots.keys import draw_local_keys
    from m21nets.views.plots.motifs import draw_motifs

    piece, spans, motifs = analysis.piece, analysis.local_keys, analysis.motifs
    heights = [4, 0.3 + 0.25 * len({span.key for span in spans})]
    figure = Figure((10, sum(heights) + 1), layout="constrained")
    above, below = figure.subplots(2, height_ratios=heights)
    draw_motifs(piece, motifs[: palette.MOTIFS_COLORED], above)
    draw_local_keys(piece, spans, below)
    return (
        heading(piece.name, _key(analysis.key), *_facts(piece))
        + _svg(map_svg(analysis.structure), "Structure map")
        + _picture(figure, "Motifs and keys")
        + "".join(_folded_table(analysis, entry) for entry in ANALYSES)
    )


def _map(graph: Map) -> str:
    name = "Transition map" if isinstance(graph, TransitionMap) else "Structure map"
    title = heading(name, f"{len(graph):,} nodes", f"{graph.size():,} edges")
    if not 0 < len(graph) <= _LARGEST_MAP:
        return title
    if has_cards(graph):
        return title + _svg(map_svg(graph), name)
    from m21nets.views.plots.graph import figure_of

    return title + _picture(figure_of(graph), name)


def _piece(piece: Piece) -> str:
    notes, names = piece.notes[:_NOTES_SHOWN], piece.note_names(slice(_NOTES_SHOWN))
    rows = (
        (piece.parts[part], *_place(piece.position(onset)), with_signs(name), onset, duration)
        for (part, onset, duration), name in zip(
            notes[["part", "onset", "duration"]].tolist(), names, strict=True
        )
    )
    header = ("Part", *_place_header(piece.metred), "Note", "Onset", "Duration")
    return heading(piece.name, *_facts(piece)) + table(header, rows, len(piece))


def _found_key(key: FoundKey) -> str:
    keys = [key, *key.alternatives[: _KEYS_SHOWN - 1]]
    return table(("Key", "Probability"), ((_key(k), f"{k.probability:.3f}") for k in keys))


def _spans(spans: Sequence[KeySpan]) -> str:
    metred = spans[0].metred
    rows = (
        (
            _key(span.key),
            *_place(span),
            span.end_bar if metred else round(span.end_seconds, 1),
            f"{span.probability:.2f}",
        )
        for span in spans[:MOST_ROWS]
    )
    limits = ("From bar", "Beat", "To bar") if metred else ("From second", "To second")
    return table(("Key", *limits, "Probability"), rows, len(spans))


def _harmonies(harmonies: Sequence[Harmony]) -> str:
    """A row to a bar, and a new one wherever the key changes."""
    metred = harmonies[0].metred
    numbered = groupby(
        enumerate(harmonies),
        key=lambda pair: (pair[1].bar if metred else pair[0] // _CHORDS_IN_A_ROW, pair[1].key),
    )
    rows, key = [], None
    for _, group in numbered:
        chords = [chord for _, chord in group]
        numerals = "\N{EM SPACE}".join(numeral_with_signs(chord.numeral) for chord in chords)
        symbols = "\N{EM SPACE}".join(symbol_with_signs(chord.symbol) for chord in chords)
        new_key, key = "" if chords[0].key == key else _key(chords[0].key), chords[0].key
        rows.append((_place(chords[0])[0], new_key, numerals, symbols))
    header = (_place_header(metred)[0], "Key", "Numerals", "Chords")
    return table(header, rows[:MOST_ROWS], len(rows))


def _cadences(cadences: Sequence[Cadence]) -> str:
    rows = (
        (*_place(c), _CADENCES.get(c.kind, c.kind), _key(c.key), f"{c.probability:.2f}")
        for c in cadences[:MOST_ROWS]
    )
    header = (*_place_header(cadences[0].metred), "Cadence", "Key", "Probability")
    return table(header, rows, len(cadences))


def _form(form: Form) -> str:
    """The outer segments, each with a bar to show where it lies, and the letters of its parts."""
    start, end = form.segments[0].start, form.segments[-1].end
    colors = dict(zip(dict.fromkeys(map(group_name, form.segments)), cycle(palette.SEGMENTS)))
    rows = []
    for each in form.segments[:MOST_ROWS]:
        left, right = (_SKETCH_WIDTH * (t - start) / (end - start) for t in (each.start, each.end))
        bar = _small_svg(f"M{left:.1f} 6H{right:.1f}", colors[group_name(each)], 12, 12)
        inner = " ".join(part.role or part.label for part in each.segments)
        rows.append((each.label, each.role, each.place, bar, _key(each.key), inner))
    header = ("Segment", "Role", "Place", "", "Key", "Made of")
    title = heading(form.piece.name, form.name or "", form.letters)
    return title + table(header, rows, len(form.segments))


def _motifs(motifs: Sequence[Motif]) -> str:
    rows = (
        (
            rank,
            _sketch(motif.statement, palette.motif_color(rank)),
            with_signs(motif.label) + (f" ({motif.role})" if motif.role else ""),
            len(motif.statement.notes),
            len(motif.occurrences),
            f"{motif.score:.2f}",
        )
        for rank, motif in enumerate(motifs[:MOST_ROWS], 1)
    )
    return table(("Rank", "Shape", "Label", "Notes", "Times", "Score"), rows, len(motifs))


def _motif(motif: Motif) -> str:
    metred = all(each.piece.metred for each in motif.occurrences)
    rows = (
        (
            each.piece.name,
            "several" if each.part is None else each.piece.parts[each.part],
            *_place(each.piece.position(each.start)._replace(metred=metred)),
            each.kind,
            _sketch(each, palette.NEUTRAL),
        )
        for each in motif.occurrences[:MOST_ROWS]
    )
    header = ("Piece", "Part", *_place_header(metred), "Kind", "Shape")
    return heading(with_signs(motif)) + table(header, rows, len(motif.occurrences))


def _place(record: Any) -> tuple[float, ...]:
    return (record.bar, record.beat) if record.metred else (round(record.seconds, 1),)


def _place_header(metred: bool) -> tuple[str, ...]:
    return ("Bar", "Beat") if metred else ("Second",)


def _facts(piece: Piece) -> list[str]:
    notes, parts = (
        f"{count:,} {noun}{'s' * (count != 1)}"
        for noun, count in (("note", len(piece)), ("part", len(piece.parts)))
    )
    return [piece.composer, notes, piece.length_text, parts]


def _key(key: Key) -> Markup:
    square = f'<span style="color:{palette.key_color(key)}">■</span>'
    return Markup(f"{square} {escaped(with_signs(key))}")


def _sketch(occurrence: Occurrence, color: str) -> Markup:
    """A single line on a staff, or a passage as a little piano roll."""
    notes = occurrence.piece.notes[occurrence.notes[:_SKETCH_NOTES]]
    if (np.diff(notes["onset"]) > 0).all():
        return _svg(staff_svg(occurrence.piece, occurrence.notes))
    onset, depth = notes["onset"] - occurrence.start, notes["pitch"].max() - notes["pitch"]
    stretch = _SKETCH_WIDTH / ((onset + notes["duration"]).max() or 1)
    y = 2 + depth * min((_SKETCH_HEIGHT - 4) / max(depth.max(), 1), 3)
    bars = np.column_stack([onset * stretch, y, 0.9 * notes["duration"] * stretch])
    path = "".join("M{:.1f} {:.1f}h{:.1f}".format(*bar) for bar in bars)
    return _small_svg(path, color, 3, _SKETCH_HEIGHT)


def _small_svg(path: str, color: str, thickness: float, height: float) -> Markup:
    return _svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SKETCH_WIDTH}" height="{height}">'
        f'<path d="{path}" stroke="{color}" stroke-width="{thickness}"/></svg>'
    )


def _svg(svg: str, description: str = "") -> Markup:
    return image("svg+xml", svg.encode(), description)


def _picture(figure: "Figure", description: str) -> Markup:
    figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return image("png", png.getvalue(), description)
