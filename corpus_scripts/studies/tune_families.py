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
MEMBERS = 20  # of each family that is shown
TITLE_CHARACTERS = 36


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
    members = pieces[pieces["family"].isin(families.index[:SHOWN])].sample(frac=1, random_state=0)
    members = members.groupby("family").head(MEMBERS).sort_values("family", kind="stable")
    sources = [f"{tune.path}#{tune.piece}" for tune in members.itertuples()]
    matrix = m21nets.similarity_matrix(sources, direct=True)
    labels = {}
    for family, rows in members.groupby("family").indices.items():
        typical = rows[matrix[np.ix_(rows, rows)].sum(axis=1).argmax()]
        opening = " ".join(m21nets.read(sources[typical]).note_names()[:10])
        print(f"Most typical of family {family}: {sources[typical]}, {opening} ...")
        labels[rows.mean()] = f"{str(members['title'].iloc[typical])[:TITLE_CHARACTERS]}  {family}"
    draw(matrix, labels, run.folder / "families.png")


def draw(matrix: np.ndarray, labels: dict[float, str], path: Path) -> None:
    """The similarity of the members of some families; each family is a dark square."""
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(matrix, "Blues", aspect="auto", interpolation="nearest", vmin=0, vmax=1)
    figure.colorbar(image, label="similarity")
    axes.set_xticks(list(labels), range(1, len(labels) + 1))
    axes.set_yticks(list(labels), labels.values(), parse_math=False)
    axes.set_xlabel("family")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
