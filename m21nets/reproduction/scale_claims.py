"""Dawson's claims about the scale networks."""

import warnings

import networkx as nx
import numpy as np

from m21nets.composites.training import ConvergenceWarning
from m21nets.numeric.arrays import Bools, Floats
from m21nets.reproduction.claims import Claim, exactly, over_seeds, yes_or_no
from m21nets.scales.balance import balance_of, interval_class_vector
from m21nets.scales.interpretation import hidden_unit_space, minor_scale_table, pitch_class_weights
from m21nets.scales.maps import modulations, scale_map, tonnetz
from m21nets.scales.network import ValueUnitNetwork
from m21nets.scales.search import fewest_hidden_units
from m21nets.scales.tasks import MAJOR_AND_MINOR, TRIADS, mode_task, tonic_task

_TOLERANCE = 0.2  # for activations and weights that the book calls equal
_SEARCH_SEEDS = 20  # a network that cannot learn runs to the last epoch, so these are dear
_BACKPROPAGATION_EPOCHS = 700  # well past the median, which is all that is reported


def scale_claims(networks: list[ValueUnitNetwork]) -> list[Claim]:
    """Claims 2.1 to 2.7, given a scale mode network for each seed from 0."""
    points = np.array([network.hidden(mode_task().inputs) for network in networks])
    majors, minors = points[:, :12], points[:, 12:]  # (seeds, tonics, hidden units)
    return [
        _speed(networks),
        _fewest_units(len(networks)),
        _hidden_space(majors, minors),
        _weights(np.array([pitch_class_weights(network) for network in networks])),
        _tritone_balance(networks),
        _traditional_maps(minors),
        _modulations(networks),
    ]


def _agree(one: Floats, other: Floats | float) -> Bools:
    """For each seed, whether all values are within the tolerance."""
    worst: Floats = np.abs(one - other).reshape(len(one), -1).max(axis=1)
    return worst <= _TOLERANCE


def _speed(networks: list[ValueUnitNetwork]) -> Claim:
    epochs = np.array([network.epochs for network in networks])
    backpropagation = ValueUnitNetwork(rule="backpropagation", max_epochs=_BACKPROPAGATION_EPOCHS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        backpropagation_epochs = [
            network.epochs for network in backpropagation.fit_seeds(*mode_task(), len(networks))
        ]
    typical = (epochs >= 350) & (epochs <= 475)
    return Claim(
        "2.1",
        "The scale mode network typically converges in 350 to 475 epochs.",
        [
            over_seeds("converges", "yes", (network.converged for network in networks)),
            over_seeds("epochs", "350 to 475", typical, f"median {np.median(epochs):.0f}"),
        ],
        f"Plain backpropagation takes a median of {np.median(backpropagation_epochs):.0f} epochs.",
    )


def _fewest_units(seeds: int) -> Claim:
    tonic = ValueUnitNetwork(0, rate=0.1).fit_seeds(*tonic_task(), seeds)
    median = f"median {np.median([network.epochs for network in tonic]):.0f} epochs"
    search = fewest_hidden_units(*mode_task(), seeds=min(seeds, _SEARCH_SEEDS))
    never = [[not network.converged for network in search.networks[size]] for size in (0, 1)]
    limit = f"in {search.networks[0][0].max_epochs:,} epochs"
    return Claim(
        "2.2",
        "A perceptron learns a scale's tonic, but its mode takes two hidden units.",
        [
            over_seeds(
                "a perceptron learns the tonic", "yes", (n.converged for n in tonic), median
            ),
            over_seeds("a perceptron fails on the mode", "yes", never[0], limit),
            over_seeds("one hidden unit fails on the mode", "yes", never[1], limit),
            exactly("fewest hidden units that learn reliably", 2, search.fewest or "none"),
        ],
    )


def _hidden_space(majors: Floats, minors: Floats) -> Claim:
    falling = [np.corrcoef(points.T)[0, 1] < -0.9 for points in minors]
    end = np.take_along_axis(minors, minors[..., :1].argmax(axis=1, keepdims=True), 1)[:, 0]
    across, up = np.median(end, axis=0)
    at_end = _agree(end, np.array([0.92, 0]))
    coincide = _agree(minors, np.roll(minors, 6, axis=1))
    mirrored = _agree(minors, np.roll(minors, 3, axis=1)[..., ::-1])
    return Claim(
        "2.3",
        "In hidden unit space the major scales sit at the origin and the minors on a falling line.",
        [
            over_seeds("every major scale", "(0, 0)", _agree(majors, 0)),
            over_seeds("the minors fall along a line (r under -0.9)", "yes", falling),
            over_seeds("the line's end", "(0.92, 0)", at_end, f"median ({across:.2f}, {up:.2f})"),
            over_seeds("minors a tritone apart coincide", "yes", coincide),
            over_seeds("minors a minor third apart are mirror images", "yes", mirrored),
        ],
        "The book describes one network. Other seeds learn the task without its symmetry.",
    )


def _weights(weights: Floats) -> Claim:
    first, second = weights[..., 0], weights[..., 1]
    shifted = np.array([np.roll(first, shift, axis=1) for shift in range(12)])
    best_shift = np.linalg.norm(shifted - second, axis=-1).argmin(axis=0)
    matches = _agree(shifted[3], second) | _agree(shifted[9], second)
    opposite = _agree(weights[:, :6], -weights[:, 6:])
    return Claim(
        "2.4",
        "Weights a tritone apart are opposite, and one unit is the other shifted by a minor third.",
        [
            over_seeds("weights a tritone apart are equal and opposite", "yes", opposite),
            over_seeds("the best shift, in semitones up or down", "3", np.isin(best_shift, (3, 9))),
            over_seeds("the shifted weights match", "yes", matches),
        ],
    )


def _tritone_balance(networks: list[ValueUnitNetwork]) -> Claim:
    major, minor = map(balance_of, MAJOR_AND_MINOR.values())
    vectors = ["".join(map(str, interval_class_vector(s))) for s in MAJOR_AND_MINOR.values()]
    tables = [minor_scale_table(network) for network in networks]
    pairs = [row.balance[:2] for row in tables[0]]
    sent = np.array([[row.unbalanced_net for row in table] for table in tables])
    opposite = _agree(sent[:, :6], -sent[:, 6:])
    return Claim(
        "2.5",
        "The hidden units detect tritone balance, and so also map the minor triads.",
        [
            exactly("balanced tritones in a major scale", 1, major.balanced),
            exactly(
                "balanced tritones in a harmonic minor",
                "2 present, 1 absent",
                f"{len(minor.present)} present, {len(minor.absent)} absent",
            ),
            yes_or_no(
                "its unbalanced notes are its tonic triad", minor.unbalanced == TRIADS["minor"]
            ),
            yes_or_no("minors a tritone apart share their balanced pairs", pairs[:6] == pairs[6:]),
            over_seeds("their triads send opposite net inputs", "yes", opposite),
            exactly("interval-class vector, major", "254361", vectors[0]),
            exactly("interval-class vector, harmonic minor", "335442", vectors[1]),
        ],
        "The book misprints the major scale's vector; the standard one stands here.",
    )


def _traditional_maps(minors: Floats) -> Claim:
    flat = scale_map(2)
    rings = np.array([complex(*point) for point in flat.points.values()]).reshape(2, 12)
    fifths = np.degrees(np.angle(np.roll(rings, -7, axis=1) / rings))
    in_fifths = np.allclose(np.abs(fifths), 30) and np.abs(rings[1]).max() < np.abs(rings[0]).min()
    links = nx.single_source_shortest_path_length(tonnetz(), "B minor")
    near, far = max(links["Ab minor"], links["D minor"]), links["F minor"]
    from_b = np.linalg.norm(minors - minors[:, 11:], axis=-1)
    reversed_order = from_b[:, 5] < from_b[:, [8, 2]].min(axis=1)
    return Claim(
        "2.6",
        "The traditional maps of the scales differ from hidden unit space.",
        [
            yes_or_no("MDS gives two circles of fifths, the minors inside", in_fifths),
            exactly("variance explained in 2 dimensions", "58.1%", f"{flat.explained:.1%}"),
            exactly("variance explained in 3 dimensions", "69.2%", f"{scale_map(3).explained:.1%}"),
            yes_or_no("Tonnetz: B minor is nearer G# and D minor than F minor", near < far),
            over_seeds("hidden unit space: B minor is nearer F minor", "yes", reversed_order),
        ],
        f"On the Tonnetz, G# and D minor are {near} links from B minor, and F minor is {far}.",
    )


def _modulations(networks: list[ValueUnitNetwork]) -> Claim:
    tritone_first, fifth_next = [], []
    for network in networks:
        space = {k: point for k, point in hidden_unit_space(network).items() if "minor" in k}
        steps = np.array([[move.semitones for move in modulations(key, space)] for key in space])
        tritone_first.append((steps[:, 0] == 6).all())
        end = np.array(list(space.values()))[:, 1].argmax()  # where the book has G sharp and D
        fifth_next.append(np.isin(steps[end][steps[end] != 6][:2], (1, 5, 7, 11)).all())
    return Claim(
        "2.7",
        "Nearness in hidden unit space suggests modulations between minor keys.",
        [
            over_seeds("the nearest minor to every minor", "a tritone away", tritone_first),
            over_seeds("the next two, from the line's end", "a fifth or semitone", fifth_next),
        ],
    )
