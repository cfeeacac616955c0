"""How well the default listener foresees real music.

``python -m corpus_scripts.evaluate_expectations KEYS``, where KEYS is the folder of labelled key
data with its ``splits.tsv``. Only the ``dev`` rows are read; the settings were chosen on ``train``.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import m21nets
from benchmarks.timing import print_table
from m21nets.composites.by_bar import sounding_by_bar
from m21nets.composites.listening import listen_by_bar
from m21nets.composites.patterns import peaking_at_one

SOURCES = ("bach-chorales", "when-in-rome", "pop909")
HEADER = ("Source", "Pieces", "Bits", "Bits, composite alone", "Implied notes", "Other notes")
ECHO_FLOOR = 0.05  # the best for the composite alone


def measure(piece):
    """A value for each note, or for each pitch class that a bar lacks."""
    heard = m21nets.temporal_composites(piece, times=piece.notes["onset"]).composites
    odds = peaking_at_one(heard) + ECHO_FLOOR
    echo = np.log2(odds.sum(axis=1) / odds[np.arange(len(piece)), piece.notes["pitch"] % 12])
    sounding = sounding_by_bar(piece)
    implied = np.zeros_like(sounding)
    for row, bar in zip(implied, listen_by_bar(piece), strict=True):
        row[[note.pitch_class for note in bar.implied]] = True
    others = ~sounding & ~implied & sounding.any(axis=1, keepdims=True)
    comes_next = sounding[1:]
    return m21nets.surprise(piece), echo, comes_next[implied[:-1]], comes_next[others[:-1]]


def summary(source, pieces):
    bits, echo, implied, others = (np.concatenate(v).mean() for v in zip(*pieces, strict=True))
    return source, len(pieces), f"{bits:.2f}", f"{echo:.2f}", f"{implied:.0%}", f"{others:.0%}"


def main(keys):
    results = defaultdict(list)
    with (keys / "splits.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["split"] == "dev" and row["source"] in SOURCES:
                results[row["source"]].append(measure(m21nets.read(keys / row["path"])))
    print_table(HEADER, (summary(source, results[source]) for source in SOURCES))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
