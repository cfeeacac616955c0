"""The largest piece that is accepted: many times a Mahler symphony."""

from m21nets.errors import InputError

MAX_NOTES = 2_000_000
MAX_QUARTERS = 1_000_000
MAX_BARS = 1_000_000


def check_size(origin: str, notes: int = 0, quarters: float = 0, bars: int = 0) -> None:
    """Refuse a piece that is past a limit."""
    for size, limit, unit in (
        (notes, MAX_NOTES, "notes"),
        (quarters, MAX_QUARTERS, "quarter notes of music"),
        (bars, MAX_BARS, "bars"),
    ):
        if not size <= limit:  # NaN is refused too
            raise InputError(f"{origin}: more than {limit:,} {unit}; split it into smaller pieces")
