"""Tonal and modal composites: one vector for a whole passage."""

import math
from numbers import Real
from typing import Literal

import numpy as np

from m21nets.errors import InputError, OptionError, check_choice, check_number
from m21nets.numeric.arrays import Floats
from m21nets.score.bars import metrical_strength
from m21nets.score.piece import Piece

type Weight = Literal["duration", "onset"]


def decay_rate(half_life: float | None) -> float:
    """The exponential rate for a half-life in quarter notes; 0 for None or infinity."""
    if half_life is not None and not (isinstance(half_life, Real) and half_life > 0):
        raise OptionError(f"half_life is {half_life!r}: give a positive number of quarter notes")
    return math.log(2) / half_life if half_life else 0.0


def note_strengths(piece: Piece, weight: Weight, metrical_bias: float) -> Floats:
    """How strongly each note excites its pitch class, before its length and decay count."""
    check_choice("weight", weight, ("duration", "onset"))
    check_number("metrical_bias", metrical_bias)
    piece.require_notes()
    notes = piece.notes
    counted = notes["duration"] > 0
    if weight == "onset":
        counted &= ~notes["held"]
        if not counted.any():
            raise InputError(f"{piece.origin}: no note begins here; weigh by duration instead")
    strength = counted.astype(np.float64)
    if metrical_bias and piece.metred:
        strength *= 1 + metrical_bias * metrical_strength(piece.bars, piece.timing.onset)
    return strength


def gathered(length: Floats, rate: float) -> Floats:
    """What a steady input of 1 has built up after each length of time."""
    return -np.expm1(-rate * length) / rate if rate else length


def tonal_composite(
    piece: Piece,
    *,
    weight: Weight = "duration",
    half_life: float | None = None,
    metrical_bias: float = 0.0,
) -> Floats:
    """What rings when the passage ends: 12 floats, C first, summing to 1."""
    rate = decay_rate(half_life)
    amount = note_strengths(piece, weight, metrical_bias)
    latest = piece.notes["onset"]
    if weight == "duration":
        amount = amount * gathered(piece.notes["duration"], rate)
        latest = latest + piece.notes["duration"]
    if rate:  # ages count from the latest note, so that the sum cannot underflow to 0
        amount = amount * np.exp(-rate * np.maximum(latest[amount > 0].max() - latest, 0))
    composite = np.bincount(piece.notes["pitch"] % 12, amount, minlength=12)
    shares: Floats = composite / composite.sum()
    return shares


def turn_to_tonic(composite: Floats, tonic_pc: int) -> Floats:
    """The modal composite: the same values with the tonic at index 0."""
    return np.roll(composite, -tonic_pc, axis=-1)
