"""ABC tunes and tune books. Each ``V:`` is a part, and its overlays (``&``) are voices."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from m21nets.errors import InputError
from m21nets.readers.abc import fields
from m21nets.readers.abc.voice import Settings, Voice, parse_length
from m21nets.readers.builder import build
from m21nets.readers.content import Content, decode
from m21nets.readers.draft import HEAD_FIELDS, Draft
from m21nets.readers.titles import is_numbered
from m21nets.score.limits import check_size
from m21nets.score.metre import quarters_in
from m21nets.score.piece import Piece
from m21nets.score.signs import Barline, DeclaredKey, Ending, KeySignature, Sign, Words

_LANDMARK = re.compile(r"\n(?:\ufeff|ï»¿|[ \t]{1,8})?([XTK]):")
_AFTER_BLANK_LINE = re.compile(r"\n[ \t\r]*\Z")
_SHARED_FIELD = re.compile(
    r"^(?:[CLM]:|\ufeff?(?:%abc-|(?:I:|%%)(?:propagate|abc-charset))).{0,200}\n", re.MULTILINE
)
_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_COMMENT = re.compile(r"(?<!\\)%.*")
_NOTE = r"(?:[_^=]{1,3}[0-9/]{0,8})?[A-Ga-g][,']*[0-9/]*"
# Old books break lines with a single !, so what has spaces within !...! must not read as notes.
_SPACED_WORDS = r"(?=[^!+|]{0,40}(?:D\.?\s?[CS]\b|[h-tw]))\w[\w .,'&()-]{1,40}"
# Chord symbols, words and decorations.
_ASIDE = rf"""["“][^"“”]*["”]|![^!\s|\[\]:]*!|\+[^+\s|]*\+|!{_SPACED_WORDS}!|\+{_SPACED_WORDS}\+"""
_TOKEN = re.compile(
    rf"""(?P<note>{_NOTE})
    |(?P<space>[\s`)]+)
    |(?P<aside>{_ASIDE}|H)
    |(?P<field>\[[A-Za-z]:[^\[\]]*\])
    |(?P<bar>(?:\[?\||::|:\|)[|:]*\]?(?:(?<=\|)[0-9][0-9,-]*)?)
    |(?P<rest>[xz][0-9/]*)
    |(?P<tuplet>\([0-9]+(?::[0-9]*){{0,2}})
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<tie>-)
    |(?P<ending>\[\s*(?:[0-9][0-9,-]*|(?=")))
    |(?P<chord>\[[^\[\]|]*\][0-9/]*)
    |(?P<grace>\{{[^{{}}|]*\}})
    |(?P<bars>[XZ][0-9]*)
    |(?P<overlay>\(&|&\)|&+)
    |(?P<wrong>[\["{{]|[^ -~])
    |y[0-9]*|.""",
    re.VERBOSE,
)
_CHARSET = re.compile(rb"(?:%%|I:)abc-charset[ \t]+([\w-]{1,30})")
_INNER_NOTE = re.compile(rf"{_ASIDE}|({_NOTE}-?)")
_OLD_CHORD = re.compile(rf"\+(?!f+\+)((?:{_NOTE}){{2,12}})\+")
_WORD = re.compile(rf"{_ASIDE}|\[[A-Za-z]:[^\[\]]*\]|([h-tw][a-z]?[h-tw]|</)")


def split(text: str) -> Iterator[tuple[str, int]]:
    """Each tune, after the fields that the file's header sets for all."""
    text = "\n" + (text if "\n" in text else text.replace("\r", "\n"))
    starts: list[int] = []
    keyed = False
    for mark in _LANDMARK.finditer(text):
        at = mark.start()
        # X: is often left out; a title after a blank line then starts the next tune.
        untitled = mark[1] == "T" and keyed and _AFTER_BLANK_LINE.search(text, max(at - 80, 0), at)
        if mark[1] == "X" or untitled or (mark[1] == "K" and not starts):
            starts.append(0 if mark[1] == "K" else at)
            keyed = False
        keyed |= mark[1] == "K"
    shared = _SHARED_FIELD.findall(text[: starts[0] + 1])[-20:] if starts else []
    line = text.count("\n", 0, starts[0] + 1) - len(shared) if starts else 1
    for start, stop in pairwise([*starts, len(text)]):
        yield "".join([*shared, text[start + 1 : stop + 1]]), line
        line += text.count("\n", start + 1, stop + 1)


def read(content: Content) -> Piece:
    """One tune."""
    tune = _Tune(content.origin)
    number = content.first_line
    try:
        for number, line in enumerate(_in_stated_charset(content).lines(), content.first_line):
            tune.read_line(line.strip().lstrip("\ufeff"), number)
        for voice in tune.voices.values():
            voice.finish()
    except InputError:
        raise
    except ValueError as error:
        raise content.damaged(error, f"line {number}") from error
    if not tune.in_body:
        raise content.damaged("has no K: line, so it is not ABC or is cut off", f"line {number}")
    parts = [voice.found for voice in tune.voices.values()]
    title, *others = [*filter(None, tune.titles), ""]
    draft = Draft(content.origin, tune.heads, parts, title=title, composer=tune.composer)
    draft.movement_title = next(filter(is_numbered, others), "")  # the rest are other names for it
    return build(draft)


def _in_stated_charset(content: Content) -> Content:
    """Obey ``%%abc-charset``, unless the bytes show that the file was saved again as UTF-8."""
    stated = b"abc-charset" in content.data and _CHARSET.search(content.data)
    if not stated or decode(content.data)[1].startswith("utf"):
        return content
    try:
        return content._replace(data=content.data.decode(stated[1].decode()).encode())
    except LookupError, ValueError:  # it is unknown, or not that of these bytes
        return content


def _has_words(line: str) -> bool:
    return any(_WORD.findall(line))


def _is_plainly_music(line: str) -> bool:
    return "|" in line and any(_INNER_NOTE.findall(line)) and not _has_words(line)


class _Tune:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.heads: list[float] = []
        self.header = Settings()
        self.declared: dict[str, str] = {}  # the V: fields of the header
        self.voices: dict[str, Voice] = {}
        self.current: Voice | None = None
        self.titles: list[str] = []
        self.composer = ""
        self.opening: dict[type, Sign] = {}  # of the header, for each voice
        self.numbered = self.in_body = self.after_blank = self.in_text = False

    def read_line(self, line: str, number: int) -> None:
        if not line:
            self.after_blank = self.in_body
        elif line.startswith(("%%begin", "%%end")):
            self.in_text = line.startswith("%%begin")
        elif self.in_text:
            pass
        elif line[0] == "%":
            if line.startswith("%%"):
                self._instruction(line[2:].split())
            elif line.startswith(
                "%abc-2"
            ):  # that version's default; older books keep to the octave
                self.header.propagate = "pitch"
        elif field := _FIELD.match(line):
            self._field(field[1], _COMMENT.sub("", field[2]).strip().rstrip("\\"))
        elif self.in_body and not self.after_blank:
            self._music(line, number)
        elif _is_plainly_music(line := _COMMENT.sub("", line)):
            # By the standard a blank line ends a tune, but pasted ones are often spaced out.
            if self.in_body:
                self.after_blank = False
                self._music(line, number)
            elif self.numbered:
                raise ValueError("music comes before the K: line")

    @property
    def voice(self) -> Voice:
        return self.current or self._switch(next(iter(self.declared), "1"))

    @property
    def settings(self) -> Settings:
        return self.current.settings if self.current else self.header

    def _switch(self, name: str) -> Voice:
        if name not in self.voices:
            check_size(self.origin, parts=len(self.voices))
            self.current = self.voices[name] = Voice(len(self.voices) + 1, self.header, self.heads)
            for sign in self.opening.values():
                self.current.mark(sign)
            self._clef(self.declared.get(name, ""))
        self.current = self.voices[name]
        return self.current

    def _mark(self, sign: Sign) -> None:
        if self.current:
            self.current.mark(sign)
        else:
            self.opening[type(sign)] = sign

    def _field(self, letter: str, value: str) -> None:
        if letter == "X":
            self.numbered = True
        elif letter == "T" and not self.in_body:
            self.titles.append(fields.parse_text(value))
        elif letter == "C" and not (self.composer and self.titles and self.in_body):
            self.composer = fields.parse_text(value)
        elif letter == "L":
            self.settings.unit = fields.parse_unit(value)
        elif letter == "M":
            if self.current:
                self.current.end_line()
            self.settings.metre = fields.parse_metre(value)
        elif letter == "K":
            self._key(value)
        elif letter == "Q":
            self._mark(fields.parse_tempo(value, self.settings.unit or 0.5))
        elif letter in "PT" and self.in_body:
            self._mark(Words(fields.parse_text(value)))
        elif letter == "I":
            self._instruction(value.split())
        elif letter == "V" and value:
            name, *rest = value.split(None, 1)
            if self.in_body:
                for declared in () if self.voices else self.declared:  # keep the header's order
                    self._switch(declared)
                self._switch(name)
                self._clef("".join(rest))
            else:
                self.declared[name] = "".join(rest)

    def _key(self, value: str) -> None:
        key, signature = fields.parse_key(value)
        if key:
            self._mark(DeclaredKey(key.tpc, key.mode))
        if signature is not None:
            self._mark(KeySignature(sum(signature.values())))
            self.settings.signature = signature
            if self.current:
                self.current.accidentals.clear()
        self._clef(value)
        if not self.in_body and not self.header.unit:
            short = self.header.metre and quarters_in(self.header.metre) < 3
            self.header.unit = 0.25 if short else 0.5
        self.in_body = True

    def _clef(self, value: str) -> None:
        given, settings = fields.parse_settings(value), self.settings
        if clef := given.get("clef"):
            settings.clef_octave, settings.drums = ("+8" in clef) - ("-8" in clef), "perc" in clef
            if sign := fields.parse_clef(clef):
                self._mark(sign)
        settings.interval = fields.sounding_interval(given) or settings.interval
        settings.octave = _small_number(given.get("octave", settings.octave))
        settings.transpose = _small_number(given.get("transpose", settings.transpose))
        if self.current:
            name = given.get("name") or given.get("nm") or self.current.found.name
            self.current.found.name = fields.parse_text(name.replace("\\n", " "))
            self.current.transpose()

    def _instruction(self, words: list[str]) -> None:
        match words:
            case ["propagate-accidentals", ("not" | "octave" | "pitch") as reach, *_]:
                for settings in (self.header, self.settings):
                    settings.propagate = reach
            case [("shift" | "sound" | "octave") as name, value, *_]:
                self._clef(f"{name}={value}")
            case ["MIDI", "nobarlines", *_]:
                self.settings.propagate = "not"
            case ["MIDI", "channel", channel, *_] if self.current:
                self.settings.drums = channel == "10"
            case ["MIDI", "transpose", semitones, *_]:
                self.settings.midi_transpose = _small_number(semitones)
                self._clef("")

    def _music(self, line: str, number: int) -> None:
        if "%" in line:
            line = _COMMENT.sub("", line)
        if "|" not in line and _has_words(line):
            raise ValueError(f"{line[:30]!r} is not music; put % before it")
        if "+" in line:
            line = _OLD_CHORD.sub(r"[\1]", line)
        voice = self.current if line.startswith("[V:") else self.voice
        for token in _TOKEN.finditer(line):
            kind, text = token.lastgroup, token[0]
            if kind == "field" or voice is None:
                self._field(text[1:2], text[3:-1].strip())
                voice = self.voice
            elif kind == "note":
                voice.play([text], 1.0, number)
            elif kind and kind != "space":
                _apply(voice, kind, text, number)
        if voice:
            voice.end_line()
        check_size(self.origin, len(self.heads) // len(HEAD_FIELDS))


def _apply(voice: Voice, kind: str, text: str, line: int) -> None:
    if kind == "bar":
        voice.accidentals.clear()
        voice.end_bar()
        if text != "|":
            for sign in _signs_of_barline(text):
                voice.mark(sign)
    elif kind == "aside":
        if sign_or_none := fields.parse_aside(text):
            voice.mark(sign_or_none)
    elif kind == "ending":
        voice.mark(Ending(text[1:].strip()))
    elif kind == "broken":
        voice.break_rhythm(text)
    elif kind == "rest":
        voice.play([], parse_length(text[1:]), line)
    elif kind == "tie":
        voice.tie(voice.last)
    elif kind == "tuplet":
        voice.start_tuplet(text[1:])
    elif kind in ("chord", "grace"):
        inside, _, length = text[1:].rpartition("]" if kind == "chord" else "}")
        if notes := list(filter(None, _INNER_NOTE.findall(inside))):
            voice.play(notes, parse_length(length), line, grace=kind == "grace")
    elif kind == "bars":
        voice.rest_bars(int(text[1:12] or 1), line)  # more digits are past the limit too
    elif kind == "overlay":
        voice.overlay(text)
    elif kind == "wrong":
        raise ValueError(f"{text} is never closed" if text in '["{' else f"{text!r} is not ABC")


@lru_cache(maxsize=256)
def _signs_of_barline(text: str) -> list[Sign]:
    """The repeats that a barline such as ``:|2`` or ``::`` stands for, and the ending after it."""
    drawn = text.rstrip("0123456789,-")
    signs: list[Sign] = []
    if drawn.startswith(":"):
        signs.append(Barline("repeat end"))
    elif drawn.endswith("]") and drawn != "[|]":  # that one is invisible
        signs.append(Barline("final"))
    elif drawn.startswith(("||", "[|")) and drawn != "[|]":
        signs.append(Barline("double"))
    if drawn.endswith(":"):
        signs.append(Barline("repeat start"))
    if label := text.removeprefix(drawn):
        signs.append(Ending(label))
    return signs


def _small_number(value: str | int) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,2}", str(value)):
        raise ValueError(f"{str(value)[:20]!r} is not a number of octaves or semitones")
    return int(value)
