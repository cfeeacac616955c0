"""Plots of a source. Each draws on the matplotlib axes `ax`, or on new ones, and returns them.

Where x is time, it is in quarter notes and marked with bar numbers, or with seconds if the
metre is unknown.
"""

from collections.abc import Callable
from typing import Any

import networkx as nx
from matplotlib.axes import Axes

from m21nets.api.keys import find_key, local_keys
from m21nets.api.motifs import find_motifs
from m21nets.api.reading import Source, read
from m21nets.api.sources import Sources
from m21nets.api.transitions import structure_map, transition_map
from m21nets.errors import OptionError
from m21nets.export.styles import Graph
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.viewpoint import ViewpointChoice
from m21nets.views.plots import composites, graph, keys, motifs


def plot_composite(
    source: Source,
    ax: Axes | None = None,
    *,
    key: Key | str | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """Plot the share of each pitch class, from the tonic up.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    key
        Overrules the key that is found.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_composite("example:bwv847-opening", Figure().subplots())
    >>> ax.get_xticklabels()[0].get_text()
    'C'
    """
    piece = read(source, part=part, bars=bars)
    return composites.draw_composite(piece, Key.parse(find_key(piece) if key is None else key), ax)


def plot_temporal_composites(
    source: Source,
    ax: Axes | None = None,
    *,
    half_life: float | None = 4.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """Plot the pitch classes that still ring at each moment: Bharucha's temporal composites.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_temporal_composites("example:bwv847-opening", Figure().subplots())
    >>> ax.get_xlabel()
    'Bar'
    """
    piece = read(source, part=part, bars=bars)
    return composites.draw_temporal_composites(piece, find_key(piece), half_life, ax)


def plot_keyscape(
    source: Source,
    ax: Axes | None = None,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """Plot the key of every stretch: single beats at the bottom, the whole piece at the top.

    The picture is Craig Sapp's keyscape, with our own local keys.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_keyscape("example:bwv847-opening", Figure().subplots())
    >>> ax.get_ylabel()
    'Length of the window, in bars'
    """
    return keys.draw_keyscape(read(source, part=part, bars=bars), ax)


def plot_local_keys(
    source: Source,
    ax: Axes | None = None,
    *,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """Plot the keys that the piece passes through, with a row for each.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    sensitivity
        As for `local_keys`: the higher, the more readily the key changes.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_local_keys("example:bwv847-opening", Figure().subplots(), bars=(1, 4))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['C minor']
    """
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
    """Plot a piano roll on which the motifs are coloured.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    top
        How many motifs to colour.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_motifs("example:bwv847-opening", Figure().subplots(), top=2)
    >>> len(ax.get_legend().get_texts())
    2
    """
    piece = read(source, part=part, bars=bars)
    return motifs.draw_motifs(piece, find_motifs(piece, top=top), ax)


def plot_map(
    source: Sources | TRNetwork | Graph,
    ax: Axes | None = None,
    *,
    structure: bool = False,
    viewpoint: ViewpointChoice | None = None,
    max_nodes: int | None = None,
    top: int | None = None,
    min_count: int | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Axes:
    """Draw a map, with its melodic patterns on small staves; or any networkx graph.

    Parameters
    ----------
    source
        A map or another graph; or a score, several scores or a network to make a map of.
    ax
        The matplotlib axes to draw on; by default, those of a new figure.
    structure
        Draw the source's `structure_map` instead of its `transition_map`.
    viewpoint, max_nodes, top, min_count
        As for those two; a structure map takes no viewpoint.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_map("example:bwv847-opening", Figure().subplots(), structure=True)
    >>> "is part of" in [text.get_text() for text in ax.texts]
    True
    """
    sizes = {"max_nodes": max_nodes, "top": top, "min_count": min_count}
    options: dict[str, Any] = {"viewpoint": viewpoint, "part": part, "bars": bars, **sizes}
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, nx.Graph):
        if given:
            raise OptionError(f"the graph is already made: give {', '.join(given)} when making it")
        return graph.draw_graph(source, ax)
    if structure and (viewpoint is not None or isinstance(source, TRNetwork)):
        raise OptionError("a structure map is made from scores, and takes no viewpoint or network")
    make: Callable[..., Graph] = structure_map if structure else transition_map
    return graph.draw_graph(make(source, **given), ax)
