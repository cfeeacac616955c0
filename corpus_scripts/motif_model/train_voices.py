"""Train the networks that separate voices.

    python -m corpus_scripts.motif_model.train_voices DATA

DATA/keys holds the DCML corpora, whose notated voices are the truth. Nothing from the
Well-Tempered Clavier or Beethoven's sonatas is used, so `evaluate_voices` can test on those.
"""

import sys
from pathlib import Path

import numpy as np

import m21nets
from corpus_scripts.motif_model.evaluate_voices import notated_successors, played
from corpus_scripts.motif_model.fitting import concatenate, fit
from m21nets.numeric.perceptron import save_perceptrons
from m21nets.score import voice_links
from m21nets.score.voice_links import Texture

# Notes to take from each corpus, in thousands.
CORPORA = {
    "bach_en_fr_suites": 60,
    "frescobaldi_fiori_musicali": 25,
    "corelli": 15,
    "handel_keyboard": 6,
    "couperin_clavecin": 4,
    "wf_bach_sonatas": 10,
    "cpe_bach_keyboard": 12,
    "jc_bach_sonatas": 12,
    "mozart_piano_sonatas": 40,
    "ABC": 12,
    "schumann_kinderszenen": 5,
    "tchaikovsky_seasons": 10,
    "dvorak_silhouettes": 6,
    "schubert_winterreise": 8,
    "liszt_pelerinage": 8,
    "bach_solo": 5,
}
EXCERPT = 1500


def training_pieces(data, random):
    for corpus, thousands in CORPORA.items():
        paths, notes = sorted((data / "keys" / corpus / "notes").glob("*.tsv")), 0
        for index in random.permutation(len(paths)):
            if notes < 1000 * thousands:
                piece = m21nets.read(paths[index])
                notes += min(len(piece), EXCERPT)
                yield piece


def examples(piece, random):
    """Textures with the true successor of each note: all staves as one, apart, or played."""
    successor = notated_successors(piece)
    rows = np.flatnonzero(piece.notes["duration"] > 0)[:EXCERPT]
    part, pitch = piece.notes["part"], piece.notes["pitch"]
    versions = [(rows, piece.timing, False)]
    if len(piece.parts) == 2 and random.random() < 0.5:
        versions += [(rows[part[rows] == number], piece.timing, False) for number in piece.parts]
    if random.random() < 0.5:
        versions.append((rows, played(piece, random).timing, True))
    for own, (onset, end), performed in versions:
        if len(own) > 1:
            own = own[np.lexsort((pitch[own], onset[own]))]
            yield Texture.of(onset[own], end[own], pitch[own], performed), own, successor[own]


def train(pieces, random):
    cases = [example for piece in pieces for example in examples(piece, random)]

    def fit_links(links_and_features, hidden, **settings):
        features, truths = [], []
        for texture, rows, successor in cases:
            links, own_features = links_and_features(texture)
            features.append(own_features)
            truths.append(successor[links.before] == rows[links.after])
        return fit(concatenate(features), np.concatenate(truths), hidden, steps=12000, **settings)

    def all_links(texture):
        links = voice_links.possible_links(texture)
        return links, voice_links.link_features(texture, links)

    first = fit_links(all_links, (32, 16))
    second = fit_links(lambda own: voice_links.promising_links(own, first), (48, 24), decay=0.05)
    return {"first": first, "second": second}


def main(data, target=voice_links.WEIGHTS):
    random = np.random.default_rng(0)
    save_perceptrons(target, train(training_pieces(data, random), random))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
