"""Modes in collections of folk tunes, and tunes that several of them print. Needs pandas.

python folk_tunes.py OUTPUT [PATH...]
"""

import sys
from pathlib import PurePath

import networkx as nx
import pandas as pd

import m21nets

COLLECTIONS = ["corpus:oneills1850", "corpus:ryansMammoth", "corpus:airdsAirs"]
SAME_TUNE = 0.9  # the similarity of two settings that differ in a few notes at most


def main(output: str, *paths: str) -> None:
    run = m21nets.analyze_corpus(paths or COLLECTIONS, output, only=["keys", "patterns"])
    pieces = pd.read_csv(run.folder / "pieces.csv", index_col="id")
    pieces["collection"] = [PurePath(path).parent.name for path in pieces["path"]]
    print(pd.crosstab(pieces["collection"], pieces["mode"], normalize="index").round(2), "\n")

    links = nx.read_graphml(run.folder / "pieces.graphml", node_type=int).edges(data="weight")
    for one, other, weight in sorted(links, key=lambda link: -link[2]):
        first, second = pieces.loc[one], pieces.loc[other]
        if weight >= SAME_TUNE and first["collection"] != second["collection"]:
            tunes = (f"{tune['title']} ({tune['collection']})" for tune in (first, second))
            print(f"{weight:.2f}", " = ".join(tunes))


if __name__ == "__main__":
    main(*sys.argv[1:])
