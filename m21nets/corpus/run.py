"""A corpus run from start to finish."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from m21nets.analysis import Row
from m21nets.api.inputs import Inputs
from m21nets.api.sources import listed
from m21nets.corpus.folder import OUTPUTS, PRIVATE, locked_store, output_folder
from m21nets.corpus.gathering import Workers, analyze_missing, list_entries
from m21nets.corpus.index.files import delete_index, has_index
from m21nets.corpus.job import Recipe
from m21nets.corpus.kept import KeptPieces
from m21nets.corpus.tables import write_omissions, write_tables
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.storage import FilePath, read_json, write_json, writing
from m21nets.transitions.selection import DEFAULT_NODES, check_max_nodes
from m21nets.transitions.viewpoints.viewpoint import Viewpoint
from m21nets.version import __version__

if TYPE_CHECKING:
    from m21nets.corpus.graphs import Patterns


@dataclass(frozen=True)
class CorpusRun:
    """What a run did. The results are the files in `folder`.

    Attributes
    ----------
    folder
        The output folder.
    pieces, errors, passed_over
        The numbers of rows in ``pieces.csv``, ``errors.csv`` and ``passed_over.csv``.
    analyzed
        How many pieces had no kept result.
    """

    folder: Path
    pieces: int
    errors: int
    passed_over: int
    analyzed: int


def analyze_corpus(
    paths: FilePath | Iterable[FilePath],
    output: FilePath,
    *,
    only: Collection[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = 300.0,
    method: str = DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    sensitivity: float = 1.0,
    viewpoint: str = "interval",
    max_nodes: int = DEFAULT_NODES,
    progress: bool = True,
) -> CorpusRun:
    """Analyse many scores, and write tables, graphs, a report and a search index.

    The same call carries on after an interruption, and analyses only what has changed.

    Parameters
    ----------
    paths
        Folders, files, globs, zip or tar archives, or ``"corpus:NAME"``; one or a list.
    output
        The folder for the results.
    only
        Some of ``"keys"``, ``"local-keys"``, ``"harmony"``, ``"motifs"``, ``"form"`` and
        ``"patterns"``; by default all.
    jobs
        The number of workers; by default, one for each core.
    scheduler
        The address of a Dask cluster to run on.
    timeout
        The seconds after which a piece becomes an error.
    method, modes, sensitivity
        How keys are found; see `find_key` and `local_keys`.
    viewpoint, max_nodes
        What the transition map of the corpus is made of, and its size.
    progress
        Whether to show a progress bar.

    Returns
    -------
    CorpusRun

    Examples
    --------
    >>> analyze_corpus("corpus:corelli", "corelli", only=["keys"], progress=False).pieces
    1
    """
    recipe, view = Recipe.of(only, method, modes, sensitivity), Viewpoint.parse(str(viewpoint))
    workers = Workers(jobs, scheduler, timeout, progress)
    check_max_nodes(max_nodes)
    names = [name for name, need in OUTPUTS.items() if need is None or need in recipe.analyses]
    with writing(output) as path:
        folder = output_folder(path)
        inputs = Inputs(listed(paths), lambda file: _is_result(file, path))
        entries = list_entries(inputs, recipe)
        passed_over = inputs.passed_over
        with locked_store(path, recipe.mask) as store:
            folder.check(names)  # refuse before the work, not after it
            analyzed = analyze_missing(inputs, entries, store, recipe, workers)
            about = {"version": __version__, "paths": inputs.paths, **asdict(recipe)}
            about |= {"viewpoint": "+".join(view.names), "max_nodes": max_nodes}
            state = _checksum([about, *entries, *passed_over, *sorted(store.transient.items())])
            indexed = has_index(path / PRIVATE) == ("patterns" in recipe.analyses)
            if not (indexed and folder.is_current(names, state)):
                with folder.replacing(state) as draft:
                    pieces = KeptPieces(entries, store, recipe.analyses)
                    _write_outputs(pieces, passed_over, draft, path / PRIVATE, about)
                    store.save_listing(entries)
            done = read_json(path / "run.json")
    return CorpusRun(Path(output), done["pieces"], done["errors"], len(passed_over), analyzed)


def _is_result(file: Path, output: Path) -> bool:
    return file.name == PRIVATE or (file.name in OUTPUTS and file.parent == output)


def _checksum(values: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(ascii(value).encode())
    return digest.hexdigest()


def _write_outputs(
    pieces: KeptPieces, passed_over: list[str], draft: Path, private: Path, about: dict[str, Any]
) -> None:
    from m21nets.corpus.graphs import write_key_changes, write_patterns
    from m21nets.views.corpus_report import write_corpus_report

    counts = {"pieces": len(pieces), "errors": pieces.error_count, "passed_over": len(passed_over)}
    patterns = None
    if "patterns" in pieces.analyses:
        view = Viewpoint.parse(about["viewpoint"])
        patterns = write_patterns(pieces, private, draft, view, about["max_nodes"])
        counts["mapped"] = patterns.mapped
    else:
        delete_index(private)
    write_tables(pieces, patterns and patterns.family.tolist(), draft)
    write_omissions(pieces.errors(), passed_over, draft)
    if "local-keys" in pieces.analyses:
        write_key_changes(pieces, draft / "key_changes.graphml")
    rows, options = _report_rows(pieces, patterns), _options_of_analyze(about)
    with (draft / "report.html").open("w", encoding="utf-8", errors="backslashreplace") as page:
        write_corpus_report(
            page, rows, pieces.errors(), passed_over, sources=about["paths"], options=options
        )
    write_json(draft / "run.json", about | counts, indent=2)


def _report_rows(pieces: KeptPieces, patterns: "Patterns | None") -> Iterator[Row]:
    """Each piece's row, with the evidence that the report shows when the row is opened."""
    for index, kept in enumerate(pieces):
        row = kept.row | {"source": kept.entry.source}
        row["tables"] = {name: kept.rows(name) for name in ("local_keys", "motifs", "form")}
        if "keys" in pieces.analyses:
            row["alternatives"] = kept.record["key"]["alternatives"]
        if patterns:
            row |= {"family": int(patterns.family[index]), "nearest": patterns.nearest_of(index)}
        yield row


def _options_of_analyze(about: dict[str, Any]) -> list[str]:
    """The options with which the command `analyze` finds the same keys as this run."""
    defaults = {"method": DEFAULT_METHOD, "modes": "", "sensitivity": 1.0}
    chosen = about | {"modes": ",".join(about["modes"] or ())}
    changed = [name for name, default in defaults.items() if chosen[name] != default]
    return [word for name in changed for word in (f"--{name}", str(chosen[name]))]
