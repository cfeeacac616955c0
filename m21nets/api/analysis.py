"""The main job: every analysis of a piece, and the files that show it."""

from pathlib import Path

from m21nets.analysis import Analysis
from m21nets.api.reading import Source, read
from m21nets.export.graphml import write_graphml
from m21nets.export.records import write_json
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.storage import FilePath, atomic_folder, atomic_write
from m21nets.transitions.selection import DEFAULT_NODES
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice


def analyze(
    source: Source,
    *,
    viewpoint: ViewpointChoice = "interval",
    max_nodes: int = DEFAULT_NODES,
    method: str = DEFAULT_METHOD,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Analysis:
    """The key, local keys, composites, motifs, sections and transition map of a piece.

    >>> analyze("example:bwv847-opening")
    <Analysis of 'BWV 847, two openings': C minor>
    """
    view = Viewpoint.parse(viewpoint, key, tick)
    return Analysis(read(source, part=part, bars=bars), view, max_nodes, method, view.key)


def write_report(
    source: "Source | Analysis", path: FilePath, *, engrave: bool | None = None
) -> None:
    """Write one HTML file that shows an analysis and works offline.

    By default the score is engraved in it if verovio is installed and the piece is not long.
    """
    from m21nets.views.report.contents import report

    page = report(source if isinstance(source, Analysis) else analyze(source), engrave=engrave)
    with atomic_write(path) as file:
        file.write(page.encode())


def write_analysis(
    analysis: Analysis, folder: FilePath, *, engrave: bool | None = None, report: bool = True
) -> list[Path]:
    """Write ``analysis.json``, ``map.graphml`` and ``report.html``: all of them or none."""
    with atomic_folder(folder) as draft:
        write_json(analysis, draft / "analysis.json")
        write_graphml(analysis.map, draft / "map.graphml")
        if report:
            write_report(analysis, draft / "report.html", engrave=engrave)
        return [Path(folder, path.name) for path in sorted(draft.iterdir())]
