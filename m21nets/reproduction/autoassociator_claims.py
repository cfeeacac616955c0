"""Bharucha's claims about composites and the autoassociator."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import (
    independent_count,
    peaking_at_one,
    pitch_class_set,
    training_set,
)
from m21nets.numeric.arrays import Floats
from m21nets.reproduction.claims import Check, Claim, exactly, over_seeds

WITHOUT_C = "D E F G A B"
_CLEARLY_EXPECTED = 0.4  # a rank alone would pass a network that only echoes its input
_NOISE_STREAM = 1  # keeps a seed's noise apart from its weights


class Learned(NamedTuple):
    """The 12 major keys from one source, and a network for each seed that has learned them."""

    source: str
    keys: Mapping[str, Floats]
    networks: list[Autoassociator]


def learn_major_keys(source: str, keys: Mapping[str, Floats], seeds: int) -> Learned:
    """Train a network for each seed."""
    return Learned(source, keys, Autoassociator().fit_seeds(keys, seeds))


def autoassociator_claims(learned: list[Learned], seeds: int) -> list[Claim]:
    """Claims 1.1 to 1.5; the first three are checked on each source of keys."""
    return [
        _independence(learned),
        _completion(learned),
        _assimilation(learned),
        _blending(seeds),
        _bhairav(seeds),
    ]


def _expected(networks: Iterable[Autoassociator], probe: str | Floats) -> Floats:
    return np.array([network.expect(probe) for network in networks])


def _seven_strongest_are(scale: Floats, expected: Floats) -> Iterable[object]:
    return list(expected[:, scale > 0].min(axis=1) > expected[:, scale == 0].max(axis=1))


def _independence(learned: list[Learned]) -> Claim:
    modes = training_set("church-modes")
    return Claim(
        "1.1",
        "The major keys are linearly independent, and so are the church modes.",
        [
            *(
                exactly(f"rank of the 12 major keys ({source})", 12, independent_count(keys))
                for source, keys, _ in learned
            ),
            exactly("rank of the 7 church modes", 7, independent_count(modes)),
        ],
    )


def _completion(learned: list[Learned]) -> Claim:
    checks = []
    for source, _, networks in learned:
        expected = _expected(networks, WITHOUT_C)
        in_scale = _seven_strongest_are(pitch_class_set(f"C {WITHOUT_C}"), expected)
        checks += [
            over_seeds(f"C major's notes are the 7 most expected ({source})", "yes", in_scale),
            over_seeds(
                f"C is expected at {_CLEARLY_EXPECTED} or more ({source})",
                "filled in",
                expected[:, 0] >= _CLEARLY_EXPECTED,
                f"mean {expected[:, 0].mean():.2f}",
            ),
        ]
    echo = Autoassociator(criterion=0.01).fit(learned[0].keys).expect(WITHOUT_C)
    return Claim(
        "1.2",
        f"Trained on the major keys and given {WITHOUT_C}, the network expects the missing C.",
        checks,
        f"This depends on stopping early. Trained to a criterion of 0.01, C gets {echo[0]:.2f}.",
    )


def _assimilation(learned: list[Learned]) -> Claim:
    def check(source: Learned, noise: float) -> Check:
        clean = peaking_at_one(source.keys["C major"])
        nearer = []
        for network in source.networks:
            heard = np.random.default_rng([network.seed, _NOISE_STREAM]).normal(clean, noise)
            errors = np.linalg.norm([network.expect(heard) - clean, heard - clean], axis=1)
            nearer.append(errors[0] < errors[1])
        return over_seeds(f"nearer, with noise of SD {noise} ({source.source})", "yes", nearer)

    return Claim(
        "1.3",
        "A noisy pattern sets up expectations that are nearer to the learned pattern.",
        [check(source, noise) for source in learned for noise in (0.2, 0.1)],
        "Stopping early leaves an error of its own, which is about as large as slight noise.",
    )


def _blending(seeds: int) -> Claim:
    keys = training_set("keys")
    pair = np.array([keys["C major"], keys["A minor"]])
    confused = []
    for network in Autoassociator().fit_seeds(pair, seeds):
        distances = np.linalg.norm(network.expect(pair)[:, None] - pair, axis=-1)
        confused.append(distances.argmin(axis=1).tolist() != [0, 1])
    as_sets = ["C D E F G A B", "A B C D E F G"]
    return Claim(
        "1.4",
        "C major and A natural minor are learned as one blend, even if weighted differently.",
        [
            exactly("rank of the two, as sets of notes", 1, independent_count(as_sets)),
            exactly("rank of the two, weighted by the ratings", 1, independent_count(pair)),
            over_seeds("the two weighted keys recall the same one", "yes", confused),
        ],
        "Weighted differently, they are two independent patterns, and the network learns both.",
    )


def _bhairav(seeds: int) -> Claim:
    scales = training_set("north-indian")
    networks = Autoassociator().fit_seeds(scales, seeds)

    def flat_second_wins(probe: str) -> Check:
        flat, natural = _expected(networks, probe)[:, 1:3].T
        levels = f"{flat.mean():.2f} to {natural.mean():.2f}"
        return over_seeds(f"given {probe}, Db beats D", "yes", flat > natural, levels)

    suggested = _seven_strongest_are(scales["bhairav"], _expected(networks, "E F Ab B"))
    flat, natural = Autoassociator(criterion=0.001).fit(scales).expect("E F Ab B")[1:3]
    return Claim(
        "1.5",
        "Trained on the ten North Indian parent scales, the network completes Bhairav.",
        [
            flat_second_wins("C E F G Ab B"),
            flat_second_wins("E F Ab B"),
            over_seeds("given E F Ab B, Bhairav's notes are the 7 most expected", "yes", suggested),
        ],
        f"The ten scales have rank {independent_count(scales)}. "
        f"Trained to a criterion of 0.001, Db loses its lead: {flat:.2f} to {natural:.2f}.",
    )
