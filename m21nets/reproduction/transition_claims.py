"""Turjanmaa's claims about the transition recognition network."""

from collections import Counter

import numpy as np

from m21nets.reproduction.claims import Claim, exactly, over_seeds
from m21nets.transitions.literal import Cell, LiteralNetwork
from m21nets.transitions.network import TRNetwork

EXAMPLE = "GEDECEDE"
_MELODY_LENGTH = 20


def transition_claims(seeds: int) -> list[Claim]:
    """Claims 3.1 to 3.3; each seed makes up a melody."""
    melodies = [
        "".join(np.random.default_rng(seed).choice(list("CDEG"), _MELODY_LENGTH))
        for seed in range(seeds)
    ]
    return [_example(), _detection(melodies), _nothing_lost(melodies)]


def _example() -> Claim:
    network = TRNetwork.from_sequences([EXAMPLE])
    levels = Counter(cell["level"] for cell in network.to_networkx().nodes.values())
    by_level = " ".join(str(levels[level]) for level in range(1, len(EXAMPLE)))
    return Claim(
        "3.1",
        f"{' '.join(EXAMPLE)} makes a network of 25 transition cells.",
        [
            exactly("input cells", 4, levels[0]),
            exactly("transition cells", 25, network.cell_count),
            exactly("cells on levels 1 to 7", "5 5 5 4 3 2 1", by_level),
        ],
        "The wiring of inputs A and B is our reading of the text; it gives the published count.",
    )


def _firings(melody: str) -> Counter[str]:
    """How often each cell fires, when cells with one bit of state each are stepped through."""
    steps = LiteralNetwork([melody]).run(melody)
    return Counter("".join(map(str, cell.pattern)) for fired in steps for cell in fired)


def _detection(melodies: list[str]) -> Claim:
    def occurrences(melody: str) -> Counter[str]:
        ends = range(1, len(melody) + 1)
        return Counter(melody[start:end] for end in ends for start in range(end))

    detected = (_firings(melody) == occurrences(melody) for melody in melodies)
    return Claim(
        "3.2",
        "The cell that stores a pattern is also its detector.",
        [
            exactly("C C C fires the cell for C C", 2, _firings("CCC")["CC"]),
            over_seeds("in a random melody, a cell fires once per occurrence", "yes", detected),
        ],
    )


def _read_from_wiring(network: LiteralNetwork) -> str:
    """The pattern of the top cell, from its links and the symbols of the input cells alone."""
    symbols = []
    cell: Cell | None = list(network.cells.values())[-1]
    while cell:
        first = cell
        while first.a:
            first = first.a
        symbols.append(str(*first.pattern))
        cell = cell.b
    return "".join(symbols)


def _nothing_lost(melodies: list[str]) -> Claim:
    recovered = (_read_from_wiring(LiteralNetwork([melody])) == melody for melody in melodies)
    return Claim(
        "3.3",
        "The network discards no information.",
        [over_seeds("a random melody is read back from the links alone", "yes", recovered)],
    )
