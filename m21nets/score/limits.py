"""The largest input that is accepted: many times a Mahler symphony."""

from m21nets.errors import InputError, ReadError

MAX_NOTES = 2_000_000
MAX_QUARTERS = 1_000_000
MAX_BARS = 1_000_000
MAX_PARTS = 10_000  # and as many voices in a part
MAX_PIECES = 200_000  # in one file
MAX_XML_MEGABYTES = 400  # packed or not; XML takes some fifty times the room of other formats
MAX_MEGABYTES = 50
MAX_BAR_MEGABYTES = 10  # of XML between two barlines
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 500_000


def check_size(
    origin: str, notes: int = 0, quarters: float = 0, bars: int = 0, parts: float = 0
) -> None:
    """Refuse a piece that is past a limit."""
    for size, limit, unit in (
        (notes, MAX_NOTES, "notes"),
        (quarters, MAX_QUARTERS, "quarter notes of music"),
        (bars, MAX_BARS, "bars"),
        (parts, MAX_PARTS, "parts or voices"),
    ):
        if not size <= limit:  # NaN is refused too
            raise InputError(f"{origin}: more than {limit:,} {unit}; split it into smaller pieces")


def check_bytes(origin: str, size: int, megabytes: int) -> None:
    """Refuse a file, or the contents of an archive, that is past a limit."""
    if size > megabytes * 1_000_000:
        raise ReadError(f"{origin}: holds more than {megabytes} MB; split it into smaller files")
