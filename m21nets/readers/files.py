"""From a file to the pieces in it, by the reader that its suffix calls for."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from os.path import isfile, splitext
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from types import ModuleType

from m21nets.errors import ReadError
from m21nets.readers import formats
from m21nets.readers.content import Content, NotUtf8Error, decode
from m21nets.readers.movements import movements_of
from m21nets.readers.xml import root_name
from m21nets.score.limits import MAX_MEGABYTES, MAX_PIECES, check_bytes
from m21nets.score.piece import Piece

NUMBERED = re.compile(r"(.+\S)#([0-9]{1,9})", re.DOTALL)  # book.abc#3: the third piece of a file
OPENING = 4096  # bytes
_OTHER_PROGRAMS = {
    ".sib": "a Sibelius file; in Sibelius, choose File > Export > MusicXML",
    ".mus .musx": "a Finale file; in Finale, choose File > Export > MusicXML",
    ".dorico": "a Dorico file; in Dorico, choose File > Export > MusicXML",
    ".gp .gp3 .gp4 .gp5 .gpx": "a Guitar Pro file; export it from there as MusicXML",
    ".cap": "an old Capella file; in Capella, save it as .capx or export MusicXML",
    ".ly": "a LilyPond file; add a \\midi block and use the MIDI file that LilyPond writes",
}
_ADVICE = _OTHER_PROGRAMS | {
    ".pdf .png .jpg .jpeg .tif .tiff": (
        "a PDF or picture, which holds no notes; export MusicXML from the program that made it, "
        "or from a scanning program such as Audiveris"
    ),
    ".wav .mp3 .flac .ogg .m4a .aac .aif .aiff .opus .wma": (
        "audio, which holds no notes; transcribe it, and export MIDI or MusicXML"
    ),
}
# A file named .xml is told by its root element.
_FORMAT_OF_ROOT = {"mei": "mei", "meiCorpus": "mei", "music": "mei", "museScore": "musescore"}
_OTHER_SCORE_ROOTS = ("score-partwise", "score-timewise", "opus", "html")  # html: a failed download


class Portion(Content):
    """One piece of a file, not yet parsed. It can be sent to another process and read there."""

    def read(self) -> Piece:
        """Parse it."""
        if not self.movement:
            return _parsed(self)
        movements = _movements(self.data, file_and_number(self.origin)[0])
        if self.movement > len(movements):
            raise self.damaged("this movement has no bars")
        return movements[self.movement - 1]


def _parsed(content: Content) -> Piece:
    read: Callable[[Content], Piece] = _reader(content.data, content.origin).read
    try:
        return read(content)
    except NotUtf8Error:
        return read(content._replace(recode=True))


@lru_cache(maxsize=1)  # the movements of a file are asked for in turn
def _movements(data: bytes, origin: str) -> list[Piece]:
    return movements_of(Portion(data, origin).read())


@cache
def readers() -> dict[str, str]:
    """The name of the module that reads each lower-case suffix."""
    named = formats.SUFFIXES.items()
    return {suffix: f"{formats.__name__}.{name}" for name, suffixes in named for suffix in suffixes}


def is_score(path: Path, head: bytes | None = None) -> bool:
    """Whether a file met in a folder may be a score, unlike a README.md or a list of keys.

    So may one of a program that we cannot read, whose error will say what to export.
    `head` stands in for the file's contents, as for a member of an archive.
    """
    suffix = path.suffix.lower()
    if path.name.startswith("._"):  # macOS leaves those in archives
        return False
    if suffix not in readers():
        return any(suffix in suffixes.split() for suffixes in _OTHER_PROGRAMS)
    recognises = getattr(import_module(readers()[suffix]), "recognises", None)
    recognises = _may_be_xml_score if suffix == ".xml" else recognises
    if recognises and head is None and isfile(path):  # noqa: PTH113
        with suppress(OSError), path.open("rb") as file:  # reading it will report the error
            head = file.read(OPENING)
    return not recognises or head is None or bool(recognises(suffix, head[:OPENING]))


def _may_be_xml_score(suffix: str, opening: bytes) -> bool:
    return root_name(opening) in (None, *_FORMAT_OF_ROOT, *_OTHER_SCORE_ROOTS)


def load(path: Path) -> bytes:
    """The contents of a score file."""
    try:
        status = path.stat()
        if S_ISDIR(status.st_mode):
            raise ReadError(f"{path}: is a folder; name a file in it, or use `m21nets corpus`")
        if not S_ISREG(status.st_mode):
            raise ReadError(f"{path}: is not an ordinary file; save the score to one")
        check_bytes(str(path), status.st_size, _megabytes(str(path)))
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise ReadError(f"{path}: cannot be opened ({reason}); check the path") from error


def split(data: bytes, origin: str, *, movements: bool = True) -> list[Portion]:
    """The pieces in the contents of a file, found as a rule without parsing them.

    The suffix of `origin` tells the format. Where there are several, each is named ``origin#N``.
    Without `movements`, a work of several movements stays one piece.
    """
    check_bytes(origin, len(data), _megabytes(origin))
    if not data or data.isspace():
        raise ReadError(f"{origin}: the file is empty; save or fetch it again")
    module = _reader(data, origin)
    portions = _texts(module, data, origin) if hasattr(module, "split") else [Portion(data, origin)]
    if hasattr(module, "companions"):
        found = next(filter(isfile, module.companions(Path(origin))), None)
        return [Portion(data, origin, companion=load(found) if found else b"")]
    if movements and len(portions) == 1 and hasattr(module, "count_movements"):
        evident = module.count_movements(portions[0])
        count = min(evident or len(_movements(data, origin)), MAX_PIECES)
        if count > 1:
            return [Portion(data, f"{origin}#{n}", movement=n) for n in range(1, count + 1)]
        if not evident:  # it has just been parsed, and as a movement it will not be parsed again
            return [Portion(data, origin, movement=1)]
    return portions


def _texts(module: ModuleType, data: bytes, origin: str) -> list[Portion]:
    """The tunes of a book, or of files that were joined."""
    text, encoding = decode(data)
    # Joined files mix encodings, so unless all is UTF-8 each piece is decoded anew.
    known = "utf-8-sig" if encoding == "utf_8" else ""
    portions: list[Portion] = []
    for piece, line in module.split(text):
        name = f"{origin}#{len(portions) + 1}"
        portions.append(Portion(piece.encode(encoding), name, line, encoding=known))
        if len(portions) > MAX_PIECES:
            raise ReadError(
                f"{origin}: more than {MAX_PIECES:,} pieces; split it into smaller files"
            )
    return portions if len(portions) > 1 else [Portion(data, origin, encoding=known)]


def read_bytes(data: bytes, origin: str) -> Iterator[Piece]:
    """The pieces in the contents of a file, each parsed when it is reached."""
    return map(Portion.read, split(data, origin))


def _megabytes(origin: str) -> int:
    return getattr(_format(origin), "MEGABYTES", MAX_MEGABYTES)


def file_and_number(origin: str) -> tuple[str, int | None]:
    """The two halves of ``book.abc#3``; a file that is one piece has no number."""
    numbered = NUMBERED.fullmatch(origin)
    return (numbered[1], int(numbered[2])) if numbered else (origin, None)


@lru_cache(maxsize=16)
def suffix_of(origin: str) -> str:
    """The lower-case suffix of the file that a piece comes from."""
    return splitext(file_and_number(origin)[0])[1].lower()  # noqa: PTH122


def _reader(data: bytes, origin: str) -> ModuleType:
    if suffix_of(origin) == ".xml" and (name := _FORMAT_OF_ROOT.get(root_name(data) or "")):
        return import_module(f"{formats.__name__}.{name}")
    return _format(origin)


@lru_cache(maxsize=16)
def _format(origin: str) -> ModuleType:
    suffix = suffix_of(origin)
    if suffix in readers():
        return import_module(readers()[suffix])
    advice = next((text for suffixes, text in _ADVICE.items() if suffix in suffixes.split()), None)
    unknown = (
        "not a known kind of score; give a .musicxml, .mxl, .mid, .krn, .abc, .mei or .mscz file"
    )
    raise ReadError(f"{origin}: is {advice or unknown}")
