"""Plots of a source. Each draws on the matplotlib axes `ax`, or on new ones, and returns them.

Where x is time, it is in quarter notes and marked with bar numbers.
"""

import networkx as nx
from matplotlib.axes import Axes

from m21nets.api.keys import find_key, local_keys
from m21nets.api.motifs import find_motifs
from m21nets.api.reading import Source, read
from m21nets.api.sources import Sources
from m21nets.api.transitions import transition_map
from m21nets.export.styles import Graph
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.transitions.network import TRNetwork
from m21nets.views.plots import composites, graph, keys, motifs


def plot_composite(
    source: Source,
    ax: Axes | None = None,
    *,
    key: Key | str | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """The share of each pitch class, from the tonic up. `key` overrules the key that is found."""
    piece = read(source, part=part, bars=bars)
    return composites.draw_composite(piece, Key.parse(key or find_key(piece)), ax)


def plot_temporal_composites(
    source: Source,
    ax: Axes | None = None,
    *,
    half_life: float | None = 4.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """What still rings at each moment, with `half_life` in quarter notes."""
    piece = read(source, part=part, bars=bars)
    return composites.draw_temporal_composites(piece, find_key(piece), half_life, ax)


def plot_keyscape(
    source: Source,
    ax: Axes | None = None,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """The key of every stretch of the piece: single beats at the bottom, the whole at the top."""
    return keys.draw_keyscape(read(source, part=part, bars=bars), ax)


def plot_local_keys(
    source: Source,
    ax: Axes | None = None,
    *,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """The keys that the piece passes through; `sensitivity` is that of `local_keys`."""
    piece = read(source, part=part, bars=bars)
    return keys.draw_local_keys(piece, local_keys(piece, sensitivity=sensitivity), ax)


def plot_motifs(
    source: Source,
    ax: Axes | None = None,
    *,
    top: int = 4,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """A piano roll on which the `top` motifs are coloured."""
    piece = read(source, part=part, bars=bars)
    return motifs.draw_motifs(piece, find_motifs(piece, top=top), ax)


def plot_map(source: "Sources | TRNetwork | Graph", ax: Axes | None = None) -> Axes:
    """The transition map of a source or network, or any networkx graph.

    For another viewpoint, size or excerpt, pass what `transition_map` returns.
    """
    return graph.draw_graph(source if isinstance(source, nx.Graph) else transition_map(source), ax)
