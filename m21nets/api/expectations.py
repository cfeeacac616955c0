"""What a source leads a listener to expect, and its tritone balance.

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

    Each piece counts once.

    Parameters
    ----------
    sources
        A source, a folder, a glob, or a list of these.
    key
        The key of every piece; by default each piece's own is found.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.

    Returns
    -------
    dict
        Twelve values for each key, by its name.

    Examples
    --------
    >>> len(measured_keys("corpus:bach/bwv66.6"))
    12
    """
    composites = defaultdict(list)
    for piece in read_many(sources):
        its_key = Key.parse(find_key(piece) if key is None else key)
        composites[its_key.quality].append(modal_composite(piece, key=its_key, weight=weight))
    return in_every_key({name: np.mean(composites[name], axis=0) for name in sorted(composites)})


def train_autoassociator(
    sources: Sources,
    *,
    key: Key | str | None = None,
    weight: Weight = "duration",
    **settings: Any,
) -> Autoassociator:
    """A listener who has learned the keys from some music.

    It learns `measured_keys`, not each piece: so many patterns would train it to echo its input.

    Parameters
    ----------
    sources
        A source, a folder, a glob, or a list of these.
    key
        The key of every piece; by default each piece's own is found.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    **settings
        Any options of `Autoassociator`.

    Returns
    -------
    Autoassociator

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> train_autoassociator("corpus:bach/bwv66.6").converged
    True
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
    """How strongly a passage leads one to expect each pitch class.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    network
        An `Autoassociator` of 12 units; the default has learned the 12 major keys.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    numpy.ndarray
        Twelve floats, C first; about 1 is the strongest.

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> int(expectations("corpus:bach/bwv66.6").argmax())  # F sharp, the tonic
    6
    """
    composite = tonal_composite(source, weight=weight, half_life=half_life, part=part, bars=bars)
    return expectation.listener(network).expect(composite)


def implied_notes(
    source: Source,
    *,
    network: Autoassociator | None = None,
    weight: Weight = "duration",
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[expectation.ImpliedNote]:
    """The pitch classes that the passage lacks but puts among the seven most expected, best first.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    network
        An `Autoassociator` of 12 units; the default has learned the 12 major keys.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    list of ImpliedNote
        Each has a `name`, a `pitch_class` and an `expectation`.

    Examples
    --------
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
    """How surprising each note is, given the temporal composite before it.

    A blind guess among 12 pitch classes costs 3.58 bits; a note foreign to the key, 5 to 8.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    network
        An `Autoassociator` of 12 units; the default has learned the 12 major keys.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    numpy.ndarray
        Bits, for each row of the piece's `notes`.

    Examples
    --------
    >>> round(float(surprise("corpus:bach/bwv66.6")[0]), 2)
    3.58
    """
    piece = read(source, part=part, bars=bars)
    return expectation.surprise(piece, network=network, half_life=half_life, weight=weight)


def tritone_balance(
    source: Source, *, part: PartChoice | None = None, bars: BarRange | None = None
) -> list[BarBalance]:
    """For each bar, the tritones that are whole or wholly absent, and the notes left unbalanced.

    For a bare set of notes, use `m21nets.scales.balance.balance_of`.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    list of BarBalance
        Each has a `bar`, its `start` and its `balance`.

    References
    ----------
    M. Dawson, Connectionist Representations of Tonal Music, 2018, chapters 3 and 4.

    Examples
    --------
    >>> tritone_balance("corpus:bach/bwv66.6", bars=2)[0].balance.balanced
    3
    """
    return balance_by_bar(read(source, part=part, bars=bars))
