"""A corpus run from start to finish."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from m21nets.corpus.folder import OUTPUTS, Folder, read_json, write_json
from m21nets.corpus.index import IndexWriter, delete_index, has_index
from m21nets.corpus.inputs import Inputs
from m21nets.corpus.job import Recipe, Result
from m21nets.corpus.store import Store, open_store
from m21nets.corpus.tables import Entry, write_tables
from m21nets.errors import InputError, OptionError, check_count
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.readers.files import Portion
from m21nets.storage import FilePath, writing
from m21nets.transitions.selection import DEFAULT_NODES, check_max_nodes
from m21nets.transitions.viewpoints.viewpoint import Viewpoint

_MAX_TIMEOUT = 1e6


@dataclass(frozen=True)
class CorpusRun:
    """What a run did. The results are the files in `folder`."""

    folder: Path
    pieces: int  # rows of pieces.csv
    errors: int  # rows of errors.csv
    passed_over: int  # files that are not scores
    analyzed: int  # pieces that had no kept result


def analyze_corpus(
    paths: FilePath | Iterable[FilePath],
    output: FilePath,
    *,
    only: Collection[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = 300.0,
    method: str = DEFAULT_METHOD,
    viewpoint: str = "interval",
    max_nodes: int = DEFAULT_NODES,
    progress: bool = True,
) -> CorpusRun:
    """Analyse every score in some folders, globs, archives or files, or in ``"corpus:NAME"``.

    `only` chooses among ``"keys"``, ``"local-keys"``, ``"motifs"`` and ``"patterns"``. `jobs` is
    the number of workers, by default one per core; `scheduler` is the address of a Dask cluster.
    A piece that takes more than `timeout` seconds becomes an error. The same call carries on
    after an interruption, and analyses only what has changed.
    """
    recipe, view = Recipe.of(only, method), Viewpoint.parse(str(viewpoint))
    check_max_nodes(max_nodes)
    if jobs is not None:
        check_count("jobs", jobs)
    if not 0 < timeout <= _MAX_TIMEOUT:
        raise OptionError(f"timeout is {timeout}: give seconds, up to {_MAX_TIMEOUT:,.0f}")
    listed = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    names = [name for name, need in OUTPUTS.items() if need is None or need in recipe.analyses]
    with writing(output) as path:
        folder = Folder(path)
        inputs = Inputs(listed, folder.holds)
        entries = _list_entries(inputs, recipe, listed)
        with folder.locked(_tell), open_store(folder.private / "results.sqlite") as store:
            folder.ours(names)  # refuse before the work, not after it
            missing = {e.key for e in entries if isinstance(e.key, bytes) and e.key not in store}
            if missing:
                jobs = jobs and min(jobs, len(missing))
                _analyze(inputs, missing, store, recipe, timeout, jobs, scheduler, progress)
            options = asdict(recipe) | {"viewpoint": "+".join(view.names), "max_nodes": max_nodes}
            about = {"paths": listed, **options, "passed_over": inputs.passed_over}
            state = hashlib.sha256(ascii((about, entries, store.passing)).encode()).hexdigest()
            indexed = has_index(folder.private) == ("patterns" in recipe.analyses)
            if not (indexed and folder.is_current(names, state)):
                with folder.replacing(names, state) as draft:
                    _write_outputs(entries, store, draft, folder.private, names, about)
            done = read_json(path / "run.json")
    return CorpusRun(Path(output), done["pieces"], done["errors"], inputs.passed_over, len(missing))


def _list_entries(inputs: Inputs, recipe: Recipe, paths: list[str]) -> list[Entry]:
    entries = [
        Entry(path, number, content if isinstance(content, str) else recipe.key(content))
        for path, number, content in inputs
    ]
    if not entries:
        raise InputError(
            f"{', '.join(paths) or 'the list of paths'}: no scores found "
            f"({inputs.passed_over} other files passed over); check the path"
        )
    return sorted(entries, key=lambda entry: entry[:2])


def _analyze(
    inputs: Inputs,
    missing: set[bytes],
    store: Store,
    recipe: Recipe,
    timeout: float,
    jobs: int | None,
    scheduler: str | None,
    progress: bool,
) -> None:
    from tqdm import tqdm

    from m21nets.corpus.dispatch import dispatch

    waiting = set(missing)

    def work() -> Iterator[tuple[bytes, Portion]]:
        for _, _, content in inputs:
            if not isinstance(content, str) and (key := recipe.key(content)) in waiting:
                waiting.remove(key)
                yield key, content

    # A log file gets a line now and then, not ten a second.
    interval = 0.1 if sys.stderr.isatty() else 30
    with (
        dispatch(work(), recipe, timeout, jobs, scheduler) as results,
        tqdm(total=len(missing), unit=" pieces", mininterval=interval, disable=not progress) as bar,
    ):
        for key, result in results:
            store.put(key, result)
            bar.update()
    for key in waiting:
        store.put(
            key, Result.transient_failure("it changed during the run; run the same command again")
        )


def _write_outputs(
    entries: list[Entry],
    store: Store,
    draft: Path,
    private: Path,
    names: list[str],
    about: dict[str, Any],
) -> None:
    from m21nets.views.corpus_report import corpus_report

    tables = write_tables(entries, store, draft, names)
    counts = {"pieces": len(tables.pieces), "errors": len(tables.errors)}
    page = corpus_report(tables.pieces, tables.errors, title=", ".join(about["paths"][:3]))
    (draft / "report.html").write_text(page, "utf-8", "backslashreplace")
    if "key_changes.graphml" in names:
        from m21nets.corpus.graphs import write_key_changes

        write_key_changes(tables.key_sequences, draft / "key_changes.graphml")
    if "map.graphml" in names:
        from m21nets.corpus.graphs import write_patterns

        index, view = IndexWriter(private), Viewpoint.parse(about["viewpoint"])
        counts["mapped"] = write_patterns(
            tables.pieces, entries, store, index, draft, view, about["max_nodes"]
        )
        index.finish()
    else:
        delete_index(private)
    write_json(draft / "run.json", about | counts, indent=2)


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
