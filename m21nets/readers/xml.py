"""XML and zip archives, read within limits; no entity or DTD is ever fetched or expanded."""

import lzma
import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from m21nets.errors import ReadError
from m21nets.readers.content import Content, NotUtf8Error, as_ascii, decode
from m21nets.score.limits import MAX_BAR_MEGABYTES, MAX_XML_MEGABYTES, check_bytes

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_NOTE_TYPES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
QUARTERS_OF_TYPE: dict[str, float] = {
    name: 32 / 2**index for index, name in enumerate(_NOTE_TYPES.split())
}
_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})(?![0-9])")
_CHUNK = 1 << 16
ZIP_ERRORS = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
_MARKUP = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(?:[\w.-]{1,40}:)?([A-Za-z_][\w.-]{0,80})[\s/>])", re.DOTALL
)
# Editors save in any of these and leave the declaration as it was, so the bytes have to decide.
_USUAL_ENCODING = re.compile(
    rb"""(?i)\A((?:\xef\xbb\xbf)?<\?xml\s+version\s*=\s*["'][0-9.]+["'])\s+encoding\s*=\s*"""
    rb"""["'](?:utf-?16(?:[lb]e)?|iso-8859-1|latin-?1|windows-1252|(?:us-)?ascii)["']"""
)


def number(text: str | None, what: str, low: float, high: float) -> float:
    """The number in the element named `what`, or in the attribute "@what"; else ValueError."""
    try:
        if low <= (value := float(text or "")) <= high:
            return value
    except ValueError:
        pass
    name = what if what.startswith("@") else f"<{what}>"
    raise ValueError(f"{name} holds {(text or '')[:20]!r}, not a number from {low:g} to {high:g}")


def bar_number(label: str) -> int | None:
    """The number with which a bar's label starts: 12 for "12a", and None for "X1"."""
    digits = _BAR_NUMBER.match(label)
    return int(digits[1]) if digits else None


def root_name(data: bytes) -> str | None:
    """The name of the first element, without a prefix; None if these bytes do not reach one."""
    for size in (_CHUNK // 16, MAX_BAR_MEGABYTES * 1_000_000):  # it may follow a long comment
        opening = as_ascii(data[:size])
        for markup in _MARKUP.finditer(opening):
            if markup[1]:
                return markup[1].decode()
    return None


def chunks_of(data: bytes) -> Iterator[bytes]:
    """Bytes in pieces of a size that suits the parser."""
    return iter(partial(BytesIO(data).read, _CHUNK), b"")


class Archive:
    """A zip file in memory."""

    def __init__(self, content: Content, megabytes: int = MAX_XML_MEGABYTES) -> None:
        self.content = content
        try:
            self.zip = ZipFile(BytesIO(content.data))
        except ZIP_ERRORS as error:
            raise content.damaged("the archive is damaged or cut off") from error
        # ZipFile stops unpacking a member at its stated size, so these figures bind.
        check_bytes(content.origin, sum(item.file_size for item in self.zip.filelist), megabytes)
        self.names = self.zip.namelist()

    def chunks(self, name: str) -> Iterator[bytes]:
        """A member, unpacked bit by bit."""
        try:
            with self.zip.open(name) as member:
                yield from iter(partial(member.read, _CHUNK), b"")
        except ZIP_ERRORS as error:
            raise self.content.damaged(f"cannot be unpacked ({error})", name) from error


def elements(content: Content, chunks: Iterator[bytes], *tags: str) -> Iterator["Element"]:
    """Each element with one of the tags as soon as it is complete, and last of all the root."""
    from lxml import etree

    # Breaks are refused from the log, where a wrong encoding can be told from other damage.
    options: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
    options |= {"remove_blank_text": True, "remove_comments": True, "remove_pis": True}
    options["collect_ids"] = False
    parser: Any = etree.XMLPullParser(("end",), tag=tags, recover=True, **options)

    def check_log() -> None:
        for fault in parser.feed_error_log.filter_from_fatals():
            if fault.type_name == "ERR_INVALID_ENCODING":
                if not content.recode:
                    raise NotUtf8Error(f"{content.origin}: save it as UTF-8")
            else:
                problem = (
                    f"the XML is damaged, cut off or nested too deep ({fault.message.strip()})"
                )
                raise content.damaged(problem, f"line {fault.line}")

    if content.recode:
        chunks = chunks_of(decode(b"".join(chunks))[0].encode())
    unread = 0
    try:
        parser.feed(_USUAL_ENCODING.sub(rb"\1", next(chunks, b"").lstrip(), count=1))
        for chunk in chunks:
            check_log()
            for _, element in parser.read_events():
                yield element
                unread = 0
            unread += len(chunk)  # what is not handed on stays in memory, at thirty times its size
            if unread > MAX_BAR_MEGABYTES * 1_000_000:
                raise content.damaged(f"more than {MAX_BAR_MEGABYTES} MB of XML without a barline")
            parser.feed(chunk)
        root = parser.close()
    except (etree.XMLSyntaxError, UnicodeError) as error:
        raise content.damaged(f"is not XML ({error})") from error
    check_log()
    if root is None:
        raise content.damaged("is not XML")
    doctype = root.getroottree().docinfo.internalDTD
    if doctype is not None and doctype.entities():
        raise ReadError(
            f"{content.origin}: declares XML entities, which are unsafe; export it again"
        )
    yield from (element for _, element in parser.read_events())
    yield root
