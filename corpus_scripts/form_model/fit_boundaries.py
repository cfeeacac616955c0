"""Fit the weights of the cues to a new phrase or section, and print them.

    python -m corpus_scripts.form_model.fit_boundaries DATA phrase|section

The odds of a phrase are a cue to a section, so put their weights in place first.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import m21nets
from corpus_scripts.form_model.dataset import PHRASE_LABELS, SECTION_LABELS
from m21nets.form.bars import describe_bars
from m21nets.form.outline import Outline
from m21nets.score.bars import bar_and_beat

LABELS = {"phrase": PHRASE_LABELS, "section": SECTION_LABELS}
MOST_BARS = 2500  # a larger collection counts only as this many, lest it drown the others


def examples(level, piece, starts):
    """The cues at each labelled bar, and whether it is a start."""
    analysis = m21nets.analyze(piece)
    outline = Outline(describe_bars(piece, analysis.local_keys, analysis.cadences))
    cues = outline.phrase_cues if level == "phrase" else outline.section_cues
    for row, number in enumerate(bar_and_beat(piece.bars, outline.bars.downbeat)[0].tolist()):
        if number in starts:
            yield {name: values[row] for name, values in cues.items()}, starts[number]


def logistic_regression(cues, labels, weights):
    """The coefficients that are likeliest under a standard normal prior."""

    def loss_and_gradient(coefficients):
        odds = cues @ coefficients
        loss = weights @ (np.logaddexp(0, odds) - labels * odds) + coefficients @ coefficients / 2
        return loss, (weights * (expit(odds) - labels)) @ cues + coefficients

    return minimize(loss_and_gradient, np.zeros(cues.shape[1]), jac=True).x


def main(data, level):
    rows, starts, weights = [], [], []
    for name, collection in LABELS[level].items():
        own = [row for each in collection(data, held_out=False) for row in examples(level, *each)]
        print(f"# {name}: {sum(start for _, start in own)} starts in {len(own)} bars")
        rows += [cues for cues, _ in own]
        starts += [start for _, start in own]
        weights += [min(MOST_BARS / max(len(own), 1), 1)] * len(own)
    cues = np.array([list(row.values()) for row in rows])
    fitted = logistic_regression(cues, np.array(starts), np.array(weights))
    for name, weight in zip(rows[0], fitted, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
