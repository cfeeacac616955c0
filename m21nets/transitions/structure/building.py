"""Choosing the nodes of a structure map, and joining them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import networkx as nx

from m21nets.errors import OptionError, check_count
from m21nets.form.results import Form
from m21nets.motifs.results import KINDS, Motif, Occurrence
from m21nets.numeric.arrays import Ints, sorted_distinct
from m21nets.score.piece import Piece
from m21nets.transitions.labels import PLACES_LISTED, distinct, listing, short_title
from m21nets.transitions.selection import STRUCTURE_NODES
from m21nets.transitions.structure.cells import choose_cells
from m21nets.transitions.structure.figures import choose_figures, with_variants_marked
from m21nets.transitions.structure.graph import StructureMap
from m21nets.transitions.structure.lines import Lines, Pattern
from m21nets.transitions.structure.links import Parts, find_parts, passage_links
from m21nets.transitions.structure.motifs import (
    explained_by,
    head_of,
    imitative_places,
    motif_patterns,
    variants_of,
)
from m21nets.transitions.structure.names import pattern_names
from m21nets.transitions.structure.passages import (
    Passage,
    passage_at,
    passages_of_forms,
    passages_of_pieces,
)

MOST_NODES = 1000
# The most nodes of each sort in a map of the default size. Figures take the rest.
_PASSAGES, _MOTIFS, _VARIANTS, _CELLS = 8, 5, 3, 4
_NODES_FOR_A_FORM = 3  # a piece and two segments
_MOTIFS_WITH_VARIANTS = 3
_RECURRING = 2  # occurrences


def structure_map(
    pieces: Sequence[Piece],
    motifs: Sequence[Motif],
    form_of: Callable[[Piece], Form],
    max_nodes: int = STRUCTURE_NODES,
    min_count: int = 2,
    top: int | None = None,
) -> StructureMap:
    """The map of some pieces; `form_of` is asked only if they are few enough to show segments."""
    check_options(max_nodes, min_count, top)
    min_count = max(min_count, _RECURRING)
    room = min(_allowed(_PASSAGES, max_nodes), max(max_nodes // 2, 1))
    if _NODES_FOR_A_FORM * len(pieces) <= room:
        passages = passages_of_forms(list(map(form_of, pieces)), room)
    else:
        passages = passages_of_pieces(pieces, room)
    lines = Lines(pieces)
    frequent = [motif for motif in motifs if len(motif.occurrences) >= min_count]
    shown = frequent[: top or _allowed(_MOTIFS, max_nodes)]
    patterns = _choose(lines, shown, max_nodes - len(passages), max_nodes, min_count)
    return _join(lines, find_parts(lines, patterns), passages)


def check_options(max_nodes: int, min_count: int, top: int | None) -> None:
    """Refuse the options of a structure map before any work is done."""
    check_count("max_nodes", max_nodes)
    check_count("min_count", min_count)
    if top is not None:
        check_count("top", top)
    if max_nodes > MOST_NODES:
        raise OptionError(f"max_nodes is {max_nodes}: a structure map has at most {MOST_NODES:,}")


def _allowed(by_default: int, max_nodes: int) -> int:
    """How many nodes of a sort a map may have. A small map gives up its figures first."""
    return max(round(by_default * math.sqrt(max_nodes / STRUCTURE_NODES)), 1)


def _choose(
    lines: Lines, motifs: Sequence[Motif], room: int, max_nodes: int, min_count: int
) -> list[Pattern]:
    """At most `room` patterns."""
    themes = motif_patterns(lines, motifs)[:room]
    most_cells = min(_allowed(_CELLS, max_nodes), room - len(themes))
    room -= len(themes) + most_cells
    heads = [head for theme in themes[: min(room, 1)] if (head := head_of(lines, theme))]
    variants = [
        form for theme in themes[:_MOTIFS_WITH_VARIANTS] for form in variants_of(lines, theme)
    ]
    if min_count > _RECURRING:  # by default, a subject's answer is shown even if it comes once
        heads = [head for head in heads if len(head.first) >= min_count]
        variants = [variant for variant in variants if len(variant.first) >= min_count]
    variants = variants[: min(_allowed(_VARIANTS, max_nodes), room - len(heads))]
    imitative = imitative_places(lines, themes)
    figures = choose_figures(
        lines,
        explained_by(lines, themes, imitative),
        imitative,
        most=room - len(heads) - len(variants),
        min_count=min_count,
        detail=max(max_nodes / STRUCTURE_NODES, 1),  # a larger map is asked for to see more
    )
    figures = with_variants_marked(lines, themes, figures)
    cells = choose_cells(lines, heads + themes + figures, most_cells, min_count)
    return cells + heads + themes + variants + figures


def _join(lines: Lines, parts: Parts, passages: list[Passage]) -> StructureMap:
    patterns = list(parts)
    listers = [partial(_least_changed_first, lines, pattern) for pattern in patterns]
    graph = StructureMap.of(lines.pieces, [*listers, *(p.occurrences for p in passages)])
    names = pattern_names(lines, patterns)
    titles = [short_title(passage.name) for passage in passages]
    labels = distinct([*(names[pattern] for pattern in patterns), *titles])
    about = [*map(partial(_about_pattern, lines), patterns), *map(_about_passage, passages)]
    graph.add_nodes_from(
        (node, {"label": label, **attributes})
        for node, (label, attributes) in enumerate(zip(labels, about, strict=True))
    )
    node = {item: number for number, item in enumerate([*patterns, *passages])}
    for pattern in patterns:
        if pattern.kind == "variant" and pattern.source:
            graph.add_edge(
                node[pattern.source], node[pattern], relation="variant", change=pattern.change
            )
        for part, offsets in parts[pattern]:
            where = ", ".join(f"{at + 1}–{at + part.length}" for at in offsets)
            graph.add_edge(
                node[part],
                node[pattern],
                relation="part",
                count=len(offsets),
                where=f"notes {where}",
            )
    for pattern, number, first in passage_links(lines, parts, passage_at(lines, passages)):
        where = _where(lines, first)
        graph.add_edge(
            node[pattern], node[passages[number]], relation="part", count=len(first), where=where
        )
    for passage in passages:
        if passage.within:
            shown = {name: graph.nodes[node[passage]][name] for name in ("count", "where")}
            graph.add_edge(node[passage], node[passage.within], relation="part", **shown)
    _set_levels(graph)
    return graph


def _least_changed_first(lines: Lines, pattern: Pattern) -> list[Occurrence]:
    statement, *others = lines.occurrences(pattern)
    return [statement, *sorted(others, key=lambda each: KINDS.index(each.kind))]


def _set_levels(graph: StructureMap) -> None:
    """Every edge rises, from level 0; segments and pieces lie above all patterns."""
    for level, generation in enumerate(nx.topological_generations(graph)):
        nx.set_node_attributes(graph, dict.fromkeys(generation, level), "level")
    kinds = dict(graph.nodes(data="kind"))
    patterns = [graph.nodes[n]["level"] for n in graph if kinds[n] not in ("segment", "piece")]
    above = max(patterns, default=-1) + 1
    levels = {"segment": above, "piece": above + ("segment" in kinds.values())}
    for node, kind in kinds.items():
        graph.nodes[node]["level"] = levels.get(kind, graph.nodes[node]["level"])


def _about_pattern(lines: Lines, pattern: Pattern) -> dict[str, Any]:
    piece, rows = lines.notes_at(lines.statement(pattern))
    earliest = lines.in_order(pattern.first)[0]
    return {
        "kind": pattern.kind,
        "role": pattern.role,
        "motif": pattern.motif,
        "count": len(pattern.first),
        "notes": " ".join(piece.note_names(rows)),
        **_first_place(lines.pieces[lines.piece[earliest]], float(lines.onset[earliest])),
        "where": _where(lines, pattern.first),
    }


def _about_passage(passage: Passage) -> dict[str, Any]:
    piece, segments = passage.pieces[0], passage.segments
    about = {
        "kind": passage.kind,
        "role": passage.role,
        "motif": 0,
        "count": len(segments or passage.pieces),
        **_first_place(piece, segments[0].start if segments else float(piece.timing.onset[0])),
    }
    if segments:
        return about | {"bar": segments[0].bar, "where": _joined([s.place for s in segments])}
    return about | {"where": piece.length_text if len(passage.pieces) == 1 else ""}


def _first_place(piece: Piece, time: float) -> dict[str, Any]:
    return {"piece": piece.name, **piece.position(time)._asdict()}


def _where(lines: Lines, places: Ints) -> str:
    """The first few places: "bars 1, 3, 7", or with several pieces, those of each by name."""
    listed, by_piece = lines.in_order(places)[:PLACES_LISTED], []
    for number in sorted_distinct(lines.piece[listed]).tolist():
        piece, own = lines.pieces[number], listed[lines.piece[listed] == number]
        if piece.metred:
            texts = [f"bar {bar}" for bar in piece.notes["bar"][lines.row[own]].tolist()]
        else:
            texts = [f"{time:.1f} s" for time in piece.tempo_map.seconds(lines.onset[own]).tolist()]
        name = f"{piece.name}: " * (len(lines.pieces) > 1)
        by_piece.append(name + _joined(list(dict.fromkeys(texts))))
    return listing(by_piece, len(places) - len(listed))


def _joined(places: Sequence[str]) -> str:
    """Places with their unit said once.

    >>> _joined(["bar 3", "bars 7–8"]), _joined(["1.5 s", "4.0 s"])
    ('bars 3, 7–8', '1.5, 4.0 s')
    """
    if len(places) == 1:
        return places[0]
    if places[0].startswith("bar"):
        return "bars " + ", ".join(place.split()[1] for place in places)
    return ", ".join(place.split()[0] for place in places) + " s"
