"""The traditional maps of keys, and the modulations that nearness on a map suggests."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m21nets.errors import InputError, check_count
from m21nets.numeric.arrays import Floats
from m21nets.scales.tasks import MAJOR_AND_MINOR, TRIADS, Kinds, transposed_sets
from m21nets.score.key import Key
from m21nets.score.pitch import PITCH_CLASS_NAMES

if TYPE_CHECKING:
    import networkx as nx


class ScaleMap(NamedTuple):
    """Where each scale lies, by name, and the share of the variance that the map explains."""

    points: dict[str, Floats]
    explained: float


class Modulation(NamedTuple):
    """A key to move to."""

    key: str
    semitones: int  # from the old tonic up to the new
    distance: float


def scale_map(dimensions: int = 2, kinds: Kinds = MAJOR_AND_MINOR) -> ScaleMap:
    """Classical multidimensional scaling; two scales are as far apart as the notes they differ by.

    Parameters
    ----------
    dimensions
        How many axes the map has.
    kinds
        The kinds of scale or chord by name, each as its notes on C.

    Returns
    -------
    ScaleMap
        The `points` by name, and the share of the variance that is `explained`.

    Examples
    --------
    >>> round(scale_map(2).explained, 3)
    0.581
    """
    check_count("dimensions", dimensions)
    sets = transposed_sets(kinds)
    notes = np.array(list(sets.values()))
    distances = np.abs(notes[:, None] - notes).sum(axis=-1) / 2  # 7 - shared notes, for scales
    centring = np.eye(len(notes)) - 1 / len(notes)
    variances, axes = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    variances, axes = variances[::-1], axes[:, ::-1]
    positive = variances[variances > 1e-9]
    if dimensions > len(positive):
        raise InputError(f"these scales span {len(positive)} dimensions: ask for no more")
    points = _oriented(axes, positive)[:, :dimensions] * np.sqrt(positive[:dimensions])
    explained = float(positive[:dimensions].sum() / positive.sum())
    return ScaleMap(dict(zip(sets, points, strict=True)), explained)


def _oriented(axes: Floats, variances: Floats) -> Floats:
    """Axes of equal variance can be turned at will, and each machine turns them its own way.

    Fix them by aiming each at the first scale that still has a part in their space.
    """
    fixed: list[Floats] = []
    for group in np.split(
        np.arange(len(variances)), np.flatnonzero(np.diff(variances) < -1e-6) + 1
    ):
        remaining = axes[:, group] @ axes[:, group].T
        for _ in group:
            scale = int((remaining.diagonal() > 1e-9).argmax())
            fixed.append(remaining[scale] / np.sqrt(remaining[scale, scale]))
            remaining = remaining - np.outer(fixed[-1], fixed[-1])
    return np.transpose(fixed)


def tonnetz() -> "nx.Graph[str]":
    """Hook's Tonnetz: the 24 major and minor triads, linked where they share two notes.

    Nodes carry `root` (a pitch class) and `quality`; edges carry `relation`: P for parallel,
    R for relative, L for leading-tone exchange.

    Returns
    -------
    networkx.Graph

    Examples
    --------
    >>> sorted(tonnetz()["C major"])
    ['A minor', 'C minor', 'E minor']
    """
    import networkx as nx

    triads = transposed_sets({quality: TRIADS[quality] for quality in ("major", "minor")})
    graph: nx.Graph[str] = nx.Graph()
    for index, name in enumerate(triads):
        graph.add_node(name, root=index % 12, quality=name.split()[1])
    for major, minor in combinations(triads, 2):
        if triads[major] @ triads[minor] == 2:
            step = (graph.nodes[minor]["root"] - graph.nodes[major]["root"]) % 12
            graph.add_edge(major, minor, relation={0: "P", 9: "R", 4: "L"}[step])
    return graph


def modulations(key: Key | str, space: "Mapping[str, Floats] | nx.Graph[str]") -> list[Modulation]:
    """The other keys of a space, nearest first.

    Parameters
    ----------
    key
        The key to leave.
    space
        ``hidden_unit_space(network)`` or ``scale_map().points``, where distance is a straight line;
        or ``tonnetz()``, where it is a count of links.

    Returns
    -------
    list of Modulation
        Each has a `key`, the `semitones` up to its tonic, and its `distance`.

    Examples
    --------
    >>> [move.key for move in modulations("B minor", tonnetz())[:3]]
    ['B major', 'D major', 'G major']
    """
    parsed = Key.parse(key)
    start = f"{PITCH_CLASS_NAMES[parsed.tonic_pc]} {parsed.mode}"
    if start not in space:
        start = start.replace("harmonic ", "")
    if start not in space:
        raise InputError(f"{parsed} is not on this map: choose a key like {next(iter(space))}")
    away: Mapping[str, float]
    if isinstance(space, Mapping):
        away = {name: math.dist(point, space[start]) for name, point in space.items()}
    else:
        import networkx as nx

        away = nx.single_source_shortest_path_length(space, start)
    moves = [
        Modulation(
            name, (PITCH_CLASS_NAMES.index(name.split()[0]) - parsed.tonic_pc) % 12, float(d)
        )
        for name, d in away.items()
        if name != start
    ]
    return sorted(moves, key=lambda move: (round(move.distance, 9), move.semitones, move.key))
