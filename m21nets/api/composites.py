"""Composites of a source.

`weight` counts a note for its ``"duration"`` or once at its ``"onset"``. `half_life` is in quarter
notes. With `metrical_bias` *b*, a note on a downbeat counts 1 + *b* times one between beats.
"""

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
    """Twelve floats, C first, summing to 1. Without decay, the pitch-class distribution.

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
    """The tonal composite with the tonic first. `key` overrules the key that is found."""
    piece = read(source, part=part, bars=bars)
    composite = tonal_composite(
        piece, weight=weight, half_life=half_life, metrical_bias=metrical_bias
    )
    return tonal.turn_to_tonic(composite, Key.parse(key or find_key(piece)).tonic_pc)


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
    """Times, and for each the composite of what is still ringing then.

    The default times are those at which a note starts or, by duration, starts or stops.
    Each composite sums to 1 unless nothing rings or `normalize` is false.
    """
    return temporal.temporal_composites(
        read(source, part=part, bars=bars),
        half_life=half_life,
        weight=weight,
        metrical_bias=metrical_bias,
        times=times,
        normalize=normalize,
    )
