"""What a format's reader is given, and how it reports damage."""

from io import StringIO
from typing import NamedTuple

from m21nets.errors import ReadError
from m21nets.score.limits import MAX_LINE_LENGTH, MAX_LINES


class Content(NamedTuple):
    """The bytes of one piece, how messages name it, and the file's line at which it starts."""

    data: bytes
    origin: str
    first_line: int = 1
    movement: int = 0  # from 1, if the piece is one of several movements in these bytes

    def decoded(self) -> tuple[str, str]:
        """The text and its encoding: UTF-8, UTF-16 or Windows' Western code page."""
        from ftfy import guess_bytes

        try:
            return guess_bytes(self.data)
        except UnicodeDecodeError as error:
            raise self.damaged("its UTF-16 text is damaged or cut off") from error

    def lines(self) -> list[str]:
        """The lines of a text format."""
        text = StringIO(self.decoded()[0], newline=None).read().removeprefix("\ufeff")
        if "\0" in text:
            raise ReadError(f"{self.origin}: is not text; save it as UTF-8 text")
        lines = text.split("\n", MAX_LINES)
        if len(text) > MAX_LINE_LENGTH and (
            len(lines) > MAX_LINES or max(map(len, lines)) > MAX_LINE_LENGTH
        ):
            raise ReadError(
                f"{self.origin}: more than {MAX_LINES:,} lines, or {MAX_LINE_LENGTH:,} characters "
                "in one; split it into smaller pieces"
            )
        return lines

    def damaged(self, problem: object, place: str = "") -> ReadError:
        """The error for a file that breaks the rules of its format."""
        where = f"{self.origin}, {place}" if place else self.origin
        return ReadError(
            f"{where}: {str(problem)[:200]}; mend the file, or export or fetch it again"
        )
