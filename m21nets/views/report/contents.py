"""The report on one piece, and the plain data from which it draws itself."""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from m21nets.analysis import Analysis
from m21nets.composites.expectation import surprise
from m21nets.export import palette
from m21nets.form.results import Form
from m21nets.motifs.results import UNCHANGED, Motif
from m21nets.numeric.arrays import sorted_distinct
from m21nets.score.key import SCALES, Key
from m21nets.score.metre import beat_lengths
from m21nets.score.piece import Piece
from m21nets.score.pitch import pitch_name
from m21nets.views.maps.svg import staff_svg
from m21nets.views.page import page
from m21nets.views.report.maps import maps_data
from m21nets.views.report.occurrences import NoteLists
from m21nets.views.text import (
    numeral_with_signs,
    pitch_class_names,
    short_key,
    symbol_with_signs,
    with_signs,
)
from m21nets.views.timeline import FULL_SHARE, composite_columns, in_fifths, start_of

_SECTIONS_SHOWN = 8
_ALTERNATIVES_SHOWN = 3
_LARGEST_UNPACKED_SCORE = 2_000_000  # characters; a longer one is compressed to about a tenth
_SCRIPTS = [
    f"report/{name}.js"
    for name in (
        *("piece", "drawing", "things", "choice", "sound", "panel", "summary"),
        *("lanes", "analysis_lanes", "note_lanes", "timeline", "score", "map", "lists"),
    )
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
        "length": piece.length_text,
        "clock": _clock(piece),
        "notes": _notes(piece),
        "bars": _bars(piece),
        "key": _key(analysis),
        "spans": [
            {**_named(span.key), "start": span.start, "end": span.end, "share": span.probability}
            for span in analysis.local_keys
        ],
        "form": _form(analysis.form),
        **_harmony(analysis),
        "composites": _composites(analysis),
        "unchanged": UNCHANGED,
        "motifs": [_motif(motif, rank, lists) for rank, motif in enumerate(motifs, 1)],
        "sections": [_recurring(each, lists) for each in analysis.sections[:_SECTIONS_SHOWN]],
        "maps": maps_data(analysis, lists),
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


def _clock(piece: Piece) -> dict[str, Any]:
    """The times between which the tempo is steady, and the seconds at each."""
    changes = [tempo.time for tempo in piece.notation.tempos if tempo.quarters_per_minute]
    times = sorted_distinct(np.clip([-np.inf, *changes, np.inf], start_of(piece), piece.end))
    seconds = piece.tempo_map.seconds(times)
    return {"times": times.tolist(), "seconds": seconds.tolist(), "isStated": bool(changes)}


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


def _form(form: Form) -> dict[str, Any]:
    levels = defaultdict(list)
    for level, segment in form.walk():
        names = "role", "start", "end", "place", "repeated"
        about = {"letter": segment.label, "key": with_signs(segment.key)}
        levels[level].append(about | {name: getattr(segment, name) for name in names})
    return {"name": form.name, "levels": list(levels.values())}


def _harmony(analysis: Analysis) -> dict[str, Any]:
    return {
        "chords": [
            [
                round(chord.start, 4),
                round(chord.end, 4),
                numeral_with_signs(chord.numeral),
                symbol_with_signs(chord.symbol),
                round(chord.probability, 3),
            ]
            for chord in analysis.harmonies
        ],
        "cadences": [
            {"time": c.time, "kind": c.kind, "key": with_signs(c.key), "share": c.probability}
            for c in analysis.cadences
        ],
    }


def _recurring(motif: Motif, lists: NoteLists) -> dict[str, Any]:
    """A motif or a repeated passage."""
    return {
        "label": with_signs(motif.label),
        "statement": motif.occurrences.index(motif.statement),
        "occurrences": list(map(lists.of_occurrence, motif.occurrences)),
    }


def _motif(motif: Motif, rank: int, lists: NoteLists) -> dict[str, Any]:
    staff = staff_svg(motif.statement.piece, motif.statement.notes)
    color = palette.motif_color(rank)
    return {**_recurring(motif, lists), "role": motif.role, "color": color, "staff": staff}


def _score(analysis: Analysis, motifs: Sequence[Motif], *, wanted: bool) -> dict[str, Any]:
    """The engraved pages, or the reason why there are none."""
    from m21nets.views.engraving import engraver

    if not wanted and (obstacle := engraver.obstacle(analysis.piece)):
        return {"lacking": obstacle}
    try:
        pages = engraver.engrave(analysis, motifs)
    except engraver.EngravingError as error:
        return {"lacking": str(error)}
    if sum(map(len, pages)) <= _LARGEST_UNPACKED_SCORE:
        return {"pages": pages}
    return {"packed": base64.b64encode(zlib.compress(json.dumps(pages).encode())).decode()}
