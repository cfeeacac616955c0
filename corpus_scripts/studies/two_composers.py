"""The progressions and modulations that set two composers apart. Needs pandas.

python two_composers.py OUTPUT [ONE OTHER]
"""

import sys
from pathlib import Path

import pandas as pd

import m21nets

SHOWN = 8


def main(output: str, one: str = "corpus:bach", other: str = "corpus:monteverdi") -> None:
    # Each composer is analysed once, and both comparisons use what was kept.
    runs = {}
    for source in (one, other):
        name = Path(source.removeprefix("corpus:")).name
        analyses = ["keys", "local-keys", "harmony", "patterns"]
        runs[name] = m21nets.analyze_corpus(source, Path(output, name), only=analyses)

    for subject, viewpoint in {"progressions": "numeral", "modulations": "relative-key"}.items():
        comparison = m21nets.compare(runs, viewpoint, output=Path(output, subject), top=SHOWN)
        print(f"Distinctive {subject}:", *comparison.patterns or ["none"], "", sep="\n")

    pieces = pd.concat({name: m21nets.to_dataframe(run) for name, run in runs.items()})
    totals = pieces.groupby(level=0)[["bars", "key_changes", "cadences", "chords"]].sum()
    rates = totals.drop(columns="bars").div(totals["bars"] / 100, axis=0)
    print("In 100 bars:", rates.round(1), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
