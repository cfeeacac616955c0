"""The page that sums up an analysed corpus, written a piece at a time."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TextIO

from m21nets.export.palette import key_color, text_color
from m21nets.motifs.results import UNCHANGED
from m21nets.score.key import SCALES, Key
from m21nets.views.page import page_in_chunks
from m21nets.views.text import short_key, with_signs

type Row = Mapping[str, Any]

_FIELDS = (
    *("id", "path", "piece", "title", "composer", "notes", "bars", "seconds", "parts"),
    *("key", "probability", "declared_key", "key_changes", "form", "family"),
)
_SCRIPTS = (
    "table.js",
    *(f"corpus/{name}.js" for name in ("filters", "evidence", "charts", "main")),
)
_LONGEST_HEADING = 120  # characters; more sources are counted there, and listed below it
_MOTIFS_SHOWN = 5
_LEAST_RIVAL = 0.005  # probability
_RAW_BYTES = re.compile("[\x00-\x1f\x7f\udc80-\udcff]")  # of a name, that a page cannot show


def write_corpus_report(
    file: TextIO,
    pieces: Iterable[Row],
    errors: Iterable[Row],
    passed_over: Iterable[str],
    *,
    sources: Sequence[str],
    options: Sequence[str] = (),
) -> None:
    """Write the page to a file opened as UTF-8. Each iterable is read once, in this order.

    Parameters
    ----------
    file
        Where to write.
    pieces
        Rows of ``pieces.csv``, each with ``source``, the name by which ``m21nets analyze`` finds
        the piece. A row may also have ``alternatives``, the rival keys as in ``analysis.json``;
        ``tables``, its rows of the other CSV files by their names; and ``nearest``, the id and
        score of the pieces most like it.
    errors
        Rows of ``errors.csv``.
    passed_over
        The names of the files that are not scores.
    sources
        What the run was given.
    options
        The options with which ``m21nets analyze`` gives the same results as the run.
    """
    keys = _Keys()
    data = {
        "sources": list(sources),
        "options": [shell_word(option) for option in options],
        "modes": list(SCALES),
        "fields": [*_FIELDS, "source", "evidence"],
        "pieces": (_piece(piece, keys) for piece in pieces),
        "errors": ({name: row.get(name) for name in ("path", "piece", "error")} for row in errors),
        "passedOver": iter(passed_over),
        "keys": keys.facts,  # complete only once the pieces have been written
    }
    heading = ", ".join(sources)
    if len(heading) > _LONGEST_HEADING and len(sources) > 1:
        heading = f"A corpus from {len(sources):,} sources"
    file.writelines(page_in_chunks("corpus", heading, data, _SCRIPTS))


def shell_word(text: str) -> str:
    r"""Text as one argument, for PowerShell on Windows and for bash or zsh elsewhere.

    >>> print(shell_word("tunes/reels.abc"), shell_word("my tunes/reels.abc#3"))
    tunes/reels.abc 'my tunes/reels.abc#3'
    """
    if os.name == "nt":
        return _powershell_word(text)
    if _RAW_BYTES.search(text):
        return "$'" + "".join(map(_escaped_byte, os.fsencode(text))) + "'"
    return shlex.quote(text)


def _powershell_word(text: str) -> str:
    if re.fullmatch(r"[\w./\\:-]+", text, re.ASCII):
        return text
    # PowerShell takes curly quotation marks for straight ones.
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


def _escaped_byte(byte: int) -> str:
    is_safe = re.fullmatch(rb"[\w./ -]", bytes([byte]))
    return chr(byte) if is_safe else f"\\x{byte:02x}"


class _Keys:
    """Numbers the keys as they are met, since the pieces name the same few again and again."""

    def __init__(self) -> None:
        self.facts: list[dict[str, Any]] = []
        self._numbers: dict[str, int] = {}

    def number(self, name: str | None) -> int | None:
        if not name:
            return None
        if name not in self._numbers:
            key = Key.parse(name)
            names = {"name": with_signs(key), "tonic": with_signs(key.tonic), "mode": key.mode}
            colors = {"color": key_color(key), "ink": text_color(key_color(key))}
            self._numbers[name] = len(self.facts)
            self.facts.append({**names, **colors, "short": short_key(key), "fifths": key.tpc})
        return self._numbers[name]


def _piece(piece: Row, keys: _Keys) -> list[Any]:
    values = {name: piece.get(name) for name in _FIELDS}
    values |= {name: keys.number(values[name]) for name in ("key", "declared_key")}
    if not piece.get("metred", True):
        values["bars"] = None
    source = piece["source"]
    if source.startswith(("-", "~")):  # or it would be taken for an option, or for a home folder
        source = f"./{source}"
    return [*values.values(), shell_word(source), _evidence(piece, keys)]


def _evidence(piece: Row, keys: _Keys) -> dict[str, Any]:
    tables = piece.get("tables", {})
    evidence = {
        "rivals": [
            [keys.number(rival["key"]), rival["probability"]]
            for rival in piece.get("alternatives", ())
            if rival["probability"] >= _LEAST_RIVAL
        ],
        "spans": [
            [keys.number(span["key"]), _length(span), _place(span)]
            for span in tables.get("local_keys", ())
        ],
        "segments": [
            [segment["label"], segment["role"], _length(segment), _place(segment)]
            for segment in tables.get("form", ())
            if segment["level"] == 1
        ],
        "motifs": _motifs(tables.get("motifs", ())),
        "nearest": [[number, round(score, 2)] for number, score in piece.get("nearest", ())],
    }
    return {name: found for name, found in evidence.items() if found}


def _motifs(rows: Iterable[Row]) -> list[list[Any]]:
    motifs = (list(group) for _, group in groupby(rows, itemgetter("motif")))
    return list(map(_motif, islice(motifs, _MOTIFS_SHOWN)))


def _motif(occurrences: Sequence[Row]) -> list[Any]:
    """Its label with its role, how many occurrences there are, how many exact, and the first."""
    first = occurrences[0]
    label = with_signs(first["label"]) + (f" ({first['role']})" if first.get("role") else "")
    exact = sum(each["kind"] in UNCHANGED for each in occurrences)
    return [label, len(occurrences), exact, _place(first)]


def _length(row: Row) -> float:
    return round(float(row["end"] - row["start"]), 2)


def _place(row: Row) -> str:
    return f"bar {row['bar']}" if row.get("metred", True) else f"{row['seconds']:.0f} s"
