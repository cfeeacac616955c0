"""Composites of a source."""

from numpy.typing import ArrayLike

from m21nets.api.reading import Source, read
from m21nets.composites import temporal, tonal
from m21nets.keys.finding import find_key
from m21nets.numeric.arrays import Floats
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key


def tonal_composite(
    source: Source,
    *,
    weight: tonal.Weight = "duration",
    half_life: float | None = None,
    metrical_bias: float = 0.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Floats:
    """What rings at the end of a passage; without fading, its pitch-class distribution.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    metrical_bias
        With a bias b, a note on a downbeat counts 1 + b times one between beats.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    numpy.ndarray
        Twelve floats, C first, summing to 1.

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> from m21nets import Piece
    >>> tonal_composite(Piece.from_notes([0, 3], [3, 1], [60, 62]))[:3].tolist()
    [0.75, 0.0, 0.25]
    """
    piece = read(source, part=part, bars=bars)
    return tonal.tonal_composite(
        piece, weight=weight, half_life=half_life, metrical_bias=metrical_bias
    )


def modal_composite(
    source: Source,
    *,
    key: Key | str | None = None,
    weight: tonal.Weight = "duration",
    half_life: float | None = None,
    metrical_bias: float = 0.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Floats:
    """The tonal composite turned to its tonic, so that it is alike in every transposition.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    key
        A key that overrules the one that is found.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    metrical_bias
        With a bias b, a note on a downbeat counts 1 + b times one between beats.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    numpy.ndarray
        Twelve floats, tonic first, summing to 1.

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> int(modal_composite("corpus:bach/bwv66.6").argmax())  # the fifth sounds longest
    7
    """
    piece = read(source, part=part, bars=bars)
    composite = tonal_composite(
        piece, weight=weight, half_life=half_life, metrical_bias=metrical_bias
    )
    return tonal.turn_to_tonic(
        composite, Key.parse(find_key(piece) if key is None else key).tonic_pc
    )


def temporal_composites(
    source: Source,
    half_life: float | None = 4.0,
    *,
    weight: tonal.Weight = "duration",
    metrical_bias: float = 0.0,
    times: ArrayLike | None = None,
    normalize: bool = True,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> temporal.TemporalComposites:
    """What is still ringing at each moment.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, ``"corpus:NAME"`` or ``"example:NAME"``.
    half_life
        The quarter notes in which a note fades to half; None for no fading.
    weight
        Whether a note counts for its ``"duration"`` or once at its ``"onset"``.
    metrical_bias
        With a bias b, a note on a downbeat counts 1 + b times one between beats.
    times
        The moments wanted; by default, whenever a note starts or, by duration, stops.
    normalize
        Whether each composite is scaled to sum to 1; silence stays 0.
    part, bars
        An excerpt, as in `Piece.select`.

    Returns
    -------
    TemporalComposites
        The pair `times` and `composites`, which has a row of 12 for each time.

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> temporal_composites("corpus:bach/bwv66.6", times=[4, 8]).composites.shape
    (2, 12)
    """
    return temporal.temporal_composites(
        read(source, part=part, bars=bars),
        half_life=half_life,
        weight=weight,
        metrical_bias=metrical_bias,
        times=times,
        normalize=normalize,
    )
