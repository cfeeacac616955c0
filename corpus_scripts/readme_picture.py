"""Draw the maps in the README and the manual: ``python -m corpus_scripts.readme_picture``."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

import m21nets

IMAGES = Path(__file__).parents[1] / "docs/images"


def main() -> None:
    fugue = replace(m21nets.read("example:bwv847-fugue"), title="Bach, Fugue in C minor, BWV 847")
    reel = replace(m21nets.read("corpus:ryansMammoth/SoldiersJoy"), title="Soldier's Joy")
    pictures = {
        "bwv847.png": m21nets.structure_map(fugue, max_nodes=16),
        "structure-map.png": m21nets.structure_map(fugue),
        "map-of-a-reel.png": m21nets.structure_map(reel),
        "transition-map.png": m21nets.transition_map(fugue, max_nodes=30),
    }
    for name, graph in pictures.items():
        m21nets.write_picture(graph, path := IMAGES / name)
        # With a palette, a picture takes a third of the bytes.
        smaller = Image.open(path).convert("RGB").quantize()
        smaller.save(path, optimize=True)


if __name__ == "__main__":
    main()
