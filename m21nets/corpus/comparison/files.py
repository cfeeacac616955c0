"""A comparison as files: tables, graphs for Gephi, and a page."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from m21nets.corpus.comparison.graphs import group_color
from m21nets.corpus.comparison.results import PATTERN_COLUMNS, Comparison, example_text
from m21nets.corpus.folder import output_folder
from m21nets.export.graphml import write_graphml
from m21nets.export.tables import csv_file
from m21nets.outputs import OutputFolder
from m21nets.storage import free_name
from m21nets.views.page import page

PAGE = "comparison.html"
_FILES = (
    "patterns.csv",
    "pattern_by_piece.csv",
    "groups.csv",
    "left_out.csv",
    "difference.graphml",
)
_FOLDED_SHOWN = 12


def checked_folder(path: Path, groups: Iterable[str]) -> OutputFolder:
    """The folder for a comparison, refused if a file in it would be lost."""
    folder = output_folder(path, "comparison-ledger.json")
    folder.check([PAGE, *_FILES, *_graph_files(groups).values()])
    return folder


def write_comparison(comparison: Comparison, path: Path) -> None:
    """Write all the files, or none."""
    patterns, by_piece, groups, left_out, difference = _FILES
    with checked_folder(path, comparison.graphs).replacing() as draft:
        _write_table(draft / patterns, comparison.to_rows(), PATTERN_COLUMNS)
        _write_table(draft / by_piece, comparison.by_piece())
        _write_table(draft / groups, comparison.statistics)
        _write_table(draft / left_out, [{"reason": m} for m in comparison.left_out], ["reason"])
        write_graphml(comparison.difference, draft / difference)
        for group, name in _graph_files(comparison.graphs).items():
            write_graphml(comparison.graphs[group], draft / name)
        (draft / PAGE).write_text(_page(comparison), "utf-8", "backslashreplace")


def _graph_files(groups: Iterable[str]) -> dict[str, str]:
    taken: set[str] = set()
    return {group: free_name(f"succession {group}", taken) + ".graphml" for group in groups}


def _write_table(path: Path, rows: Sequence[Mapping[str, Any]], header: Sequence[str] = ()) -> None:
    header = header or list(rows[0])
    with csv_file(path, header) as write:
        for row in rows:
            write(map(row.get, header))


def _page(comparison: Comparison) -> str:
    patterns = [
        pattern.to_dict()
        | {
            "examples": list(map(example_text, pattern.examples)),
            "like": pattern.folded[:_FOLDED_SHOWN],
        }
        for pattern in comparison.patterns
    ]
    groups = [row | {"color": group_color(n)} for n, row in enumerate(comparison.statistics)]
    data = comparison.to_dict() | {"patterns": patterns, "groups": groups}
    del data["analyzed"]  # the page is the same whether or not results were kept
    return page(
        "comparison", " and ".join(comparison.graphs), data, ["table.js", "comparison/main.js"]
    )
