"""Every refusal is an `M21NetsError` that names the input, the cause and what to do."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class M21NetsError(Exception):
    """The root of all errors that m21nets raises on purpose."""


class ReadError(M21NetsError):
    """A file is missing, damaged, of the wrong kind or past a limit."""


class WriteError(M21NetsError):
    """A result could not be written; what was there before is left whole."""


class InputError(M21NetsError, ValueError):
    """The data cannot be analysed as asked: no notes, no such part, too large."""


class OptionError(M21NetsError, ValueError):
    """An option has a value that is wrong whatever the data."""


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"unknown {option} {value!r}: choose from {', '.join(choices)}")


def check_count(option: str, value: object, least: int = 1) -> None:
    """Refuse a value that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{option} is {value!r}: give a whole number, {least} or more")


def check_number(option: str, value: object, most: float = math.inf) -> None:
    """Refuse a value that is not a finite number from 0 to `most`."""
    if not isinstance(value, Real) or not (0 <= float(value) <= most and math.isfinite(value)):
        limits = "0 or more" if most == math.inf else f"from 0 to {most:g}"
        raise OptionError(f"{option} is {value!r}: give a number, {limits}")
