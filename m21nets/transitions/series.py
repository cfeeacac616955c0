"""Symbols from text and from series of numbers."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from m21nets.errors import InputError, OptionError, check_choice
from m21nets.numeric.arrays import Floats
from m21nets.score.notes import checked_column

_LEVELS = 12  # about as many distinct symbols as the default step leaves


def text_sequences(text: str, unit: Literal["words", "letters"] = "words") -> list[list[str]]:
    """Cut a text into symbols, in lower case.

    Parameters
    ----------
    text
        The text itself, with blank lines between its paragraphs.
    unit
        "words", which drop their punctuation, or "letters".

    Returns
    -------
    list of list of str
        A sequence for each paragraph.

    Examples
    --------
    >>> text_sequences("Row, row, row your boat")
    [['row', 'row', 'row', 'your', 'boat']]
    """
    check_choice("unit", unit, ("words", "letters"))
    if not isinstance(text, str):
        raise InputError(f"a {type(text).__name__} is no text; give the words as a str")
    normalized = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", normalized))
    # Python's \w lacks the combining marks with which Hindi or Hebrew words are written.
    marks = "".join(c for c in set(normalized) if unicodedata.category(c).startswith("M"))
    word = re.compile(rf"[\w{marks}]+(?:['-][\w{marks}]+)*")
    split = word.findall if unit == "words" else list
    return [symbols for symbols in map(split, paragraphs) if symbols]


def series_symbols(
    values: ArrayLike, *, step: float | None = None, changes: bool = False
) -> list[float]:
    """Round measurements, so that near values become one symbol.

    Parameters
    ----------
    values
        A list or array of numbers.
    step
        Round to multiples of this. By default whole numbers stay as they are, and others get a
        round step that leaves about a dozen levels.
    changes
        Take the differences first, as intervals are taken from pitches.

    Returns
    -------
    list of float
        The symbols.

    Examples
    --------
    >>> series_symbols([0.02, 0.49, 1.01, 0.52], step=0.5)
    [0.0, 0.5, 1.0, 0.5]
    """
    return many_series_symbols([values], step, changes)[0]


def many_series_symbols(
    several: Sequence[ArrayLike], step: float | None, changes: bool
) -> list[list[float]]:
    """`series_symbols` for several series, with one step for all, so that they can be compared."""
    series = [np.diff(checked_column("values", values), int(bool(changes))) for values in several]
    if not all(map(len, series)):
        raise InputError("a series is too short to give a symbol; give more values")
    step = _round_step(np.concatenate(series)) if step is None else step
    if not isinstance(step, Real) or not 0 < float(step) < math.inf:
        raise OptionError(f"step is {step!r}: give a positive number")

    @cache
    def symbol(level: float) -> float:
        exact = level * step
        return int(exact) if step % 1 == 0 else float(f"{exact:.12g}") + 0.0

    return [list(map(symbol, np.rint(values / step).tolist())) for values in series]


def _round_step(values: Floats) -> float:
    if (values == np.rint(values)).all():
        return 1
    rough = float(np.ptp(values) or abs(values[0])) / _LEVELS
    unit = 10.0 ** math.floor(math.log10(rough))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
