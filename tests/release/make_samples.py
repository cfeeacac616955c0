"""Save a sample of every stored format, with whichever m21nets is installed.

Run it once for each release, in an empty folder, and keep the archive beside this file.
"""

import json
import shutil
import tarfile
from pathlib import Path

import m21nets

SCORE = "scores/opening.krn"
TUNES = "X:1\nT:Up\nM:4/4\nL:1/4\nK:G\nGABc|dcBA|GABc|G4|\n\nX:2\nT:Down\nK:Dm\ndcBA GFED|\n"


def networks():
    recording = m21nets.Piece.from_notes([0.02, 0.93, 2.11, 2.95], [0.9] * 4, [60, 64, 67, 64])
    return {
        "intervals": m21nets.tr_network(SCORE),
        "degrees": m21nets.tr_network(SCORE, "degree+duration", key="C minor"),
        "chords": m21nets.tr_network(SCORE, "chord"),
        "recording": m21nets.tr_network(recording.quantized(0.25), "pitch"),
        "words": m21nets.TRNetwork.from_sequences([["a", ("b", 1), 2.5, "a", None]]),
    }


def contents(network):
    """All that a saved network must give back."""
    pieces = [
        {
            "about": [piece.title, piece.origin, list(piece.parts.values()), piece.quantize],
            "notes": piece.notes[["onset", "duration", "pitch", "tpc", "part", "bar"]].tolist(),
            "bars": piece.bars[["start", "number", "numerator", "denominator"]].tolist(),
        }
        for piece in network.pieces
    ]
    first = network.sequences()[0][:2]
    places = [(place.sequence, place.bar, place.beat) for place in network.locate(first)]
    found = {"sequences": repr(network.sequences()), "cells": network.cell_count, "places": places}
    return json.loads(json.dumps(found | {"pieces": pieces}))


def main():
    Path("scores").mkdir()
    shutil.copy(Path(m21nets.__file__).parent / "readers/bundled/bwv847-opening.krn", SCORE)
    Path("scores/tunes.abc").write_text(TUNES)
    expected = {}
    for name, network in networks().items():
        network.save(f"{name}.npz")
        expected[name] = contents(network)
    listener = m21nets.train_autoassociator(SCORE)
    listener.save("autoassociator.npz")
    expected["autoassociator"] = listener.expect([1, 0, 0, 1] + [0] * 8).tolist()
    m21nets.train_scale_mode_network(seed=1).save("scale-mode.npz")
    m21nets.write_analysis(m21nets.analyze(SCORE), "analysis", engrave=False)
    m21nets.analyze_corpus("scores", "corpus", jobs=1, progress=False)
    matches = m21nets.search("G4 A4 B4 C5", "corpus")
    expected["matches"] = [(match.path, match.piece, match.bar) for match in matches]
    Path("expected.json").write_text(json.dumps(expected))

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    samples = sorted(Path().iterdir())
    with tarfile.open(f"{m21nets.__version__}.tar.xz", "w:xz") as archive:
        for path in samples:
            archive.add(path, filter=anonymous)


if __name__ == "__main__":
    main()
