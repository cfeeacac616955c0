"""Humdrum ``**kern``. Each spine is a part, the rightmost first; its sub-spines are voices."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise

from m21nets.errors import InputError
from m21nets.readers import kern_tokens
from m21nets.readers.barring import Barlines
from m21nets.readers.builder import build
from m21nets.readers.content import Content, as_ascii
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart
from m21nets.readers.kern_tokens import leading_duration, parse_token
from m21nets.readers.movement_breaks import is_as_long_as_a_work
from m21nets.readers.titles import one_line
from m21nets.score.limits import MAX_NOTES, MAX_PARTS, check_size
from m21nets.score.metre import Metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.signs import DeclaredKey, Ending, Fermata, Sign, Tempo, Words

_REFERENCE = re.compile(r"!!!(OTL|COM|COC|OPR|ONM|OMV|OMD)[^:]*:(.*)")
_PRINTED_TEXT = re.compile(r"!!LO:(?:TX|REH):(?:[^:]*:)*?t=([^:]*)")
_OPENING = re.compile(r"\*\*kern(?<![^\t\r\n\ufeff]\*\*kern)(?=[\t\r\n])")
_LAST_RECORD = re.compile(r"\*-(?<=[\r\n]\*-)(?:\t+\*-)*[ \t]*[\r\n]")
_NEXT_PIECE = re.compile(r"[\r\n]\ufeff?(!!!!SEGMENT|!!!COM|!!!OTL|\*\*)")
_MEANINGFUL = re.compile(r"\*(?:[-+*^vxSXI>]|M[0-9M]|clef|thru|k\[|[a-gA-G][#-]*:)")
_ENDING = re.compile(r"([1-9])(?:(?:st|nd|rd) ending)?")
_PADDED = re.compile(r"\. | \.")
_FIRST_BAR = re.compile(rb"=1(?<=[\r\n=]=1)(?![0-9])(?<!\t==1)")
_FINAL_BARLINE = re.compile(rb"=(?<=[\r\n]=)(?:=|\w{0,10}\|!)[^\r\n]*")
_TIME_SIGNATURE = re.compile(rb"\*M(?<=[\r\n]\*M)[0-9]")
_PATHS = frozenset(("*^", "*v", "*-", "*x", "*+"))
_SPINES_OF_CHORDS = ("**mxhm", "**harte", "**chord", "**chords", "**jazz")
_SPINES_WITH_RHYTHM = ("**recip", "**harm", "**jazz")


def split(text: str) -> Iterator[tuple[str, int]]:
    """Files that were joined end to end come apart where all spines stop and others start."""
    start, line = 0, 1
    openings = [match.start() for match in _OPENING.finditer(text)]
    for before, opening in pairwise(openings):
        if last := _LAST_RECORD.search(text, before, opening):
            following = _NEXT_PIECE.search(text, last.end() - 1, opening + 2)
            cut = following.start() + 1 if following else last.end()
            yield text[start:cut], line
            start, line = cut, line + text.count("\n", start, cut)
    yield text[start:], line


def count_movements(content: Content) -> int | None:
    """1, or None if only parsing can tell."""
    data = as_ascii(content.data)
    final = _FINAL_BARLINE.search(data)
    bars = data.count(b"\n=") or data.count(b"\r=")
    may_hold_movements = (
        len(_FIRST_BAR.findall(data)) > 1
        or (final and data.find(b"=", final.end(), data.rfind(b"*-")) >= 0)
        or is_as_long_as_a_work(bars, len(_TIME_SIGNATURE.findall(data)))
    )
    return None if may_hold_movements else 1


def read(content: Content) -> Piece:
    """The piece in a kern file."""
    return build(_Parser(content).parse())


@dataclass(slots=True)
class _Spine:
    part: int  # 0 for lyrics, dynamics and other spines without notes
    voice: int = 1
    end: float = 0.0  # when its next note or rest is due
    ossia: bool = False
    drums: bool = False
    kind: str = ""  # such as "**harm", for a spine without notes
    joined: list[_Spine] = field(default_factory=list)  # other parts, until they split off again


class _Parser:
    def __init__(self, content: Content) -> None:
        self.content = content
        self.heads: list[float] = []
        self.parts: list[DraftPart] = []
        self.instruments: dict[int, str] = {}  # by part, from their codes
        self.spines: list[_Spine] = []
        self.sounding: list[tuple[int, _Spine]] = []  # with their columns
        self.beside: list[tuple[int, _Spine]] = []  # spines of chords or durations
        # Spines that were split or joined under a note: when they were due, and when it ends.
        self.holding: list[tuple[_Spine, float, float]] = []
        self.waiting: list[tuple[int, Sign]] = []  # by part: signs that precede the next event
        self.open_rest: float | None = None  # when all spines last had rests with no duration
        self.end = 0.0
        self.starts: list[float] = []  # a bar's start is known only at its first event
        self.numbers: list[int | None] = [None]
        self.metres: list[Metre | None] = [None]  # those that are stated
        self.metre: Metre | None = None  # of the last bar that has ended
        self.headings: dict[int, str] = {}
        self.unfolded = False  # its repeats are written out, so bar numbers recur
        self.references: dict[str, str] = {}
        self.section = ""

    def parse(self) -> Draft:
        heads, starts, waiting, now, new_bar = self.heads, self.starts, self.waiting, 0.0, True
        sounding, width, number = self.sounding, 0, 0
        lines, room = self.content.lines(), MAX_NOTES * len(HEAD_FIELDS)
        try:
            for number, line in enumerate(lines, self.content.first_line):
                sign = line[:1]
                if sign == "!":
                    self._comment(line)
                    continue
                tokens = line.split("\t")
                if len(tokens) != width or sign in "* \t" or (" " in line and _PADDED.search(line)):
                    # Editors leave blanks around lines, and line spines up with several tabs.
                    tokens = [bare for token in tokens if (bare := token.strip())]
                    if not tokens or (sign := tokens[0][0]) == "!" or tokens == ["\x1a"]:
                        continue
                    if len(tokens) != width and width:
                        raise ValueError(f"{len(tokens)} fields where {width} spines are open")
                    if sign == "*" or not width:
                        self._interpret(tokens, now)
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
                    if waiting:
                        self._place_signs(starts[-1])
                elif waiting and struck:
                    self._place_signs(now)
                for column, spine in sounding:
                    token = tokens[column]
                    if token != ".":
                        length, notes = parse_token(token)
                        if length is None:
                            length, notes = self._without_duration(token, tokens, now)
                        spine.end = now + length
                        if not spine.drums:
                            for duration, pitch, tpc, tie in notes:
                                part, voice = spine.part, spine.voice
                                heads += (0, now, duration, pitch, tpc, part, voice, tie, number)
                if ";" in line or self.beside or self.holding:
                    self._after_event(tokens, now, struck)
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
        return self._draft()

    def _draft(self) -> Draft:
        self._place_signs(self.end)
        total, seen = Counter(self.instruments.values()), Counter[str]()
        for number, name in sorted(self.instruments.items()):
            seen[name] += 1
            part = self.parts[number - 1]
            if total[name] == 2 and name in kern_tokens.KEYBOARDS:
                part.name = part.name or f"{name}, {('upper', 'lower')[seen[name] - 1]} staff"
            else:
                part.name = part.name or (f"{name} {seen[name]}" if total[name] > 1 else name)
        bars = len(self.starts)
        barlines = Barlines([*self.starts, self.end], self.numbers[:bars], self.metres[:bars])
        draft = Draft(self.content.origin, self.heads, self.parts, barlines)
        draft.find_movements, draft.headings = not self.unfolded, self.headings
        draft.title, draft.movement_title = kern_tokens.work_and_movement(self.references)
        draft.composer = self.references.get("COM") or self.references.get("COC", "")
        return draft

    def _comment(self, line: str) -> None:
        if reference := _REFERENCE.match(line):
            code, text = reference[1], _printed(reference[2])
            if code in ("OMD", "OTL") and self.starts and self.spines:
                self.waiting.append((1, Words(text)))
                self.headings.setdefault(len(self.starts), one_line(text))
            elif code == "OMD" and not self.starts:
                self.waiting.append((1, Tempo(0, text)))
            self.references.setdefault(code, text)
        elif self.spines and (printed := _PRINTED_TEXT.match(line)):
            self.waiting.append((1, Words(_printed(printed[1]))))

    def _place_signs(self, time: float) -> None:
        for part, sign in self.waiting if self.parts else ():
            self.parts[part - 1].mark(0, time, sign)
        self.waiting.clear()

    def _without_duration(
        self, token: str, tokens: list[str], now: float
    ) -> tuple[float, tuple[kern_tokens.Head, ...]]:
        """A token takes its time from another spine; a rest that finds none there takes none."""
        stated = [
            leading_duration(tokens[i]) for i, s in self.beside if s.kind in _SPINES_WITH_RHYTHM
        ]
        if "r" in token:
            in_others = [parse_token(tokens[column])[0] for column, _ in self.sounding]
            self.open_rest = None if any(in_others) else now
            stated += in_others
        elif not any(stated):
            raise ValueError(f"{token[:40]!r} has no duration")
        length = min(filter(None, stated), default=0.0)
        return length, parse_token(token, length)[1]

    def _after_event(self, tokens: list[str], now: float, struck: bool) -> None:
        """What few lines have: fermatas, chord symbols, and notes held by no spine of their own."""
        for column, spine in self.sounding:
            if ";" in tokens[column]:
                self.parts[spine.part - 1].mark(0, now, Fermata())
        if self.holding:
            self._release(now)
        if self.beside and self.parts:
            self._read_chords(tokens, now, struck)

    def _read_chords(self, tokens: list[str], now: float, struck: bool) -> None:
        changed = [
            (tokens[column], spine) for column, spine in self.beside if tokens[column] != "."
        ]
        if not changed:
            return
        time = now if struck else self._time_between_notes(now, [spine for _, spine in changed])
        for token, spine in changed:
            if spine.kind in _SPINES_WITH_RHYTHM:
                spine.end = time + (leading_duration(token) or 0)
                if self.open_rest == now:  # it lasts as long as the chords go on
                    self._rest_until(spine.end)
            if spine.kind in _SPINES_OF_CHORDS and (symbol := kern_tokens.parse_chord(token)):
                self.parts[0].mark(0, time, symbol)

    def _rest_until(self, time: float) -> None:
        for _, spine in self.sounding:
            spine.end = max(spine.end, time)

    def _time_between_notes(self, now: float, spines: list[_Spine]) -> float:
        """When a chord changes on a line where no note starts: by its own rhythm, or half way."""
        since = max(now, self.starts[-1]) if self.starts else now
        release = self._next_release(now)
        if self.open_rest == now:
            return max(since, *(spine.end for spine in spines))
        due = [spine.end for spine in spines if since <= spine.end < release and spine.end > now]
        return due[0] if due else since if since > now else (now + release) / 2

    def _release(self, now: float) -> None:
        """A spine that was silent when it was due goes on holding the longer note."""
        for spine, due, held in self.holding:
            if spine.end == due <= now:
                spine.end = held
        self.holding = [hold for hold in self.holding if hold[0].end == hold[1]]

    def _next_release(self, now: float) -> float:
        return min((spine.end for _, spine in self.sounding if spine.end > now), default=now)

    def _barline(self, token: str, still_empty: bool) -> bool:
        """Close the bar unless no time has passed in it; say whether the next is yet to start."""
        if self.holding:
            self._release(float("inf"))
        if not still_empty:
            start, metre = self.starts[-1], self.metres[-1] or self.metre
            is_untimed = self.open_rest == start == self._next_release(start)
            if is_untimed and metre and self.numbers[-1]:  # such rests fill a numbered bar
                self._rest_until(start + quarters_in(metre))
            for _, spine in self.sounding:
                if spine.end > start:
                    self.numbers.append(None)
                    self.metre = self.metres[-1] or self.metre
                    self.metres.append(None)
                    still_empty = True
                    break
        number, signs = kern_tokens.parse_barline(token)
        if number is not None:
            self.numbers[-1] = number
        for sign in signs:
            self.waiting.append((1, sign))
        return still_empty

    def _barline_in_held_notes(self, now: float) -> float:
        """Where a barline falls if no note or rest starts at it: early music has no ties."""
        release = self._next_release(now)
        metre = self.metre
        return max(now, min(release, self.starts[-1] + quarters_in(metre))) if metre else release

    def _interpret(self, tokens: list[str], now: float) -> None:
        line = "\t".join(tokens)
        if not self.spines:
            if self.parts or not tokens[0].startswith("**"):
                raise ValueError(
                    "music follows the end of all spines (*-)"
                    if self.parts
                    else "this is not Humdrum, which would have **kern here"
                )
            self.spines = [_Spine(0) for _ in tokens]
        elif not _MEANINGFUL.search(line):
            return
        if _PATHS.isdisjoint(tokens):
            for spine, token in zip(self.spines[::-1], tokens[::-1], strict=True):
                if token == "**kern":
                    self.parts.append(DraftPart())
                    spine.part = len(self.parts)
                elif token.startswith("**"):
                    spine.kind = token
                elif spine.part and token != "*":
                    self._tandem(spine, token)
                elif ":" in token and isinstance(key := kern_tokens.parse_sign(token), DeclaredKey):
                    self.waiting.append((1, key))  # it may stand only over the chords
            if "**" not in line and "*S" not in line and "*X" not in line:
                return  # the same spines sound as before
            self._choose_reading(tokens)
        else:
            self._change_paths(tokens, now)
        if len(self.spines) > MAX_PARTS // 10:
            raise ValueError(f"more than {MAX_PARTS // 10:,} spines are open")
        self.sounding = [(i, s) for i, s in enumerate(self.spines) if s.part and not s.ossia]
        wanted = _SPINES_OF_CHORDS + _SPINES_WITH_RHYTHM
        self.beside = [(i, s) for i, s in enumerate(self.spines) if s.kind in wanted]

    def _change_paths(self, tokens: list[str], now: float) -> None:
        spines: list[_Spine] = []
        exchanged: list[int] = []
        for spine, token, before in zip(self.spines, tokens, ["", *tokens], strict=False):
            if token == "*-":
                self.end = max(self.end, spine.end if spine.part else 0)
            elif token == before == "*v":
                spines[-1] = self._join(spines[-1], spine, now)
            else:
                spines.append(spine)
                if token == "*^":
                    spines.append(self._branch(spine, spines, now))
                elif token == "*+":
                    spines.append(_Spine(0))
                elif token == "*x":
                    exchanged.append(len(spines) - 1)
                elif spine.part:
                    self._tandem(spine, token)
        for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
            spines[left], spines[right] = spines[right], spines[left]
        self.spines = spines

    def _branch(self, spine: _Spine, others: list[_Spine], now: float) -> _Spine:
        part = spine.joined.pop().part if spine.joined else spine.part
        taken = {other.voice for other in (*self.spines, *others) if other.part == part}
        voice = next(number for number in count(1) if number not in taken)
        branch = _Spine(part, voice, spine.end, spine.ossia, spine.drums)
        self._hold(branch, self._next_release(now), spine.end, now)
        return branch

    def _join(self, left: _Spine, right: _Spine, now: float) -> _Spine:
        if left.part != right.part:
            left.joined.append(right)
        elif (right.ossia, right.voice) < (left.ossia, left.voice):
            left, right = right, left
        held = [end for spine, _, end in self.holding if spine is left or spine is right]
        self._hold(left, min(left.end, right.end), max(left.end, right.end, *held), now)
        return left

    def _hold(self, spine: _Spine, due: float, held: float, now: float) -> None:
        """Let a spine go on when it is due, though a longer note sounds until `held`."""
        spine.end = held
        if spine.part and now < due < held - 1e-9:
            spine.end = due
            self.holding.append((spine, due, held))
            self.end = max(self.end, held)

    def _tandem(self, spine: _Spine, token: str) -> None:
        if token.startswith("*I"):
            if token.startswith('*I"'):
                self.parts[spine.part - 1].name = _printed(token[3:])
            elif name := kern_tokens.instrument_name(token):
                known = self.instruments.get(spine.part, "Voice")  # *Ivox may precede *Itenor
                self.instruments[spine.part] = name if known == "Voice" else known
        elif token.startswith("*>"):
            if spine.part == 1 and "[" not in token:
                self._section(token.rpartition(">")[2])
        elif metre := kern_tokens.parse_metre(token):
            self.metres[-1] = metre
        elif token == "*thru":
            self.unfolded = True
        elif token in ("*S/fin", "*S-", "*Xstrophe"):
            spine.ossia = False
        else:
            if token.startswith("*clef"):
                spine.drums = token.startswith("*clefX")
            if sign := kern_tokens.parse_sign(token):
                self.waiting.append((spine.part, sign))

    def _section(self, label: str) -> None:
        """Sections A1 and A2 after section A are its endings. A label that is a word is kept."""
        ending = _ENDING.fullmatch(label.removeprefix(self.section))
        if ending and self.section:
            self.waiting.append((1, Ending(ending[1])))
        else:
            self.section = label
            self.waiting.append((1, Ending("")))
            if len(label) > len("A1"):
                self.waiting.append((1, Words(label)))

    def _choose_reading(self, tokens: list[str]) -> None:
        """Of the readings of a passage (``*S/sic``, ``*S/ossia``), the first main one sounds."""
        chosen: dict[int, str] = {}
        for spine, token in zip(self.spines, tokens, strict=True):
            if token.startswith("*S/") and token != "*S/fin":
                spine.ossia = token == "*S/ossia" or chosen.setdefault(spine.part, token) != token


def _printed(text: str) -> str:
    return html.unescape(text).replace("\\n", " ")
