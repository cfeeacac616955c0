"""The main job: every analysis of a piece, and the files that show it."""

import re
from collections.abc import Sequence
from pathlib import Path

from m21nets.analysis import Analysis
from m21nets.api.reading import Source, read
from m21nets.export.graphml import write_graphml
from m21nets.export.records import analysis_json
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.outputs import OutputFolder
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.storage import FilePath, atomic_write, full_path
from m21nets.transitions.selection import DEFAULT_NODES
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice

_MAPS = {"map.graphml": "map", "structure.graphml": "structure"}
_FIRST_RELEASE_MARKS = {
    "analysis.json": rb'{\n  "format": 1,\n  "version": "0\.1\.0",\n.*"sections": .*\n}\n',
    "map.graphml": rb'.{0,200}<key id="n_label" for="node".*</graphml>\n?',
    "report.html": rb'(?=.{0,600}content="m21nets 0\.1\.0")(?=.*id="motifs-title").*</html>\n?',
}


def analyze(
    source: Source,
    *,
    viewpoint: ViewpointChoice = "interval",
    max_nodes: int = DEFAULT_NODES,
    method: str = DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    sensitivity: float = 1.0,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Analysis:
    """Everything that m21nets finds in a piece, each part computed when it is first asked for.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    viewpoint
        What the patterns of the TR network are made of, such as ``"interval"`` or ``"numeral"``.
    max_nodes
        The size of the transition map.
    method, modes, sensitivity
        How keys are found; see `find_key` and `local_keys`.
    key
        A key that overrules the one that is found, such as ``"Eb dorian"``.
    tick
        The step of the ``"grid"`` viewpoint, in quarter notes.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> analyze("example:bwv847-opening")
    <Analysis of 'BWV 847, two openings': C minor>
    """
    view = Viewpoint.parse(viewpoint, key, tick)
    piece = read(source, part=part, bars=bars)
    return Analysis(piece, view, max_nodes, method, view.key, modes, sensitivity)


def write_report(source: Source | Analysis, path: FilePath, *, engrave: bool | None = None) -> None:
    """Write one HTML file that shows an analysis and works offline.

    Parameters
    ----------
    source
        What `analyze` returned, or a source to analyse with the defaults.
    path
        The file to write.
    engrave
        Whether it shows the score; by default, if verovio is installed and it is quick.

    Examples
    --------
    >>> write_report("example:bwv847-opening", "opening.html", engrave=False)
    """
    page = _page(_analyzed(source), engrave)
    with atomic_write(path) as file:
        file.write(page)


def write_analysis(
    analysis: Analysis | Source,
    folder: FilePath,
    *,
    engrave: bool | None = None,
    report: bool = True,
) -> list[Path]:
    """Write ``analysis.json``, the maps and ``report.html``: all of them or none.

    Only files that an earlier analysis wrote, and that are unchanged since, are replaced.

    Parameters
    ----------
    analysis
        What `analyze` returned, or a source to analyse with the defaults.
    folder
        Where to write; it is made if need be.
    engrave
        Whether the report shows the score; by default, if verovio is installed and it is quick.
    report
        False leaves out ``report.html``.

    Returns
    -------
    list of Path
        The files written.

    Examples
    --------
    >>> files = write_analysis("example:bwv847-opening", "opening", report=False)
    >>> files[0].as_posix()
    'opening/analysis.json'
    """
    path = full_path(folder)
    output = OutputFolder(path, path / ".m21nets-analyze", _from_first_release)
    names = ["analysis.json", *_MAPS, *["report.html"] * bool(report)]
    output.check(names)
    analysis = _analyzed(analysis)
    # All slow work comes first, so that a process that is killed meanwhile leaves nothing behind.
    record = analysis_json(analysis)
    graphs = {name: getattr(analysis, attribute) for name, attribute in _MAPS.items()}
    page = _page(analysis, engrave) if report else None
    with output.replacing() as draft:
        (draft / "analysis.json").write_bytes(record)
        for name, graph in graphs.items():
            write_graphml(graph, draft / name)
        if page:
            (draft / "report.html").write_bytes(page)
    return [Path(folder, name) for name in sorted(names)]


def _analyzed(source: Source | Analysis) -> Analysis:
    return source if isinstance(source, Analysis) else analyze(source)


def _page(analysis: Analysis, engrave: bool | None) -> bytes:
    from m21nets.views.report.contents import report

    return report(analysis, engrave=engrave).encode()


def _from_first_release(path: Path) -> bool:
    """Whether a file bears the marks of 0.1.0's `analyze`, as does the analysis.json beside it."""

    def marked(file: Path) -> bool:
        marks = _FIRST_RELEASE_MARKS.get(file.name)
        return bool(marks and file.is_file() and re.fullmatch(marks, file.read_bytes(), re.DOTALL))

    return marked(path) and marked(path.with_name("analysis.json"))
