"""What a format's reader is given, and how it reports damage."""

from typing import NamedTuple

from m21nets.errors import ReadError
from m21nets.score.limits import MAX_LINE_LENGTH, MAX_LINES


class NotUtf8Error(ReadError):
    """XML is not in UTF-8, and names no other encoding that can be believed."""


def decode(data: bytes) -> tuple[str, str]:
    """Text and its encoding: the first of UTF-8, UTF-16 and Windows' Western code page that fits.

    >>> decode(b"Fl\\xf6te")
    ('Flöte', 'cp1252')
    """
    from charset_normalizer import from_bytes

    # Scores are not prose, so the library's statistics are given one character and no veto.
    # Latin-1 takes the five bytes that Windows leaves undefined.
    text = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"],
        preemptive_behaviour=False,
    )[0]
    return str(text), text.encoding


def as_ascii(data: bytes) -> bytes:
    """Bytes in which to look for tags and other ASCII signs, even if the text is in UTF-16."""
    return data.replace(b"\0", b"") if b"\0" in data[:8] else data


class Content(NamedTuple):
    """The bytes of one piece, how messages name it, and the file's line at which it starts."""

    data: bytes
    origin: str
    first_line: int = 1
    movement: int = 0  # from 1, if the piece is one of several movements in these bytes
    encoding: str = ""  # of its text, if that is known already
    recode: bool = False  # its XML has to be decoded before it is parsed
    companion: bytes = b""  # a file that belongs with it, such as DCML's table of measures

    def text(self) -> str:
        """The text, with ``\\n`` at the end of each line."""
        text = self.data.decode(self.encoding) if self.encoding else decode(self.data)[0]
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            raise ReadError(f"{self.origin}: is not text; save it as UTF-8 text")
        return text

    def lines(self) -> list[str]:
        """The lines of a text format."""
        text = self.text()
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
