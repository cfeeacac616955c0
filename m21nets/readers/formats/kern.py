"""Humdrum ``**kern``. Each spine is a part, the rightmost first; its sub-spines are voices."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise
from typing import TypeAlias

from m21nets.errors import InputError
from m21nets.readers.barring import Barlines
from m21nets.readers.builder import build
from m21nets.readers.content import Content
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart
from m21nets.readers.signatures import SHORT_MODES
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.key import Key
from m21nets.score.limits import MAX_NOTES, MAX_PARTS, check_size
from m21nets.score.metre import Metre, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, parse_tpc, tpc_of
from m21nets.score.signs import DeclaredKey

_RHYTHM = re.compile(r"([0-9]{1,9})(?:%([0-9]{1,9}))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_BAR_NUMBER = re.compile(r"=+([0-9]{1,9})")
_METRE = re.compile(r"\*M([0-9]{1,3}(?:\+[0-9]{1,3})*)/([0-9]{1,3})(?:%([0-9]{1,2}))?$")
_KEY = re.compile(r"\*([a-gA-G](?:#{0,2}|-{0,2})):(dor|phr|lyd|mix|aeo|ion|loc)?$")
_REFERENCE = re.compile(r"!!!(OTL|COM)[^:]*:(.*)")
_OPENING = re.compile(rb"\*\*kern(?<![^\t\r\n\xbf]\*\*kern)(?=[\t\r\n])")
_LAST_RECORD = re.compile(rb"\*-(?<=[\r\n]\*-)(?:\t+\*-)*[ \t]*[\r\n]")
_NEXT_PIECE = re.compile(rb"[\r\n](?:\xef\xbb\xbf)?(!!!!SEGMENT|!!!COM|!!!OTL|\*\*)")
_VOICE_NAMES = {"*Isoprn": "Soprano", "*Ialto": "Alto", "*Itenor": "Tenor", "*Ibass": "Bass"}
_Head: TypeAlias = tuple[float, int, int, int]
_MEANINGFUL = re.compile(r"\*(?:[-+*^vxSX]|I[\"sabt]|M[0-9]|clef|[a-gA-G][#-]*:)")
_PATHS = frozenset(("*^", "*v", "*-", "*x", "*+"))


def split(data: bytes) -> Iterator[tuple[bytes, int]]:
    """Files that were joined end to end come apart where all spines stop and others start."""
    start, line = 0, 1
    openings = [match.start() for match in _OPENING.finditer(data)]
    for before, opening in pairwise(openings):
        if last := _LAST_RECORD.search(data, before, opening):
            following = _NEXT_PIECE.search(data, last.end() - 1, opening + 2)
            cut = following.start() + 1 if following else last.end()
            yield data[start:cut], line
            start, line = cut, line + data.count(b"\n", start, cut)
    yield data[start:], line


def read(content: Content) -> Piece:
    """The piece in a kern file."""
    return build(_Parser(content).parse())


@lru_cache(maxsize=1 << 14)
def _parse_token(token: str) -> tuple[float, tuple[_Head, ...]]:
    """How long a token lasts, and (duration, pitch, tpc, tie) for each of its notes."""
    if " " not in token:
        return _parse_note(token, None)
    # A note of a chord may leave out its duration.
    texts = token.split()
    shared = next((_parse_note(text, None)[0] for text in texts if _RHYTHM.search(text)), None)
    notes = [_parse_note(text, shared) for text in texts]
    length = min((duration for duration, _ in notes if duration), default=0.0)
    return length, tuple(head for _, heads in notes for head in heads)


def _parse_note(text: str, duration: float | None) -> tuple[float, tuple[_Head, ...]]:
    if "q" in text or "Q" in text:
        duration = 0.0
    elif rhythm := _RHYTHM.search(text):
        duration = _quarters(rhythm[0], text.count("."))
    elif duration is None:
        raise ValueError(f"{text[:40]!r} has no duration")
    name = _PITCH.search(text)
    if not name or "r" in text or text[name.start() - 1] == "R":  # a rest or a drum
        return duration, ()
    pitch, tpc = _pitch(name[0], text.count("#") - text.count("-"))
    tie = (
        TIE_START | TIE_STOP
        if "_" in text
        else TIE_START * ("[" in text) + TIE_STOP * ("]" in text)
    )
    return duration, ((duration, pitch, tpc, tie),)


@lru_cache(maxsize=256)
def _quarters(rhythm: str, dots: int) -> float:
    reciprocal, _, numerator = rhythm.partition("%")
    if not int(reciprocal):  # 0 is a breve, 00 a long
        return 4.0 * (1 << len(reciprocal)) * (2 - 0.5**dots)
    return 4 * int(numerator or 1) / int(reciprocal) * (2 - 0.5**dots)


@lru_cache(maxsize=512)
def _pitch(letters: str, alteration: int) -> tuple[int, int]:
    tpc = tpc_of(letters[0], alteration)
    return midi_of(tpc, 3 + len(letters) if letters.islower() else 4 - len(letters)), tpc


@lru_cache(maxsize=256)
def _parse_metre(token: str) -> Metre | None:
    if not (metre := _METRE.match(token)):
        return None
    beats, unit = sum(map(int, metre[1].split("+"))), int(metre[2])
    if not unit:
        return checked_metre(beats << len(metre[2]), 1)
    return checked_metre(beats * int(metre[3] or 1), unit)


@dataclass(slots=True)
class _Spine:
    part: int  # 0 for lyrics, dynamics and other spines without notes
    voice: int = 1
    end: float = 0.0  # when its latest note or rest stops
    ossia: bool = False
    drums: bool = False
    joined: list["_Spine"] = field(default_factory=list)  # other parts, until they split off again


class _Parser:
    def __init__(self, content: Content) -> None:
        self.content = content
        self.heads: list[float] = []
        self.parts: list[DraftPart] = []
        self.spines: list[_Spine] = []
        self.sounding: list[tuple[int, _Spine]] = []  # with their columns
        self.end = 0.0
        self.starts: list[float] = []  # a bar's start is known only at its first event
        self.numbers: list[int | None] = [None]
        self.metres: list[Metre | None] = [None]
        self.references: dict[str, str] = {}

    def parse(self) -> Draft:
        heads, starts, now, new_bar = self.heads, self.starts, 0.0, True
        sounding, width, number = self.sounding, 0, 0
        lines, room = self.content.lines(), MAX_NOTES * len(HEAD_FIELDS)
        try:
            for number, line in enumerate(lines, self.content.first_line):
                sign = line[:1]
                if sign == "!":
                    if reference := _REFERENCE.match(line):
                        self.references.setdefault(reference[1], html.unescape(reference[2]))
                    continue
                tokens = line.split("\t")
                if len(tokens) != width or sign in "* \t" or ". " in line or " ." in line:
                    # Editors leave blanks around lines, and line spines up with several tabs.
                    tokens = [bare for token in tokens if (bare := token.strip())]
                    if not tokens or (sign := tokens[0][0]) == "!" or tokens == ["\x1a"]:
                        continue
                    if len(tokens) != width and width:
                        raise ValueError(f"{len(tokens)} fields where {width} spines are open")
                    if sign == "*" or not width:
                        self._interpret(tokens)
                        sounding, width = self.sounding, len(self.spines)
                        continue
                if sign == "=":
                    new_bar = self._barline(tokens[0], new_bar)
                    continue
                # Events on one line are simultaneous: after a slip in one spine, the others wait.
                struck = False
                for column, spine in sounding:
                    if tokens[column] != ".":
                        struck = True
                        if spine.end > now:
                            now = spine.end
                if new_bar and (struck or starts):
                    starts.append(now if struck else self._barline_in_held_notes(now))
                    new_bar = False
                for column, spine in sounding:
                    token = tokens[column]
                    if token != ".":
                        length, notes = _parse_token(token)
                        spine.end = now + length
                        if not spine.drums:
                            for duration, pitch, tpc, tie in notes:
                                part, voice = spine.part, spine.voice
                                heads += (0, now, duration, pitch, tpc, part, voice, tie, number)
                if len(heads) > room:
                    check_size(self.content.origin, len(heads))
        except InputError:
            raise
        except ValueError as error:
            raise self.content.damaged(error, f"line {number}") from error
        if self.spines:
            raise self.content.damaged("ends before its spines do (*-)", f"line {number}")
        if not self.parts:
            raise self.content.damaged("has no **kern spine")
        bars = len(starts)
        barlines = Barlines([*starts, self.end], self.numbers[:bars], self.metres[:bars])
        title, composer = (self.references.get(code, "") for code in ("OTL", "COM"))
        return Draft(self.content.origin, heads, self.parts, barlines, title, composer)

    def _barline(self, token: str, still_empty: bool) -> bool:
        """Close the bar unless no time has passed in it; say whether the next is yet to start."""
        if not still_empty:
            start = self.starts[-1]
            for _, spine in self.sounding:
                if spine.end > start:
                    self.numbers.append(None)
                    self.metres.append(self.metres[-1])
                    still_empty = True
                    break
        if number := _BAR_NUMBER.match(token):
            self.numbers[-1] = int(number[1])
        return still_empty

    def _barline_in_held_notes(self, now: float) -> float:
        """Where a barline falls if no note or rest starts at it: early music has no ties."""
        release = min((spine.end for _, spine in self.sounding if spine.end > now), default=now)
        metre = self.metres[len(self.starts) - 1]
        return max(now, min(release, self.starts[-1] + quarters_in(metre))) if metre else release

    def _interpret(self, tokens: list[str]) -> None:
        if not self.spines:
            if self.parts or not tokens[0].startswith("**"):
                raise ValueError(
                    "music follows the end of all spines (*-)"
                    if self.parts
                    else "this is not Humdrum, which would have **kern here"
                )
            self.spines = [_Spine(0) for _ in tokens]
        elif not _MEANINGFUL.search("\t".join(tokens)):
            return
        if not _PATHS.isdisjoint(tokens):
            self._change_paths(tokens)
        else:
            for spine, token in zip(self.spines[::-1], tokens[::-1], strict=True):
                if token == "**kern":
                    self.parts.append(DraftPart())
                    spine.part = len(self.parts)
                elif spine.part and token != "*":
                    self._tandem(spine, token)
            self._choose_reading(tokens)
        if len(self.spines) > MAX_PARTS // 10:
            raise ValueError(f"more than {MAX_PARTS // 10:,} spines are open")
        self.sounding = [(i, s) for i, s in enumerate(self.spines) if s.part and not s.ossia]

    def _change_paths(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        exchanged: list[int] = []
        for spine, token, before in zip(self.spines, tokens, ["", *tokens], strict=False):
            if token == "*-":
                self.end = max(self.end, spine.end)
            elif token == before == "*v":
                spines[-1] = _join(spines[-1], spine)
            else:
                spines.append(spine)
                if token == "*^":
                    spines.append(self._branch(spine, spines))
                elif token == "*+":
                    spines.append(_Spine(0))
                elif token == "*x":
                    exchanged.append(len(spines) - 1)
                elif spine.part:
                    self._tandem(spine, token)
        for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
            spines[left], spines[right] = spines[right], spines[left]
        self.spines = spines

    def _branch(self, spine: _Spine, others: list[_Spine]) -> _Spine:
        part = spine.joined.pop().part if spine.joined else spine.part
        taken = {other.voice for other in (*self.spines, *others) if other.part == part}
        voice = next(number for number in count(1) if number not in taken)
        return _Spine(part, voice, spine.end, spine.ossia, spine.drums)

    def _tandem(self, spine: _Spine, token: str) -> None:
        part = self.parts[spine.part - 1]
        if token.startswith("*I"):
            if token.startswith('*I"'):
                part.name = html.unescape(token[3:])
            elif not part.name:
                part.name = _VOICE_NAMES.get(token, "")
        elif token.startswith("*clef"):
            spine.drums = token.startswith("*clefX")
        elif token.startswith("*M"):
            self.metres[-1] = _parse_metre(token) or self.metres[-1]
        elif token in ("*S/fin", "*S-", "*Xstrophe"):
            spine.ossia = False
        elif named := _KEY.match(token):
            key = _parse_key(named[1], named[2] or "")
            part.mark(0, spine.end, DeclaredKey(key.tpc, key.mode))

    def _choose_reading(self, tokens: list[str]) -> None:
        """Of the readings of a passage (``*S/sic``, ``*S/ossia``), the first main one sounds."""
        chosen: dict[int, str] = {}
        for spine, token in zip(self.spines, tokens, strict=True):
            if token.startswith("*S/") and token != "*S/fin":
                spine.ossia = token == "*S/ossia" or chosen.setdefault(spine.part, token) != token


@lru_cache(maxsize=256)
def _parse_key(tonic: str, mode: str) -> Key:
    return Key(parse_tpc(tonic), SHORT_MODES.get(mode) or ("minor" if tonic.islower() else "major"))


def _join(left: _Spine, right: _Spine) -> _Spine:
    if left.part != right.part:
        left.joined.append(right)
    elif (right.ossia, right.voice) < (left.ossia, left.voice):
        left, right = right, left
    left.end = max(left.end, right.end)
    return left
