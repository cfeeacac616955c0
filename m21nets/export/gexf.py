"""GEXF 1.3, in which a map plays on Gephi's timeline."""

from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from m21nets.export.columns import Column, GephiGraph, for_gephi, xml_text
from m21nets.export.styles import Graph
from m21nets.numeric.arrays import Floats
from m21nets.storage import FilePath, atomic_write
from m21nets.transitions.graph import Map

type Spells = tuple[Floats, Floats]  # starts and ends, in order, never overlapping
_ALWAYS: Spells = (np.zeros(0), np.zeros(0))  # an element without spells is always shown


def write_gexf(graph: Graph, path: FilePath) -> None:
    """Write a graph for Gephi's timeline, on which a map's nodes appear whenever they sound.

    Parameters
    ----------
    graph
        A map, or any networkx graph. It is left unchanged.
    path
        The file to write.

    Examples
    --------
    >>> from m21nets import structure_map
    >>> write_gexf(structure_map("example:bwv847-opening"), "opening.gexf")
    """
    prepared = for_gephi(graph)
    spells = {}
    if isinstance(graph, Map):
        spells = {node: _merged(*graph.spans(node)) for node in graph}
    with atomic_write(path) as file:
        file.writelines(f"{line}\n".encode() for line in _lines(prepared, spells))


def _merged(starts: Floats, ends: Floats) -> Spells:
    """Gephi drops a spell that overlaps another, as the entries of a stretto do."""
    if not len(starts):
        return _ALWAYS
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order].round(6), np.maximum.accumulate(ends[order]).round(6)
    apart = starts[1:] >= ends[:-1]
    return starts[np.append(True, apart)], ends[np.append(apart, True)]


def _common(one: Spells, other: Spells) -> Spells:
    """The times at which both ends of an edge are shown."""
    first = np.searchsorted(one[1], other[0], "right")
    counts = np.searchsorted(one[0], other[1]) - first
    theirs = np.repeat(np.arange(len(counts)), counts)
    ours = np.arange(len(theirs)) + (first - np.cumsum(counts) + counts)[theirs]
    return np.maximum(one[0][ours], other[0][theirs]), np.minimum(one[1][ours], other[1][theirs])


def _lines(graph: GephiGraph, spells: Mapping[Hashable, Spells]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">'
    mode = 'mode="dynamic" timeformat="double"' if spells else 'mode="static"'
    yield f'<graph defaultedgetype="{"directed" if graph.directed else "undirected"}" {mode}>'
    for owner, columns in (("node", graph.node_columns), ("edge", graph.edge_columns)):
        yield f'<attributes class="{owner}" mode="static">'
        yield from (f'<attribute id="{c.id}" title="{c.title}" type="{c.type}"/>' for c in columns)
        yield "</attributes>"
    yield "<nodes>"
    for row, (node, style) in enumerate(graph.styles.items()):
        yield (
            f'<node id="{graph.ids[node]}" label="{xml_text(style.label)}">'
            f"{_values(graph.node_columns, row)}{_spells(spells.get(node, _ALWAYS))}"
            f'{_color(style.color)}<viz:position x="{style.x}" y="{style.y}" z="0.0"/>'
            f'<viz:size value="{style.size}"/></node>'
        )
    yield "</nodes>\n<edges>"
    for row, edge in enumerate(graph.edges):
        shown = _common(spells[edge.source], spells[edge.target]) if spells else _ALWAYS
        label = "" if edge.label is None else f' label="{xml_text(edge.label)}"'
        yield (
            f'<edge id="e{row}" source="{graph.ids[edge.source]}" target="{graph.ids[edge.target]}"'
            f' weight="{float(edge.weight)}"{label}>'
            f"{_values(graph.edge_columns, row)}{_spells(shown)}{_color(edge.color)}</edge>"
        )
    yield "</edges>\n</graph>\n</gexf>"


def _values(columns: list[Column], row: int) -> str:
    values = "".join(
        f'<attvalue for="{column.id}" value="{value}"/>'
        for column in columns
        if (value := column.values[row]) is not None
    )
    return values and f"<attvalues>{values}</attvalues>"


def _spells(spells: Spells) -> str:
    pairs = zip(spells[0].tolist(), spells[1].tolist(), strict=True)
    elements = "".join(f'<spell start="{start}" end="{end}"/>' for start, end in pairs)
    return elements and f"<spells>{elements}</spells>"


def _color(color: str) -> str:
    return '<viz:color r="{}" g="{}" b="{}"/>'.format(*bytes.fromhex(color[1:]))
