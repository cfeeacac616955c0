"""Patterns as the networks take them, and ready-made sets to train on."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from m21nets.composites.profiles import KRUMHANSL_KESSLER, on_every_tonic
from m21nets.errors import InputError, check_choice
from m21nets.numeric.arrays import Floats
from m21nets.score.key import CHURCH_MODES, NORTH_INDIAN_SCALES
from m21nets.score.pitch import PITCH_CLASS_NAMES, parse_tpc

type Patterns = ArrayLike | Mapping[str, ArrayLike]
TRAINING_SETS = ("major-keys", "keys", "church-modes", "north-indian")


def pitch_class_set(notes: str | Iterable[int]) -> Floats:
    """Twelve values of 0 or 1, C first, from note names, pitch classes or MIDI numbers.

    >>> pitch_class_set("C Eb G").nonzero()[0].tolist()
    [0, 3, 7]
    """
    if isinstance(notes, str):
        notes = [7 * parse_tpc(name) for name in notes.replace(",", " ").split()]
    vector = np.zeros(12)
    for note in notes:
        if not isinstance(note, int | np.integer):
            raise InputError(f"{note!r} is not a pitch class: give whole numbers, or 'C Eb G'")
        vector[note % 12] = 1
    return vector


def checked_patterns(name: str, values: Patterns, width: int | None = None) -> Floats:
    """One pattern or a row for each, as finite floats. Text is read as note names."""
    given = list(values.values()) if isinstance(values, Mapping) else values
    if isinstance(given, str):
        given = pitch_class_set(given)
    elif isinstance(given, list | tuple):
        given = [pitch_class_set(row) if isinstance(row, str) else row for row in given]
    try:
        patterns = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers, in rows of equal length ({error})") from error
    if patterns.ndim not in (1, 2) or not patterns.size or width not in (None, patterns.shape[-1]):
        raise InputError(
            f"{name} has shape {patterns.shape}; "
            f"give {width or 'a list of'} numbers, or a row of them for each pattern"
        )
    if not np.isfinite(patterns).all():
        place = np.argwhere(~np.isfinite(patterns))[0].tolist()
        raise InputError(f"{name}{place} is {patterns[*place]}; give finite numbers")
    return patterns


def peaking_at_one(patterns: Floats) -> Floats:
    """Each pattern divided by its largest magnitude. Silence stays silence."""
    peak = np.abs(patterns).max(axis=-1, keepdims=True)
    scaled: Floats = patterns / np.where(peak > 0, peak, 1)
    return scaled


def independent_count(patterns: Patterns) -> int:
    """The rank: how many of the patterns are linearly independent.

    >>> independent_count(training_set("north-indian"))
    6
    """
    return int(np.linalg.matrix_rank(peaking_at_one(checked_patterns("patterns", patterns))))


def linearly_independent(patterns: Patterns) -> bool:
    """Whether no pattern is a weighted sum of the others.

    Parameters
    ----------
    patterns
        A row of numbers for each pattern, or its notes as in ``"C E G"``.

    Returns
    -------
    bool

    Examples
    --------
    >>> linearly_independent(training_set("church-modes"))
    True
    """
    rows = np.atleast_2d(checked_patterns("patterns", patterns))
    return independent_count(rows) == len(rows)


def in_every_key(profiles: Mapping[str, Floats]) -> dict[str, Floats]:
    """Named tonic-first vectors, each put on the 12 tonics: ``"C major"``, ``"C# major"``..."""
    return {
        f"{tonic} {name}": pattern
        for name, profile in profiles.items()
        for tonic, pattern in zip(PITCH_CLASS_NAMES, on_every_tonic(profile), strict=True)
    }


def key_patterns(profiles: Floats) -> dict[str, Floats]:
    """The keys of a major profile, and of a minor one after it, stretched to span 0 to 1."""
    spanning = peaking_at_one(profiles - profiles.min(axis=1, keepdims=True))
    return in_every_key(dict(zip(("major", "minor"), spanning, strict=False)))


def training_set(name: str) -> dict[str, Floats]:
    """A ready-made set of patterns.

    Keys are the Krumhansl-Kessler ratings, spanning 0 to 1. Modes and scales are 0 or 1, on C.

    Parameters
    ----------
    name
        ``"major-keys"``, ``"keys"``, ``"church-modes"`` or ``"north-indian"``.

    Returns
    -------
    dict
        Twelve values for each pattern, by its name.

    Examples
    --------
    >>> list(training_set("major-keys"))[:2]
    ['C major', 'C# major']
    """
    check_choice("training set", name, TRAINING_SETS)
    if name in ("church-modes", "north-indian"):
        scales = CHURCH_MODES if name == "church-modes" else NORTH_INDIAN_SCALES
        return {mode: pitch_class_set(degrees) for mode, degrees in scales.items()}
    return key_patterns(KRUMHANSL_KESSLER if name == "keys" else KRUMHANSL_KESSLER[:1])
