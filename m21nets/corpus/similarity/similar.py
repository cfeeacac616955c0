"""Which pieces have a melody like that of another."""

import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from m21nets.api.reading import locate, read
from m21nets.corpus.index.melody import Melodies, melody_of
from m21nets.corpus.index.where import Where, shards_of
from m21nets.corpus.similarity.families import step_text
from m21nets.corpus.similarity.scoring import (
    bridged_matrix,
    bridged_scores,
    bridges_of,
    direct_matrix,
    direct_scores,
)
from m21nets.display import Results
from m21nets.errors import InputError, M21NetsError, check_count
from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.files import file_and_number
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.storage import full_path

if TYPE_CHECKING:
    from m21nets.api.reading import Source

MAX_MATRIX = 10_000  # pieces: 400 MB, and some minutes for folk tunes
ALIGNED_CELLS = 200_000_000  # pairs of notes; past it, only the likeliest pieces are aligned
_SHORTLIST = 100  # the least number of pieces that bridges may lead to
_NOTES_AT_ONCE = 1_000_000
_PATTERN_STEPS = 4  # as bytes, they make one 32-bit number
_TYPED_NOTES = re.compile(r"([A-Ga-g][#b-]*\d?[ ,]+)+[A-Ga-g][#b-]*\d?")


class SimilarPiece(NamedTuple):
    """A piece with a melody like the one asked about.

    Attributes
    ----------
    id, path, piece, title
        The piece, as in ``pieces.csv``; `piece` is its number in its file.
    score
        1 for the same tune, over 0.4 for a likely variant, and about 0.15 for an unrelated one.
    direct_score
        The score of the two alone. `score` is higher where a third piece is a variant of both.
    """

    id: int
    path: str
    piece: int
    title: str
    score: float
    direct_score: float

    def to_dict(self) -> dict[str, Any]:
        """Its fields by name.

        Returns
        -------
        dict
        """
        return self._asdict()


def similar(
    source: "Source",
    where: Where,
    top: int = 10,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[SimilarPiece]:
    """Find the pieces whose main melody is most like a source's, in any key and note values.

    Melodies are aligned on pitch, accent and length, after Van Kranenburg, Volk, Wiering and
    Veltkamp (2009). The first 400 notes of each count.

    Parameters
    ----------
    source
        A score, a music21 stream or a `Piece`. One that is named by its path is left out of its
        own list.
    where
        The results of `analyze_corpus`, or any source, folder or glob; one or a list.
    top
        How many pieces to give.
    part, bars
        Take the melody from these parts or bars of `source`.

    Returns
    -------
    list of SimilarPiece
        The most alike first.

    Examples
    --------
    >>> chorales = [f"corpus:bach/bwv{number}" for number in ("66.6", "269", "270", "271")]
    >>> similar("corpus:bach/bwv272", chorales)[0].path
    'corpus:bach/bwv271.mxl'
    """
    check_count("top", top)
    if isinstance(source, str) and _TYPED_NOTES.fullmatch(source) and not os.path.lexists(source):
        raise InputError(f"{source!r}: is no score; to find typed notes, use search, with errors")
    own = Melodies.of([melody_of(read(source, part=part, bars=bars))])
    shards = list(shards_of(where, "melody"))
    groups = [shard.melodies() for shard in shards]
    melodies = Melodies.join([own, *groups])
    first_of_shard = np.cumsum([1, *(len(group.lengths) for group in groups)])

    others = _worth_aligning(melodies, top + 1)
    direct = direct_scores(melodies, np.zeros_like(others), others)
    shortlist = np.argsort(-direct, kind="stable")[: max(_SHORTLIST, 3 * top)]
    others, direct = others[shortlist], direct[shortlist]
    bridges = bridges_of(direct, melodies.lengths[others])
    pairs = np.repeat(others[bridges], len(others)), np.tile(others, len(bridges))
    onward = direct_scores(melodies, *pairs).reshape(len(bridges), len(others))
    scores = bridged_scores(direct, direct[bridges], onward)

    found: list[SimilarPiece] = Results()
    for place in np.argsort(-scores, kind="stable")[: top + 1]:
        shard = int(np.searchsorted(first_of_shard, others[place], "right")) - 1
        (about,) = shards[shard].about([others[place] - first_of_shard[shard]]).values()
        if not _is_source(source, about["path"], about["piece"]):
            which = about["id"], about["path"], about["piece"], about["title"]
            score, direct_score = round(float(scores[place]), 4), round(float(direct[place]), 4)
            found.append(SimilarPiece(*which, score, direct_score))
    del found[top:]
    return found


def similarity_matrix(
    sources: Where,
    *,
    direct: bool = False,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Floats:
    """Score how alike the main melodies of all pairs of pieces are, as `similar` does.

    Parameters
    ----------
    sources
        A list of sources, a file of several pieces, a folder, a glob, or the results of
        `analyze_corpus`; up to 10,000 pieces.
    direct
        Score each pair alone. By default, a third piece that is a variant of both draws them
        closer, which tells families apart better.
    part, bars
        Take each melody from these parts or bars.

    Returns
    -------
    numpy.ndarray
        Square and symmetric, in the order of the pieces, with 1 on the diagonal.

    Examples
    --------
    >>> similarity_matrix([f"corpus:bach/bwv{n}" for n in (269, 270, 271)]).round(1)
    array([[1. , 0.2, 0.2],
           [0.2, 1. , 0.9],
           [0.2, 0.9, 1. ]])
    """
    melodies = Melodies.of([])
    for shard in shards_of(sources, "melody", part, bars):
        melodies = Melodies.join([melodies, shard.melodies()])
        if len(melodies.lengths) > MAX_MATRIX:
            raise InputError(
                f"a matrix takes {MAX_MATRIX:,} pieces at most; for more, `m21nets corpus` "
                "finds each piece's nearest pieces and its family"
            )
    matrix = direct_matrix(melodies)
    return (matrix if direct else bridged_matrix(matrix, melodies.lengths)).astype(np.float64)


def _worth_aligning(melodies: Melodies, least: int) -> Ints:
    """The other melodies; if they are very many, those with most patterns of the first."""
    lengths = melodies.lengths
    if lengths[0] * lengths[1:].sum() <= ALIGNED_CELLS:
        return np.arange(1, len(lengths))
    text = np.append(step_text(melodies), np.zeros(_PATTERN_STEPS, np.uint8))
    patterns: Ints = np.ndarray(len(melodies.notes), "<u4", text.data, strides=(1,))
    own = np.unique(patterns[: lengths[0]])
    shared = np.zeros(len(lengths))
    for group in np.array_split(np.arange(len(lengths)), -(-len(patterns) // _NOTES_AT_ONCE)):
        theirs = patterns[melodies.edges[group[0]] : melodies.edges[group[-1] + 1]]
        known = own.take(np.searchsorted(own, theirs), mode="clip") == theirs
        shared[group] = np.add.reduceat(known, melodies.edges[group] - melodies.edges[group[0]])
    likeliest = 1 + np.argsort(-(shared / np.sqrt(lengths))[1:], kind="stable")
    count = np.searchsorted(lengths[likeliest].cumsum() * lengths[0], ALIGNED_CELLS)
    return np.sort(likeliest[: max(int(count), least)])


def _is_source(source: object, path: str, number: int) -> bool:
    """Whether a source is the name of this very piece."""
    if not isinstance(source, str | os.PathLike):
        return False
    file, own_number = file_and_number(os.fspath(source))
    if path.startswith("example:"):  # which `locate` would download
        return file in (path, path.rpartition(".")[0])
    try:
        return number == (own_number or 1) and full_path(locate(file)) == full_path(locate(path))
    except M21NetsError:  # such as a name in another version of music21's corpus
        return False
