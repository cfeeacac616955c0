"""Maps of the Prelude and Fugue in C minor, BWV 847, for Gephi.

python bwv847_maps.py OUTPUT [SOURCE...]
"""

import sys
from pathlib import Path

import m21nets

PIECES = ["example:bwv847-prelude", "example:bwv847-fugue"]


def main(output: str, *sources: str) -> None:
    for source in sources or PIECES:
        piece = m21nets.read(source)
        stem = Path(output, Path(piece.origin).stem)
        print(f"{piece.name}: {len(piece)} notes in {m21nets.find_key(piece)}")

        # On intervals, entries in other keys share a node.
        graph = m21nets.transition_map(piece)
        m21nets.write_graphml(graph, f"{stem}-intervals.graphml")
        m21nets.write_gexf(graph, f"{stem}-timeline.gexf")
        for _, node in graph.nodes(data=True):
            if node["role"] == "motif":
                print(f"  motif {node['motif']}: {node['label']}, {node['entries']} times")

        # On the grid, all that sounds at a tick is one symbol, so only exact returns are repeats.
        m21nets.write_graphml(m21nets.transition_map(piece, "grid"), f"{stem}-grid.graphml")


if __name__ == "__main__":
    main(*sys.argv[1:])
