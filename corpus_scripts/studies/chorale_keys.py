"""Keys, modes and modulations in Bach's chorales. Needs pandas.

python chorale_keys.py OUTPUT [PATH...]
"""

import sys

import pandas as pd

import m21nets

DEGREES = ["I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII"]


def degree(key: str, home: str) -> str:
    """A key as a Roman numeral over the home tonic, in lower case if it is minor."""
    local = m21nets.Key.parse(key)
    numeral = DEGREES[(local.tonic_pc - m21nets.Key.parse(home).tonic_pc) % 12]
    return numeral if local.quality == "major" else numeral.lower()


def main(output: str, *paths: str) -> None:
    run = m21nets.analyze_corpus(paths or "corpus:bach", output, only=["keys", "local-keys"])
    pieces = pd.read_csv(run.folder / "pieces.csv", index_col="id")
    print(pieces.groupby("mode")["key_changes"].agg(pieces="size", mean_changes="mean"), "\n")

    spans = pd.read_csv(run.folder / "local_keys.csv")
    spans = spans.join(pieces[["key", "mode"]].add_prefix("home_"), on="id")
    spans["degree"] = list(map(degree, spans["key"], spans["home_key"], strict=True))
    spans["quarters"] = spans["end"] - spans["start"]
    shares = pd.crosstab(
        spans["degree"], spans["home_mode"], spans["quarters"], aggfunc="sum", normalize="columns"
    )
    shares.to_csv(run.folder / "time_on_each_degree.csv")
    print("Share of time in the key on each degree:", shares.round(2), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
