"""Files that hold text or numbers rather than a score."""

import math
import re
from pathlib import Path

from m21nets.errors import ReadError
from m21nets.score.limits import MAX_MEGABYTES, check_bytes


def read_text(path: str) -> str:
    """The contents of a UTF-8 file."""
    try:
        check_bytes(path, Path(path).stat().st_size, MAX_MEGABYTES)
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    except UnicodeDecodeError as error:
        raise ReadError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from error
    if not text.strip():
        raise ReadError(f"{path}: the file is empty; save it again")
    return text


def read_numbers(path: str) -> list[float]:
    """One column of numbers, under any lines of heading."""
    numbers: list[float] = []
    for row, line in enumerate(read_text(path).splitlines(), 1):
        cell = line.strip().rstrip(",;").strip('"').replace("−", "-")
        try:
            number = float(cell)
        except ValueError:
            number = math.nan
        if math.isfinite(number):
            numbers.append(number)
        elif cell and (numbers or re.fullmatch(r"(?i)[-+0-9.,;\s]*([0-9]|nan?|inf)", cell)):
            raise ReadError(
                f"{path}, line {row}: {cell[:40]!r} is not a number; "
                "give one number to a line, with a point before the decimals"
            )
    if not numbers:
        raise ReadError(f"{path}: holds no numbers; give one number to a line")
    return numbers
