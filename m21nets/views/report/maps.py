"""The two maps of a report: each as a picture, and as the nodes and edges that can be chosen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from m21nets.analysis import Analysis
from m21nets.export.styles import segment_colors
from m21nets.transitions.graph import Map
from m21nets.transitions.maps import transition_map
from m21nets.views.maps.drawing import MOST_CARDS, has_cards
from m21nets.views.maps.svg import map_svg
from m21nets.views.report.occurrences import NoteLists
from m21nets.views.text import with_signs


def maps_data(analysis: Analysis, lists: NoteLists) -> dict[str, Any]:
    """Those of the maps that have nodes. Nodes are numbered from 0 in both."""
    maps = {}
    if has_cards(analysis.structure):
        maps["structure"] = _structure_map(analysis, lists)
    if analysis.map:
        maps["transition"] = _transition_map(analysis, lists)
    return maps


def _drawn(graph: Map, edge_attribute: str) -> dict[str, Any]:
    return {"svg": map_svg(graph), "edges": list(graph.edges(data=edge_attribute))}


def _structure_map(analysis: Analysis, lists: NoteLists) -> dict[str, Any]:
    graph, onsets = analysis.structure, analysis.piece.timing.onset
    # A segment's own words for its place leave out its upbeat, which its notes cannot tell.
    places = {
        tuple(np.searchsorted(onsets, [segment.start, segment.end])): segment.place
        for _, segment in analysis.form.walk()
    }
    nodes, colors = [], segment_colors(graph)
    for node, attributes in graph.nodes(data=True):
        statement_first = graph.occurrences(node)
        in_order = sorted(statement_first, key=lambda occurrence: occurrence.start)
        listed = list(map(lists.of_occurrence, in_order))
        if attributes["kind"] == "segment":
            for entry, occurrence in zip(listed, in_order, strict=True):
                entry["place"] = places.get((occurrence.notes[0], occurrence.notes[-1] + 1))
        nodes.append(
            _named(attributes, "notes", is_motif=attributes["kind"] == "motif")
            | {"occurrences": listed, "statement": in_order.index(statement_first[0])}
            | {"segmentColor": colors.get(node)}
        )
    return {**_drawn(graph, "relation"), "nodes": nodes}


def _transition_map(analysis: Analysis, lists: NoteLists) -> dict[str, Any]:
    graph = analysis.map
    if len(graph) > MOST_CARDS:
        graph = transition_map(analysis.network, MOST_CARDS, analysis.motifs)
    nodes = [
        _named(attributes, "pattern", is_motif=attributes["role"] == "motif")
        | {name: attributes[name] for name in ("level", "count")}
        | {"row": int(graph.cells.row[node])}
        for node, attributes in graph.nodes(data=True)
    ]
    return {
        **_drawn(graph, "port"),
        "nodes": nodes,
        "fullSize": len(analysis.map),
        "viewpoint": "+".join(analysis.viewpoint.names),
        "symbols": lists.of_network(graph.network),
    }


def _named(attributes: Mapping[str, Any], in_full: str, *, is_motif: bool) -> dict[str, Any]:
    """A node's name, its attribute `in_full` if that says more, and its motif."""
    name = with_signs(attributes.get("name", attributes["label"]))
    label = with_signs(attributes.get(in_full, ""))
    names = {"name": name, "label": "" if label == name else label}
    return {**names, "motif": attributes["motif"], "isMotif": is_motif}
