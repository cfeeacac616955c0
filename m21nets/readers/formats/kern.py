"""Humdrum ``**kern``. Each spine is a part, the rightmost first; its sub-spines are voices."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, pairwise

from m21nets.errors import ReadError
from m21nets.readers.builder import TIE_START, TIE_STOP, Draft, DraftBar, build
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, tpc_of

SUFFIXES = (".krn", ".kern")

_RHYTHM = re.compile(r"([0-9]{1,9})(?:%([0-9]{1,9}))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_BAR_NUMBER = re.compile(r"=+([0-9]{1,9})")
_METRE = re.compile(r"\*M([1-9][0-9]{0,2})/([1-9][0-9]{0,2})$")
_KEY = re.compile(r"\*([a-gA-G](?:#*|-*)):(dor|phr|lyd|mix|aeo|ion|loc)?$")
_REFERENCE = re.compile(r"!!!(OTL|COM)[^:]*:(.*)")


def read(data: bytes, origin: str) -> Iterator[Piece]:
    """The piece in a kern file."""
    yield build(_Parser(origin).parse(data.decode("utf-8-sig", "replace").splitlines()))


@lru_cache(maxsize=8192)
def _parse_token(token: str) -> tuple[float, tuple[tuple[float, int, int, int], ...]]:
    """How long a token lasts, and (duration, pitch, tpc, tie) for each of its notes."""
    lengths, heads = [], []
    for text in token.split():
        if "q" in text or "Q" in text:
            duration = 0.0
        elif rhythm := _RHYTHM.search(text):
            duration = _quarters(rhythm[1], rhythm[2]) * (2 - 0.5 ** text.count("."))
        elif lengths:
            duration = lengths[0]
        else:
            raise ValueError(f"{token[:40]!r} has no duration")
        lengths.append(duration)
        if "r" not in text and (letters := _PITCH.search(text)):
            repeats = len(letters[0])
            tpc = tpc_of(letters[1], text.count("#") - text.count("-"))
            pitch = midi_of(tpc, 3 + repeats if letters[1].islower() else 4 - repeats)
            tie = TIE_START * ("[" in text or "_" in text) + TIE_STOP * ("]" in text or "_" in text)
            heads.append((duration, pitch, tpc, tie))
    return min(lengths, default=0.0), tuple(heads)


def _quarters(reciprocal: str, numerator: str | None) -> float:
    if not int(reciprocal):  # 0 is a breve, 00 a long
        return 4.0 * (1 << len(reciprocal))
    return 4 * int(numerator or 1) / int(reciprocal)


@dataclass(slots=True)
class _Spine:
    part: int  # 0 for lyrics, dynamics and other spines without notes
    voice: int = 1
    end: float = 0.0  # when its latest note or rest stops
    silent: bool = False  # an ossia


class _Parser:
    def __init__(self, origin: str) -> None:
        self.draft = Draft(origin)
        self.heads: list[float] = []
        self.spines: list[_Spine] = []
        self.now = 0.0
        self.bars = [DraftBar()]
        self.bar_starts = [0.0]
        self.references: dict[str, str] = {}

    def parse(self, lines: list[str]) -> Draft:
        for number, line in enumerate(lines, 1):
            try:
                if line.startswith("!"):
                    if reference := _REFERENCE.match(line):
                        self.references.setdefault(reference[1], reference[2].strip())
                elif line := line.strip():
                    self._record(line.split("\t"), number)
            except ValueError as error:
                raise ReadError(
                    f"{self.draft.origin}, line {number}: {error}; mend the file or fetch it again"
                ) from error
        if self.spines or not self.draft.parts:
            problem = "ends before its spines do (*-)" if self.spines else "has no **kern spine"
            raise ReadError(f"{self.draft.origin}: {problem}; mend the file or fetch it again")
        return self._finish()

    def _record(self, tokens: list[str], line_number: int) -> None:
        if not self.spines:
            self._open(tokens)
        elif len(tokens) != len(self.spines):
            raise ValueError(f"{len(tokens)} fields where {len(self.spines)} spines are open")
        elif tokens[0][0] == "*":
            self._interpret(tokens)
        elif tokens[0][0] == "=":
            self._barline(tokens[0])
        else:
            self._notes(tokens, line_number)

    def _open(self, tokens: list[str]) -> None:
        if not tokens[0].startswith("**"):
            raise ValueError("this is not Humdrum, which would have **kern here")
        numbers = count(tokens.count("**kern"), -1)
        self.spines = [_Spine(next(numbers) if token == "**kern" else 0) for token in tokens]
        self.draft.parts = {spine.part: "" for spine in self.spines if spine.part}

    def _notes(self, tokens: list[str], line_number: int) -> None:
        struck = [(s, t) for s, t in zip(self.spines, tokens, strict=True) if t != "." and s.part]
        if not struck:
            return
        now = self.now = max(self.now, *[spine.end for spine, _ in struck])
        if len(self.bar_starts) < len(self.bars):
            self.bar_starts.append(now)
        for spine, token in struck:
            length, heads = _parse_token(token)
            spine.end = now + length
            if not spine.silent:
                for duration, pitch, tpc, tie in heads:
                    part, voice = spine.part, spine.voice
                    self.heads += (0, now, duration, pitch, tpc, part, voice, tie, line_number)

    def _barline(self, token: str) -> None:
        begun = len(self.bar_starts) == len(self.bars)
        if begun and max(spine.end for spine in self.spines) > self.bar_starts[-1]:
            self.bars.append(DraftBar())
        if number := _BAR_NUMBER.match(token):
            self.bars[-1].number = int(number[1])

    def _interpret(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        for spine, token, before in zip(self.spines, tokens, ["", *tokens], strict=False):
            if token == "*-":
                self.now = max(self.now, spine.end) if set(tokens) == {"*-"} else self.now
            elif token == before == "*v":
                spines[-1].end = max(spines[-1].end, spine.end)
                spines[-1].voice = min(spines[-1].voice, spine.voice)
                spines[-1].silent &= spine.silent
            elif token == "*^":
                taken = {s.voice for s in (*self.spines, *spines) if s.part == spine.part}
                spines += [spine, replace(spine, voice=next(v for v in count(1) if v not in taken))]
            else:
                spines.append(spine)
                if spine.part:
                    self._tandem(spine, token)
        self.spines = spines

    def _tandem(self, spine: _Spine, token: str) -> None:
        if metre := _METRE.match(token):
            self.bars[-1].metre = (int(metre[1]), int(metre[2]))
        elif key := _KEY.match(token):
            self.draft.declared_key = self.draft.declared_key or Key.parse(key[1] + (key[2] or ""))
        elif token.startswith('*I"'):
            self.draft.parts[spine.part] = token[3:]
        elif token.startswith("*S/"):
            spine.silent = token == "*S/ossia"

    def _finish(self) -> Draft:
        draft = self.draft
        draft.heads, draft.bars = self.heads, self.bars[: len(self.bar_starts)]
        edges = pairwise([*self.bar_starts, self.now])
        for bar, (start, end) in zip(draft.bars, edges, strict=True):
            bar.length = end - start
        draft.title, draft.composer = (self.references.get(code, "") for code in ("OTL", "COM"))
        return draft
