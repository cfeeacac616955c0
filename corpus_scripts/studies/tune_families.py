"""Tune families in a folk collection: how large they are, and how far they travel. Needs pandas.

python tune_families.py OUTPUT [PATH...]
"""

import sys
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import m21nets

SHOWN = 6
TITLE_CHARACTERS = 32


def main(output: str, *paths: str) -> None:
    run = m21nets.analyze_corpus(paths or "corpus:essenFolksong", output, only=["patterns"])
    pieces = pd.read_csv(run.folder / "pieces.csv", index_col="id", keep_default_na=False)
    pieces["book"] = [PurePath(path).stem for path in pieces["path"]]
    families = pieces.groupby("family").agg(
        tunes=("title", "size"),
        titles=("title", "nunique"),
        books=("book", "nunique"),
        commonest_title=("title", lambda titles: titles.mode()[0]),
    )
    families = families[families["tunes"] > 1]
    families.to_csv(run.folder / "families.csv")
    print(f"{families['tunes'].sum():,} of {len(pieces):,} tunes have a variant.")
    print(f"Families: {len(families):,}; in several books: {(families['books'] > 1).sum():,}.\n")
    if families.empty:
        return
    print(families.head(SHOWN).to_string(), "\n")

    # Family 1 is the largest. A family's most typical tune is the one most like all the others.
    members = pieces[pieces["family"].isin(families.index[:SHOWN])].sort_values("family")
    sources = [f"{tune.path}#{tune.piece}" for tune in members.itertuples()]
    matrix = m21nets.similarity_matrix(sources, direct=True)
    for family, rows in members.groupby("family").indices.items():
        typical = rows[matrix[np.ix_(rows, rows)].sum(axis=1).argmax()]
        opening = " ".join(m21nets.read(sources[typical]).note_names()[:10])
        print(f"Most typical of family {family}: {sources[typical]}, {opening} ...")
    draw(matrix, families.head(SHOWN), run.folder / "families.png")


def draw(matrix: np.ndarray, families: pd.DataFrame, path: Path) -> None:
    """The similarity of all members of some families; each family is a dark square."""
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.add_subplot()
    figure.colorbar(axes.imshow(matrix, "Blues", vmin=0, vmax=1), label="similarity")
    middles = families["tunes"].cumsum() - families["tunes"] / 2 - 0.5
    titles = families["commonest_title"].astype(str).str[:TITLE_CHARACTERS]
    axes.set_xticks(middles, families.index)
    axes.set_yticks(middles, [f"{title}  {n}" for n, title in titles.items()], parse_math=False)
    axes.set_xlabel("family")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
