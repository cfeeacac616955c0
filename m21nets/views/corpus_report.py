"""The page that sums up an analysed corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from m21nets.export.palette import key_color
from m21nets.score.key import Key
from m21nets.views.page import page
from m21nets.views.text import KEYS_IN_FIFTHS, short_key, with_signs

Rows: TypeAlias = Sequence[Mapping[str, Any]]

_PIECE_FIELDS = ("path", "piece", "title", "composer", "notes", "bars", "parts")
_KEY_FIELDS = ("key", "probability", "declared_key", "key_agrees", "key_changes")
_ERROR_FIELDS = ("path", "piece", "error")


def corpus_report(pieces: Rows, errors: Rows, *, title: str) -> str:
    """HTML for the rows of a corpus's tables; the columns about keys may be absent."""
    counts = Counter(piece["key"] for piece in pieces if piece.get("key"))
    signed = [
        {**piece, **{name: with_signs(piece.get(name) or "") for name in ("key", "declared_key")}}
        for piece in pieces
    ]
    data = {
        "pieces": _table(signed, _PIECE_FIELDS + _KEY_FIELDS),
        "errors": _table(errors, _ERROR_FIELDS),
        "keys": {
            with_signs(name): {**_facts(Key.parse(name)), "count": count}
            for name, count in counts.items()
        },
        "tonics": [
            {**_facts(key), "name": short_key(key), "label": with_signs(key)}
            for key in KEYS_IN_FIFTHS
        ],
    }
    return page("corpus", title, data, ["corpus/table.js", "corpus/main.js"])


def _table(rows: Rows, fields: Sequence[str]) -> dict[str, Any]:
    return {"fields": fields, "rows": [list(map(row.get, fields)) for row in rows]}


def _facts(key: Key) -> dict[str, Any]:
    return {"pc": key.tonic_pc, "quality": key.quality, "mode": key.mode, "color": key_color(key)}
