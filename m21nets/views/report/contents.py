"""The report on one piece, and the plain data from which it draws itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from m21nets.analysis import Analysis
from m21nets.composites.expectation import surprise
from m21nets.export import palette
from m21nets.export.styles import FONT_SIZE, edge_color, edge_opacity, node_styles
from m21nets.motifs.results import Motif
from m21nets.score.key import SCALES, Key
from m21nets.score.metre import beat_lengths
from m21nets.score.piece import Piece
from m21nets.score.pitch import pitch_name
from m21nets.views.page import page
from m21nets.views.report.occurrences import NoteLists
from m21nets.views.text import pitch_class_names, short_key, with_signs
from m21nets.views.timeline import FULL_SHARE, composite_columns, in_fifths, start_of

_SECTIONS_SHOWN = 8
_ALTERNATIVES_SHOWN = 3
_SCRIPTS = [
    "vendor/cytoscape-3.35.1.min.js",
    *(
        f"report/{name}.js"
        for name in ("piece", "choice", "sound", "summary", "lanes", "timeline", "score", "map")
    ),
    "report/panel.js",
]


def report(analysis: Analysis, *, engrave: bool | None = None) -> str:
    """The whole page. With `engrave` None, the score is engraved if that can be done quickly."""
    piece, lists = analysis.piece, NoteLists()
    motifs = analysis.motifs[: palette.MOTIFS_COLORED]
    data = {
        "composer": piece.composer,
        "spelled": piece.spelled,
        "parts": dict(piece.parts),
        "start": start_of(piece),
        "end": piece.end,
        "notes": _notes(piece),
        "bars": _bars(piece),
        "key": _key(analysis),
        "spans": [
            {**_named(span.key), "start": span.start, "end": span.end, "share": span.probability}
            for span in analysis.local_keys
        ],
        "composites": _composites(analysis),
        "motifs": _motifs(motifs, lists),
        "sections": _motifs(analysis.sections[:_SECTIONS_SHOWN], lists),
        "map": _map(analysis, lists),
        "rows": lists.rows,
        "score": {} if engrave is False else _score(analysis, motifs, wanted=bool(engrave)),
    }
    return page("report", piece.name, data, _SCRIPTS)


def _notes(piece: Piece) -> dict[str, Any]:
    notes = piece.notes
    spellings, named = np.unique(notes["pitch"] + 128 * notes["tpc"], return_inverse=True)
    return {
        "onset": notes["onset"].round(4).tolist(),
        "duration": notes["duration"].round(4).tolist(),
        "pitch": notes["pitch"].tolist(),
        "part": notes["part"].tolist(),
        "name": named.tolist(),
        "names": [with_signs(pitch_name(code % 128, code // 128)) for code in spellings.tolist()],
        "surprise": surprise(piece).round(1).tolist(),
    }


def _bars(piece: Piece) -> dict[str, Any]:
    bars = piece.bars
    columns = {name: bars[name].round(4).tolist() for name in ("start", "number", "missing")}
    return {**columns, "beat": beat_lengths(bars).tolist(), "metred": piece.metred}


def _named(key: Key) -> dict[str, Any]:
    color = palette.key_color(key)
    names = {"name": with_signs(key), "short": short_key(key)}
    return {**names, "color": color, "ink": palette.text_color(color)}


def _key(analysis: Analysis) -> dict[str, Any]:
    key, declared = analysis.key, analysis.piece.declared_key
    return {
        **_named(key),
        "tonic": key.tonic_pc,
        "scale": SCALES[key.mode],
        "share": None if analysis.given_key else key.probability,
        "alternatives": [
            {**_named(other), "share": other.probability}
            for other in key.alternatives[:_ALTERNATIVES_SHOWN]
        ],
        "declared": declared and with_signs(declared),
        "pitchClasses": pitch_class_names(key),
        "composite": analysis.tonal_composite.round(4).tolist(),
    }


def _composites(analysis: Analysis) -> dict[str, Any]:
    order, names = in_fifths(analysis.key), pitch_class_names(analysis.key)
    percents = np.rint(100 * composite_columns(analysis.piece)[:, order].T).astype(int)
    return {
        "names": [names[pc] for pc in order],
        "rows": percents.tolist(),
        "full": 100 * FULL_SHARE,
    }


def _motifs(motifs: Sequence[Motif], lists: NoteLists) -> list[dict[str, Any]]:
    return [
        {
            "label": with_signs(motif.label),
            "color": palette.motif_color(rank),
            "statement": motif.occurrences.index(motif.statement),
            "occurrences": list(map(lists.of_occurrence, motif.occurrences)),
        }
        for rank, motif in enumerate(motifs, 1)
    ]


def _map(analysis: Analysis, lists: NoteLists) -> dict[str, Any] | None:
    if not (graph := analysis.map):
        return None
    styles = node_styles(graph)
    return {
        "viewpoint": "+".join(analysis.viewpoint.names),
        "fontSize": FONT_SIZE,
        "symbols": lists.of_network(graph.network),
        "nodes": [
            {
                **{name: attributes[name] for name in ("level", "count", "role", "motif")},
                "row": int(graph.cells.row[node]),
                "pattern": with_signs(attributes["pattern"]),
                "label": with_signs(styles[node].label),
                "x": styles[node].x,
                "y": -styles[node].y,
                "diameter": 2 * styles[node].radius,
                "color": styles[node].color,
            }
            for node, attributes in graph.nodes(data=True)
        ],
        "edges": [
            {
                "source": source,
                "target": target,
                "port": attributes["port"],
                "color": edge_color(attributes),
                "opacity": edge_opacity(styles[source], styles[target]),
            }
            for source, target, attributes in graph.edges(data=True)
        ],
    }


def _score(analysis: Analysis, motifs: Sequence[Motif], *, wanted: bool) -> dict[str, Any]:
    """The engraved pages, or the reason why there are none."""
    from m21nets.views.engraving import engraver

    if not wanted and (obstacle := engraver.obstacle(analysis.piece)):
        return {"lacking": obstacle}
    try:
        return {"pages": engraver.engrave(analysis, motifs)}
    except engraver.EngravingError as error:
        return {"lacking": str(error)}
