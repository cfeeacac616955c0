"""Small MuseScore documents, from a short way of writing their notes."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from m21nets.score.pitch import parse_pitch

_VALUES = {"1": "whole", "2": "half", "4": "quarter", "8": "eighth", "16": "16th"}
_CHORD = re.compile(r"(?<![\w>])(r|[A-G][#b]?[0-9])/([0-9]+)(\.?)(?:\[(.*?)\])?(?:\{(.*?)\})?")
TIE_START = '<Spanner type="Tie"><Tie/><next><location/></next></Spanner>'
TIE_STOP = '<Spanner type="Tie"><prev><location/></prev></Spanner>'
TRIPLET = "<normalNotes>2</normalNotes><actualNotes>3</actualNotes>"
IN_B_FLAT = "<transposeDiatonic>-1</transposeDiatonic><transposeChromatic>-2</transposeChromatic>"


def events(text):
    """C#4/8.[in the chord]{in the note} is a dotted eighth note, and r/4 a rest; XML stays."""

    def element(match):
        name, value, dot, in_chord, in_note = match.groups()
        length = "<dots>1</dots>" * bool(dot) + f"<durationType>{_VALUES[value]}</durationType>"
        if name == "r":
            return f"<Rest>{length}{in_chord or ''}</Rest>"
        pitch, tpc = parse_pitch(name)
        note = f"<Note><pitch>{pitch}</pitch><tpc>{tpc + 14}</tpc>{in_note or ''}</Note>"
        return f"<Chord>{length}{in_chord or ''}{note}</Chord>"

    return _CHORD.sub(element, text)


def time(upper, lower, more=""):
    return f"<TimeSig><sigN>{upper}</sigN><sigD>{lower}</sigD>{more}</TimeSig> "


def bar(*voices, more="", head=""):
    """A bar of MuseScore 3 or 4."""
    body = "".join(f"<voice>{events(voice)}</voice>" for voice in voices)
    return f"<Measure{head}>{more}{body}</Measure>\n"


def old_bar(text, head=""):
    """A bar of MuseScore 2."""
    return f'<Measure number="1"{head}>{events(text)}</Measure>\n'


def line(kind, details, bars=0, fraction="0"):
    end = f"<location><measures>{bars}</measures><fractions>{fraction}</fractions></location>"
    return f'<Spanner type="{kind}"><{kind}>{details}</{kind}><next>{end}</next></Spanner> '


def frame(**texts):
    body = (f"<Text><style>{s}</style><text>{t}</text></Text>" for s, t in texts.items())
    return f"<VBox>{''.join(body)}</VBox>"


def part(name="Flute", *staves, instrument=""):
    listed = "".join(f"<Staff>{staff}</Staff>" for staff in staves or [""])
    return f"<Part>{listed}<Instrument><longName>{name}</longName>{instrument}</Instrument></Part>"


def mscx(*staves, parts=None, head="", tail="", version="4.60"):
    """A score from the bars of each staff."""
    music = "".join(f'<Staff id="{n}">{"".join(s)}</Staff>' for n, s in enumerate(staves, 1))
    parts = parts or part() * len(staves)
    return (
        f'<museScore version="{version}"><Score>{head}\n{parts}\n{music}{tail}</Score></museScore>'
    )


def mscz(score, style="<museScore/>"):
    members = {"Excerpts/a/a.mscx": "<a/>", "score_style.mss": style, "a.mscx": score}
    packed = BytesIO()
    with ZipFile(packed, "w") as file:
        for name, data in members.items():
            file.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return packed.getvalue()


_KEY = "<KeySig><concertKey>-1</concertKey><mode>minor</mode></KeySig>"
_REST = "<Rest><durationType>measure</durationType><duration>2/4</duration></Rest>"
MSCX4 = mscx(
    [
        frame(title="Duet", composer="Nobody"),
        bar(f"{_KEY}{time(2, 4)} A4/4", more="<irregular>1</irregular>", head=' len="1/4"'),
        bar(
            "<Tempo><tempo>1.5</tempo><text>Andante ("
            "<sym>metNoteQuarterUp</sym> = 90)</text></Tempo>"
            "<Harmony><harmonyInfo><name>m7</name><root>18</root></harmonyInfo></Harmony>"
            f"<Tuplet>{TRIPLET}</Tuplet> D5/8 E5/8 F5/8 <endTuplet/> G5/4{{{TIE_START}}}",
            more="<startRepeat/>",
        ),
        bar(
            line("Volta", "<endings>1</endings>", 1) + f"G5/4{{{TIE_STOP}}} <Fermata/> r/4",
            more="<endRepeat>2</endRepeat>",
        ),
    ],
    [
        bar(f"{_KEY}{time(2, 4)} r/4", head=' len="1/4"'),
        bar(line("Ottava", "<subtype>8va</subtype>", 0, "1/4") + "F4/4 E4/4", "D4/2"),
        bar("<MeasureRepeat><subtype>1</subtype></MeasureRepeat>"),
    ],
    [
        bar(f"{_KEY}{time(2, 4)} r/4", head=' len="1/4"'),
        bar(
            "D3/4 <Clef><concertClefType>C3</concertClefType></Clef> "
            "A3/4[<staffMove>-1</staffMove>]"
        ),
        bar(_REST),
    ],
    parts=part("Clarinet", instrument=IN_B_FLAT)
    + part("Piano", "", "<defaultClef>F</defaultClef>"),
)
MSCX2 = mscx(
    [
        old_bar(
            f"<KeySig><accidental>2</accidental></KeySig>{time(2, 4)}"
            '<Ottava id="1"><subtype>1</subtype></Ottava> D4/4 <endSpanner id="1"/>'
            ' E4/4{<Tie id="2"/>}'
        ),
        old_bar(
            '<Volta id="3"><endings>2</endings></Volta> E4/4{<endSpanner id="2"/>}'
            " F#4/4[<Articulation><subtype>fermata</subtype></Articulation>]"
            f'<tick>1440</tick><Tuplet id="1">{TRIPLET}</Tuplet>'
            + " A3/8[<track>1</track><Tuplet>1</Tuplet>]" * 3
            + '<endSpanner id="3"/>'
        ),
    ],
    head="<Division>480</Division>",
    version="2.06",
)
