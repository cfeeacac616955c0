"""Files that hold text or numbers rather than a score."""

import re
import unicodedata
from pathlib import Path

from m21nets.errors import ReadError
from m21nets.readers.content import Content
from m21nets.score.limits import MAX_MEGABYTES, check_bytes

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?")
_HEADING = re.compile(r"(?i)(?!(n/?a|nan|inf)$)[^\W\d]")  # a word, but none for a missing value


def read_text(path: str) -> str:
    """The contents of a text file."""
    try:
        check_bytes(path, Path(path).stat().st_size, MAX_MEGABYTES)
        text = Content(Path(path).read_bytes(), path).text()
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    if not text.strip():
        raise ReadError(f"{path}: the file is empty; save it again")
    return text


def read_numbers(path: str) -> list[float]:
    """One column of numbers, which may have one line of heading."""
    lines = unicodedata.normalize("NFKC", read_text(path)).replace("−", "-").splitlines()
    cells = [(row, line.strip().rstrip(",;").strip('"')) for row, line in enumerate(lines, 1)]
    cells = [(row, cell) for row, cell in cells if cell]
    headed = bool(cells) and _HEADING.match(cells[0][1]) is not None
    if len(cells) == headed:
        raise ReadError(f"{path}: holds no numbers; give one number to a line")
    for row, cell in cells[headed:]:
        if not _NUMBER.fullmatch(cell):
            raise ReadError(
                f"{path}, line {row}: {cell[:40]!r} is not a number; give a single column, "
                "with at most one line of heading and a point before the decimals"
            )
    return [float(cell) for _, cell in cells[headed:]]
