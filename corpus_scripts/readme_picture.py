"""Draw the README's picture: ``python -m corpus_scripts.readme_picture``.

It shows analyses of the fugue of BWV 847, and not its notes, whose edition is not ours to copy.
"""

from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

import m21nets
from m21nets.export.palette import INK
from m21nets.views.plots.canvas import save

PICTURE = Path(__file__).parents[1] / "docs/images/bwv847.png"


def main() -> None:
    fugue = replace(m21nets.read("example:bwv847-fugue"), title="BWV 847, fugue")
    figure = Figure((14, 6.2), dpi=130, layout="constrained")
    axes = figure.subplot_mosaic(
        [["map", "keyscape"], ["map", "composites"]], width_ratios=[1.75, 1]
    )
    m21nets.plot_map(m21nets.transition_map(fugue, max_nodes=60), axes["map"])
    axes["map"].set_title(f"{fugue.title}: transition map", loc="left", color=INK, size=11)
    m21nets.plot_keyscape(fugue, axes["keyscape"])
    m21nets.plot_temporal_composites(fugue, axes["composites"])
    save(figure, PICTURE)


if __name__ == "__main__":
    main()
