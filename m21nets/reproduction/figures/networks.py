"""Figures of what the networks have learned."""

import numpy as np
from matplotlib.figure import Figure

from m21nets.api.plots import plot_map
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import pitch_class_set, training_set
from m21nets.errors import InputError
from m21nets.export.palette import FAINT, INK, MUTED, NEUTRAL, tint
from m21nets.reproduction.autoassociator_claims import WITHOUT_C
from m21nets.reproduction.figures.canvas import COOL, NOTE_LABELS, WARM, canvas, key_label, quieten
from m21nets.reproduction.transition_claims import EXAMPLE
from m21nets.scales.interpretation import hidden_unit_space, pitch_class_weights
from m21nets.scales.network import ValueUnitNetwork
from m21nets.transitions.network import TRNetwork

_SHARED_LABEL = 0.06  # points nearer than this would have their labels overlap


def completion_figure() -> Figure:
    """The autoassociator filling in a missing tonic, and failing to when overtrained."""
    figure = canvas(
        "Completion comes from stopping early",
        f"Trained on the 12 major keys, the autoassociator hears {WITHOUT_C} (grey) and no C.",
        8,
        3.6,
    )
    colors = [
        WARM,
        *(NEUTRAL if heard else tint(COOL, 0.4) for heard in pitch_class_set(WITHOUT_C)[1:]),
    ]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, criterion in zip(panels, (0.2, 0.01), strict=True):
        network = Autoassociator(criterion=criterion).fit(training_set("major-keys"))
        expected = network.expect(WITHOUT_C)
        axes.bar(NOTE_LABELS, expected, color=colors)
        axes.text(0, expected[0] + 0.03, f"{expected[0]:.2f}", ha="center", color=WARM, size=9)
        axes.axhline(0, color=FAINT, linewidth=0.8)
        axes.set_title(f"Criterion {criterion}: {network.epochs:,} epochs", size=10, loc="left")
        quieten(axes)
    panels[0].set_ylabel("Expectation")
    return figure


def hidden_space_figure(network: ValueUnitNetwork) -> Figure:
    """The 24 scales in the space of a network's two hidden units.

    Parameters
    ----------
    network
        A trained scale mode network.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from m21nets import train_scale_mode_network
    >>> len(hidden_space_figure(train_scale_mode_network()).axes)
    1
    """
    space = hidden_unit_space(network)
    if len(space["C major"]) != 2:
        raise InputError("this figure has two axes: give a network with two hidden units")
    figure = canvas(
        "Hidden unit space",
        f"Each point is a scale, as the mode network of seed {network.seed} sees it.",
        5.6,
        5.8,
    )
    axes = figure.subplots()
    majors, minors = np.array(list(space.values())).reshape(2, 12, 2)
    axes.scatter(majors[:, 0], majors[:, 1], s=70, color=WARM, edgecolors="white", label="major")
    axes.scatter(
        minors[:, 0], minors[:, 1], s=70, color=COOL, edgecolors="white", label="harmonic minor"
    )
    x, y = (0.7 * majors.max(axis=0)).tolist()
    axes.text(x, y, "all 12 majors", color=WARM)
    names = np.array([key_label(name) for name in space][12:])
    leaders = (np.linalg.norm(minors[:, None] - minors, axis=-1) < _SHARED_LABEL).argmax(axis=1)
    for leader in np.unique(leaders):
        x, y = minors[leaders == leader].mean(axis=0)
        if y < _SHARED_LABEL:  # on the bottom edge, a label beside it would cover the next point
            axes.text(x, y + 0.03, "\n".join(names[leaders == leader]), color=COOL, ha="center")
        else:
            axes.text(x + 0.035, y, ", ".join(names[leaders == leader]), color=COOL, va="center")
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), xlabel="Hidden unit 1", ylabel="Hidden unit 2")
    axes.set_aspect("equal")
    axes.legend(frameon=False, loc="upper right")
    quieten(axes)
    return figure


def weights_figure(network: ValueUnitNetwork) -> Figure:
    """The weights into each unit, with the notes of each tritone side by side."""
    weights = pitch_class_weights(network).T
    figure = canvas(
        "Weights by tritone",
        f"Seed {network.seed}. With opposite weights, a balanced tritone sends nothing.",
        7,
        1.1 + 1.8 * len(weights),
    )
    places = np.append(np.arange(6) - 0.19, np.arange(6) + 0.19)
    panels = figure.subplots(len(weights), sharey=True, squeeze=False)[:, 0]
    for unit, (axes, row) in enumerate(zip(panels, weights, strict=True), 1):
        axes.bar(places, row, 0.36, color=[COOL] * 6 + [tint(COOL, 0.5)] * 6)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.set_xticks(places, NOTE_LABELS)
        axes.set_ylabel(f"To hidden unit {unit}", color=INK)
        quieten(axes)
    return figure


def transition_map_figure() -> Figure:
    """Every cell that the example makes."""
    network = TRNetwork.from_sequences([EXAMPLE])
    figure = canvas(
        f"The transition map of {' '.join(EXAMPLE)}",
        f"{len(network.symbols)} input cells and {network.cell_count} transition cells; "
        "orange ones fire twice.",
        5.6,
        6.6,
    )
    graph = network.to_networkx()
    for cell in graph.nodes.values():
        cell["label"] = cell["pattern"].replace(" ", "")  # so that neighbours read apart
        if cell["level"] and cell["count"] > 1:
            cell["color"] = WARM
    plot_map(graph, ax=figure.subplots())
    return figure
