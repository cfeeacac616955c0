"""How results show themselves in Jupyter: plain HTML and pictures, with no scripts.

Colours of text and background are left to the notebook, which may be dark.
"""

import base64
import html
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from m21nets.analysis import ANALYSES, Analysis, Entry
from m21nets.display import rows_of
from m21nets.export import palette
from m21nets.keys.finding import FoundKey
from m21nets.keys.local import KeySpan
from m21nets.motifs.results import Motif, Occurrence
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.graph import TransitionMap
from m21nets.views.text import printable, with_signs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 30
_NOTES_SHOWN = 8
_KEYS_SHOWN = 5
_LARGEST_MAP = 600  # nodes
_SKETCH_WIDTH, _SKETCH_HEIGHT, _SKETCH_NOTES = 160, 30, 300
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset text between two $


class _Html(str):
    """Markup of our own. Every other value is escaped on its way into a table."""


def html_of(result: object) -> str | None:
    """The HTML of a result, or None to let the notebook print it as usual."""
    match result:
        case Analysis():
            return _analysis(result)
        case TransitionMap():
            return _map(result)
        case Piece():
            return _piece(result)
        case FoundKey():
            return _found_key(result)
        case Motif():
            return _motif(result)
        case list() if result and all(isinstance(item, KeySpan) for item in result):
            return _spans(result)
        case list() if result and all(isinstance(item, Motif) for item in result):
            return _motifs(result)
        case list() if result and all(hasattr(item, "to_dict") for item in result):
            return _rows([row for item in result for row in rows_of(item)])
        case _ if hasattr(result, "to_rows"):
            return _rows(rows_of(result))
    return None


def _rows(rows: Sequence[Mapping[str, object]]) -> str:
    """Any result that has no display of its own."""
    header = list(rows[0]) if rows else []
    return _table(header, (list(row.values()) for row in rows[:_MOST_ROWS]), len(rows))


def _folded_table(analysis: Analysis, entry: Entry) -> str:
    rows = list(entry.rows(analysis))
    table = _table(entry.columns, rows[:_MOST_ROWS], len(rows))
    return f"<details><summary>{entry.name}</summary>{table}</details>" if rows else ""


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
    heading = _heading(piece.name, _key(analysis.key), *_facts(piece))
    tables = "".join(_folded_table(analysis, entry) for entry in ANALYSES)
    return heading + _picture(figure, "Motifs and keys") + tables


def _map(graph: TransitionMap) -> str:
    from m21nets.views.plots.graph import figure_of

    heading = _heading("Transition map", f"{len(graph):,} nodes", f"{graph.size():,} edges")
    if not 0 < len(graph) <= _LARGEST_MAP:
        return heading
    return heading + _picture(figure_of(graph), "Transition map")


def _piece(piece: Piece) -> str:
    notes, names = piece.notes[:_NOTES_SHOWN], piece.note_names(slice(_NOTES_SHOWN))
    rows = (
        (piece.parts[part], bar, beat, with_signs(name), onset, duration)
        for (part, bar, beat, onset, duration), name in zip(
            notes[["part", "bar", "beat", "onset", "duration"]].tolist(), names, strict=True
        )
    )
    header = ("Part", "Bar", "Beat", "Note", "Onset", "Duration")
    return _heading(piece.name, *_facts(piece)) + _table(header, rows, len(piece))


def _found_key(key: FoundKey) -> str:
    keys = [key, *key.alternatives[: _KEYS_SHOWN - 1]]
    return _table(("Key", "Probability"), ((_key(k), f"{k.probability:.3f}") for k in keys))


def _spans(spans: Sequence[KeySpan]) -> str:
    rows = (
        (_key(span.key), span.bar, span.beat, span.end_bar, f"{span.probability:.2f}")
        for span in spans[:_MOST_ROWS]
    )
    return _table(("Key", "From bar", "Beat", "To bar", "Probability"), rows, len(spans))


def _motifs(motifs: Sequence[Motif]) -> str:
    rows = (
        (
            rank,
            _sketch(motif.statement, palette.motif_color(rank)),
            with_signs(motif.label),
            len(motif.statement.notes),
            len(motif.occurrences),
            f"{motif.score:.2f}",
        )
        for rank, motif in enumerate(motifs[:_MOST_ROWS], 1)
    )
    return _table(("Rank", "Shape", "Label", "Notes", "Times", "Score"), rows, len(motifs))


def _motif(motif: Motif) -> str:
    rows = (
        (
            o.piece.name,
            "several" if o.part is None else o.piece.parts[o.part],
            o.bar,
            o.beat,
            o.kind,
            _sketch(o, palette.NEUTRAL),
        )
        for o in motif.occurrences[:_MOST_ROWS]
    )
    header = ("Piece", "Part", "Bar", "Beat", "Kind", "Shape")
    return _heading(with_signs(motif)) + _table(header, rows, len(motif.occurrences))


def _facts(piece: Piece) -> list[str]:
    sizes = {"note": len(piece), "bar": len(piece.bars), "part": len(piece.parts)}
    return [piece.composer, *(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in sizes.items())]


def _key(key: Key) -> _Html:
    return _Html(f'<span style="color:{palette.key_color(key)}">■</span> {with_signs(key)}')


def _sketch(occurrence: Occurrence, color: str) -> _Html:
    """A little piano roll."""
    notes = occurrence.piece.notes[occurrence.notes[:_SKETCH_NOTES]]
    onset, depth = notes["onset"] - occurrence.start, notes["pitch"].max() - notes["pitch"]
    stretch = _SKETCH_WIDTH / ((onset + notes["duration"]).max() or 1)
    y = 2 + depth * min((_SKETCH_HEIGHT - 4) / max(depth.max(), 1), 3)
    bars = np.column_stack([onset * stretch, y, 0.9 * notes["duration"] * stretch])
    path = "".join("M{:.1f} {:.1f}h{:.1f}".format(*bar) for bar in bars)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SKETCH_WIDTH}" '
        f'height="{_SKETCH_HEIGHT}"><path d="{path}" stroke="{color}" stroke-width="3"/></svg>'
    )
    return _image("svg+xml", svg.encode(), "")


def _picture(figure: "Figure", description: str) -> _Html:
    figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return _image("png", png.getvalue(), description)


def _image(kind: str, contents: bytes, description: str) -> _Html:
    source = f"data:image/{kind};base64,{base64.b64encode(contents).decode()}"
    return _Html(f'<img src="{source}" alt="{description}" style="max-width:100%">')


def _heading(name: str, *facts: str) -> str:
    listed = "".join(f" · {_text(fact)}" for fact in facts if fact)
    return f'<p class="{_NO_FORMULAS}"><b>{_text(name)}</b>{listed}</p>'


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], total: int = 0) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "".join(f'<{tag} style="text-align:left">{_text(cell)}</{tag}>' for cell in cells)

    body = [f"<tr>{line('td', row)}</tr>" for row in rows]
    more = f"<p>and {total - len(body):,} more</p>" if total > len(body) else ""
    head = f"<thead><tr>{line('th', header)}</tr></thead>"
    return f'<table class="{_NO_FORMULAS}">{head}<tbody>{"".join(body)}</tbody></table>{more}'


def _text(value: object) -> str:
    if isinstance(value, _Html):
        return value
    return html.escape(f"{round(value, 3):g}" if isinstance(value, float) else printable(value))
