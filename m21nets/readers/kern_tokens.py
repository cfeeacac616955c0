"""What the tokens of Humdrum mean: notes, interpretations, barlines and reference records."""

import re
from collections.abc import Mapping
from functools import lru_cache

from m21nets.readers.signatures import SHORT_MODES
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.titles import names_a_whole_work
from m21nets.score.chord_symbols import SUFFIXES, ChordSymbol, parse_chord_symbol
from m21nets.score.metre import Metre, checked_metre
from m21nets.score.pitch import midi_of, parse_tpc, tpc_of
from m21nets.score.signs import Barline, Clef, DeclaredKey, KeySignature, Sign, Tempo

type Head = tuple[float, int, int, int]  # duration, pitch, tpc, tie

_RHYTHM = re.compile(r"[0-9]+(?:%[0-9]+)?")
_LEADING_RHYTHM = re.compile(rf"[\[({{]?({_RHYTHM.pattern}\.*)")
# Most tokens: a duration and a pitch, with at most beams, stems, slurs and the like.
_SIMPLE_NOTE = re.compile(r"[({]*([0-9]{1,9}\.*)(([a-gA-G])\3*[#-]*)[LJkKnXy;/\\)}'`~^]*")
_BAR_NUMBER = re.compile(r"=+([0-9]{1,9})(?![0-9])")
_PITCH = re.compile(r"([a-gA-G])\1*")
_METRE = re.compile(r"\*M([0-9]{1,3}(?:\+[0-9]{1,3})*)/([0-9]{1,3})(?:%([0-9]{1,2}))?$")
_KEY = re.compile(r"\*([a-gA-G](?:#{0,2}|-{0,2})):(dor|phr|lyd|mix|aeo|ion|loc)?$")
_CLEF = re.compile(r"\*clef([GFC])(v{0,2}|\^{0,2})([1-5])")
_TEMPO = re.compile(r"\*MM([0-9]{1,4}(?:\.[0-9]{1,9})?)")
_MOVEMENT_NUMBER = re.compile(r"(?i)(?:(?:no|mvt|movement)\.? ?)?([0-9]{1,3}[a-z]?|[IVX]{1,5})\.?")
_CODES = """
    soprn Soprano, mezzo Mezzo-soprano, alto Alto, calto Contralto, ctenor Countertenor,
    tenor Tenor, barit Baritone, bass Bass, vox Voice, cant Cantus, feme Voice, male Voice,
    violn Violin, viola Viola, cello Violoncello, cbass Double bass, violb Bass viol,
    viold Viola d'amore, viols Treble viol, violt Tenor viol, arpa Harp, guitr Guitar,
    eguit Electric guitar, bguit Bass guitar, liuto Lute, tiorb Theorbo, mando Mandolin,
    banjo Banjo, dulc Dulcimer, koto Koto, shami Shamisen, sitar Sitar, ukule Ukulele,
    zithr Zither, hurdy Hurdy-gurdy, picco Piccolo, flt Flute, flt_a Alto flute, flt_b Bass flute,
    fife Fife, fltdn Sopranino recorder, fltds Soprano recorder, fltda Alto recorder,
    fltdt Tenor recorder, fltdb Bass recorder, panpi Panpipes, shaku Shakuhachi, oboe Oboe,
    cangl English horn, clar Clarinet, clars Clarinet, clara Alto clarinet, clarb Bass clarinet,
    baset Basset horn, fagot Bassoon, fag_c Contrabassoon, saxS Soprano saxophone,
    saxA Alto saxophone, saxT Tenor saxophone, saxR Baritone saxophone, bagpS Bagpipes,
    bagpI Bagpipes, cor Horn, tromp Trumpet, corno Cornett, cornt Cornet, flugh Flugelhorn,
    troma Alto trombone, tromt Trombone, tromb Bass trombone, tuba Tuba, piano Piano,
    forte Fortepiano, cemba Harpsichord, clavi Clavichord, clest Celesta, organ Organ,
    reedo Reed organ, hammd Hammond organ, rhode Electric piano, synth Synthesizer,
    accor Accordion, ctina Concertina, armon Harmonica, timpa Timpani, marim Marimba,
    vibra Vibraphone, xylo Xylophone, glock Glockenspiel, caril Carillon
"""
_INSTRUMENTS = dict(entry.strip().split(" ", 1) for entry in _CODES.split(","))
KEYBOARDS = ("Piano", "Fortepiano", "Harpsichord", "Clavichord", "Organ", "Celesta", "Harp")


@lru_cache(maxsize=1 << 14)
def parse_token(token: str, duration: float | None = None) -> tuple[float | None, tuple[Head, ...]]:
    """How long a token lasts, and its notes. One that states no duration takes `duration`."""
    if simple := _SIMPLE_NOTE.fullmatch(token):
        length = _quarters(simple[1])
        return length, ((length, *_pitch(simple[2]), 0),)
    if " " not in token:
        return _parse_note(token, duration)
    # A note of a chord may leave out its duration.
    texts = token.split()
    shared = next((_parse_note(text, None)[0] for text in texts if _RHYTHM.search(text)), duration)
    notes = [_parse_note(text, shared) for text in texts]
    if shared is None and any(length is None for length, _ in notes):
        return None, ()
    length = min((length for length, _ in notes if length), default=0.0)
    return length, tuple(head for _, heads in notes for head in heads)


def _parse_note(text: str, duration: float | None) -> tuple[float | None, tuple[Head, ...]]:
    if "q" in text or "Q" in text:
        duration = 0.0
    elif rhythm := _RHYTHM.search(text):
        duration = _quarters(rhythm[0] + "." * text.count("."))
    name = _PITCH.search(text)
    if duration is None or not name or "r" in text or text[name.start() - 1] == "R":
        return duration, ()  # a rest or a drum
    pitch, tpc = _pitch(name[0] + "#" * text.count("#") + "-" * text.count("-"))
    tie = (
        TIE_START | TIE_STOP
        if "_" in text
        else TIE_START * ("[" in text) + TIE_STOP * ("]" in text)
    )
    return duration, ((duration, pitch, tpc, tie),)


@lru_cache(maxsize=1024)
def leading_duration(token: str) -> float | None:
    """The duration with which a token of ``**recip`` or ``**harm`` starts, if it has one."""
    rhythm = _LEADING_RHYTHM.match(token)
    return _quarters(rhythm[1]) if rhythm else None


@lru_cache(maxsize=256)
def _quarters(rhythm: str) -> float:
    reciprocal, _, numerator = rhythm.rstrip(".").partition("%")
    dots = rhythm.count(".")
    if max(len(reciprocal), len(numerator)) > 9:
        raise ValueError(f"{rhythm[:20]!r} is not a duration")
    if not int(reciprocal):  # 0 is a breve, 00 a long
        return 4.0 * (1 << len(reciprocal)) * (2 - 0.5**dots)
    return 4 * int(numerator or 1) / int(reciprocal) * (2 - 0.5**dots)


@lru_cache(maxsize=512)
def _pitch(name: str) -> tuple[int, int]:
    letters = name.rstrip("#-")
    tpc = tpc_of(letters[0], name.count("#") - name.count("-"))
    return midi_of(tpc, 3 + len(letters) if letters.islower() else 4 - len(letters)), tpc


@lru_cache(maxsize=256)
def parse_metre(token: str) -> Metre | None:
    """The metre of ``*M3/4`` or ``*M2+3/8``."""
    if not (metre := _METRE.match(token)):
        return None
    beats, unit = sum(map(int, metre[1].split("+"))), int(metre[2])
    if not unit:
        return checked_metre(beats << len(metre[2]), 1)
    return checked_metre(beats * int(metre[3] or 1), unit)


@lru_cache(maxsize=1024)
def parse_sign(token: str) -> Sign | None:
    """The clef, signature, key or tempo that an interpretation states.

    >>> parse_sign("*k[b-e-]").sharps, parse_sign("*d:dor").key, parse_sign("*clefGv2").octave
    (-2, <Key D dorian>, -1)
    """
    if token.startswith("*k["):
        return KeySignature(max(-7, min(token.count("#") - token.count("-"), 7)))
    if clef := _CLEF.match(token):
        return Clef(clef[1], int(clef[3]), clef[2].count("^") - clef[2].count("v"))
    if tempo := _TEMPO.match(token):
        return Tempo(float(tempo[1]))
    if key := _KEY.match(token):
        mode = SHORT_MODES.get(key[2] or "") or ("minor" if key[1].islower() else "major")
        return DeclaredKey(parse_tpc(key[1]), mode)
    return None


def parse_barline(token: str) -> tuple[int | None, tuple[Barline, ...]]:
    """The number of the bar that follows a barline, and the signs that it is drawn with."""
    number = _BAR_NUMBER.match(token)
    if not number:
        return None, _drawn_with(token)
    return int(number[1]), _drawn_with(token.replace(number[1], "", 1))


@lru_cache(maxsize=256)
def _drawn_with(barline: str) -> tuple[Barline, ...]:
    signs = []
    if ":|" in barline or ":!" in barline:
        signs.append(Barline("repeat end"))
    elif barline.startswith("==") or "|!" in barline.replace("!|:", ""):
        signs.append(Barline("final"))
    elif "||" in barline:
        signs.append(Barline("double"))
    if "|:" in barline or "!:" in barline:
        signs.append(Barline("repeat start"))
    return tuple(signs)


@lru_cache(maxsize=1024)
def parse_chord(token: str) -> ChordSymbol | None:
    """A chord symbol, which may have a duration, ``-`` for a flat, and MusicXML's name of its kind.

    >>> parse_chord("B- minor-seventh/A-").text, parse_chord("2E-:maj7").text
    ('Bbm7/Ab', 'Ebmaj7')
    """
    name = re.sub(r"(?:^|(?<=/))([A-G])-", r"\1b", token.lstrip("0123456789.").rstrip(";"))
    return parse_chord_symbol(
        re.sub(r" ([\w-]+)", lambda kind: SUFFIXES.get(kind[1], kind[1]), name)
    )


def instrument_name(token: str) -> str:
    """The instrument that a code such as ``*Ivioln`` stands for, or nothing."""
    if token.startswith("*I:"):  # a name in the encoder's own words
        return token[3:].strip("[]").title()
    return _INSTRUMENTS.get(token[2:], "")


def work_and_movement(references: Mapping[str, str]) -> tuple[str, str]:
    """Titles from the records for the parent work, title, numbers and movement designation."""
    parent, title, in_opus, number, designation = (
        references.get(code, "").strip() for code in ("OPR", "OTL", "ONM", "OMV", "OMD")
    )
    if digits := _MOVEMENT_NUMBER.fullmatch(number):
        number = f"{digits[1]}. {designation}" if designation else f"No. {digits[1]}"
    if parent and title:  # the title is that of the movement, unless it names a sonata or the like
        return (f"{parent}, {title}", number) if names_a_whole_work(title) else (parent, title)
    work = parent or title
    digits = _MOVEMENT_NUMBER.fullmatch(in_opus)
    if work and digits and not any(map(str.isdigit, work)):
        work = f"{work} No. {digits[1]}"
    return work, number
