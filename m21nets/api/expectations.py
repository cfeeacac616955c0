"""What a source leads a listener to expect, and its tritone balance.

`network` is an `Autoassociator` of 12 units; the default has learned the 12 major keys.
With `part` or `bars`, the listener hears that excerpt and nothing before it.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from m21nets.api.composites import modal_composite, tonal_composite
from m21nets.api.reading import Source, read
from m21nets.api.sources import Sources, read_many
from m21nets.composites import expectation
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import in_every_key
from m21nets.composites.tonal import Weight
from m21nets.keys.finding import find_key
from m21nets.numeric.arrays import Floats
from m21nets.scales.balance import BarBalance, balance_by_bar
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key


def measured_keys(
    sources: Sources,
    *,
    key: Key | str | None = None,
    weight: Weight = "duration",
) -> dict[str, Floats]:
    """A training set from music: its mean major and minor modal composites, on all 12 tonics.

    Each piece counts once, in the key that is found for it, or in `key` if that is given.
    """
    composites = defaultdict(list)
    for piece in read_many(sources):
        its_key = Key.parse(key or find_key(piece))
        composites[its_key.quality].append(modal_composite(piece, key=its_key, weight=weight))
    return in_every_key({name: np.mean(composites[name], axis=0) for name in sorted(composites)})


def train_autoassociator(
    sources: Sources,
    *,
    key: Key | str | None = None,
    weight: Weight = "duration",
    **settings: Any,
) -> Autoassociator:
    """A listener who has learned the keys from this music; `settings` are `Autoassociator`'s.

    It learns `measured_keys`, not each piece: so many patterns would train it to echo its input.
    """
    network = Autoassociator(**settings)
    return network.fit(measured_keys(sources, key=key, weight=weight)).averaged_over_keys()


def expectations(
    source: Source,
    *,
    network: Autoassociator | None = None,
    half_life: float | None = None,
    weight: Weight = "duration",
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Floats:
    """How strongly the passage leads one to expect each pitch class: 12 floats, C first.

    About 1 is the strongest. With a `half_life`, the end of the passage counts for more.
    """
    heard = tonal_composite(source, weight=weight, half_life=half_life, part=part, bars=bars)
    return expectation.listener(network).expect(heard)


def implied_notes(
    source: Source,
    *,
    network: Autoassociator | None = None,
    weight: Weight = "duration",
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[expectation.ImpliedNote]:
    """The pitch classes that the passage lacks but puts among the seven most expected, best first.

    >>> from m21nets import Piece
    >>> no_c = Piece.from_notes(range(6), [1] * 6, [62, 64, 65, 67, 69, 71])
    >>> [note.name for note in implied_notes(no_c)]
    ['C']
    """
    piece = read(source, part=part, bars=bars)
    expected = expectations(piece, network=network, weight=weight)
    centre = float(piece.notes["tpc"].mean())
    return expectation.implied_notes(tonal_composite(piece) > 0, expected, centre)


def surprise(
    source: Source,
    *,
    network: Autoassociator | None = None,
    half_life: float | None = expectation.HALF_LIFE,
    weight: Weight = "duration",
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Floats:
    """Bits of surprise for each row of `piece.notes`, given the temporal composite before it.

    A blind guess among 12 pitch classes costs 3.58 bits; a note foreign to the key, 5 to 8.
    """
    piece = read(source, part=part, bars=bars)
    return expectation.surprise(piece, network=network, half_life=half_life, weight=weight)


def tritone_balance(
    source: Source, *, part: PartChoice | None = None, bars: BarRange | None = None
) -> list[BarBalance]:
    """For each bar, the tritones that are whole or wholly absent, and the notes left unbalanced.

    For a bare set of notes, use `m21nets.scales.balance.balance_of`.
    """
    return balance_by_bar(read(source, part=part, bars=bars))
