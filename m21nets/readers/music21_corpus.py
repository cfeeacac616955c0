"""Finding a work in the corpus that comes with music21."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from m21nets.errors import ReadError

_PREFERRED = (".mxl", ".musicxml", ".xml", ".krn", ".abc")


@cache
def corpus_folder() -> Path:
    """Where the corpus is, found without the cost of importing music21."""
    spec = find_spec("music21")
    return Path(spec.origin if spec and spec.origin else "").parent / "corpus"


def corpus_path(name: str) -> Path:
    """The file for a name such as ``bach/bwv66.6``, or for any that music21 would accept."""
    exact = [corpus_folder() / (name + suffix) for suffix in ("", *_PREFERRED)]
    try:
        if name and (found := next(filter(Path.is_file, exact), None)):
            return found
    except OSError:
        pass  # too long for a file name

    from music21 import corpus, exceptions21

    try:
        works = corpus.getWork(name)
    except exceptions21.CorpusException as error:
        raise ReadError(f"corpus:{name}: not in music21's corpus; check the name") from error
    paths = [Path(work) for work in (works if isinstance(works, list) else [works])]
    names = sorted({path.relative_to(path.parents[1]).with_suffix("").as_posix() for path in paths})
    if len(names) > 1:
        raise ReadError(
            f"corpus:{name}: fits {len(names)} works, such as {paths[0].parent.name}/"
            f"{paths[0].stem}; give more of the name"
        )
    return paths[0]
