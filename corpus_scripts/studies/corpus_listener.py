"""An autoassociator that learns its keys from a corpus, and what it then expects. Needs pandas.

python corpus_listener.py OUTPUT [PATH...]
"""

import sys

import numpy as np
import pandas as pd

import m21nets

NAMES = np.array(["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"])


def main(output: str, *paths: str) -> None:
    run = m21nets.analyze_corpus(paths or "corpus:bach", output, only=["keys"])
    pieces = pd.read_csv(run.folder / "pieces.csv")
    tonal = pd.read_csv(run.folder / "composites.csv").filter(regex=r"^pc\d").to_numpy()

    # Turned to the tonic, the major pieces can be averaged; the mean is then set on every tonic.
    tonics = [m21nets.Key.parse(key).tonic_pc for key in pieces["key"]]
    modal = np.array([np.roll(row, -tonic) for row, tonic in zip(tonal, tonics, strict=True)])
    major = modal[pieces["mode"] == "major"]
    keys = [np.roll(major.mean(axis=0), tonic) for tonic in range(12)]
    listener = m21nets.Autoassociator(seed=0).fit(keys)
    listener.save(run.folder / "listener.npz")
    print(f"Learned from {len(major)} major pieces in {listener.epochs} epochs.")

    for heard in ("D E F G A B", "C G", "G B D F"):
        expected = listener.expect(heard)
        print(f"After {heard} it expects", *NAMES[np.argsort(-expected)[:7]])


if __name__ == "__main__":
    main(*sys.argv[1:])
