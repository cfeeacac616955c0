"""Small scores of our own, and helpers that write more of them."""

import re
import struct
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from m21nets.readers.files import read_bytes


def piece_of(text, suffix):
    (piece,) = read_bytes(text if isinstance(text, bytes) else text.encode(), "sample" + suffix)
    return piece


def rows(piece, *columns):
    """Sorted (onset, duration, pitch), or other columns, rounded for comparing."""
    table = piece.notes[list(columns or ("onset", "duration", "pitch"))].tolist()
    return sorted(tuple(round(value, 6) for value in row) for row in table)


def note(name, duration, more="", before=""):
    """A MusicXML note such as C4, F#3 or Bb2, or the rest r."""
    alter = name.count("#") - name.count("b")
    pitch = (
        f"<pitch><step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave></pitch>"
    )
    length = f"<duration>{duration}</duration>" if duration else ""
    return f"<note>{before}{'<rest/>' if name == 'r' else pitch}{length}{more}</note>\n"


def on(voice, staff=1):
    return f"<voice>{voice}</voice><staff>{staff}</staff>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>\n"


def attributes(divisions=1, metre=(4, 4), more=""):
    time = "<time><beats>{}</beats><beat-type>{}</beat-type></time>".format(*metre)
    return f"<attributes><divisions>{divisions}</divisions>{time}{more}</attributes>\n"


START, STOP = '<tie type="start"/>', '<tie type="stop"/>'


def musicxml(*parts, head="", first_bar=1):
    """A score from the contents of each bar of each part."""
    names = "".join(
        f'<score-part id="P{n}"><part-name>Name {n}</part-name></score-part>'
        for n in range(1, len(parts) + 1)
    )
    body = "".join(
        f'<part id="P{n}">\n'
        + "".join(
            f'<measure number="{m}">{bar}</measure>\n' for m, bar in enumerate(bars, first_bar)
        )
        + "</part>\n"
        for n, bars in enumerate(parts, 1)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<score-partwise version="4.0">\n'
        f"{head}<part-list>{names}</part-list>\n{body}</score-partwise>\n"
    )


def archive(members):
    packed = BytesIO()
    with ZipFile(packed, "w") as file:
        for name, data in members.items():
            file.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return packed.getvalue()


def mxl(score):
    container = '<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
    return archive({"other.xml": "<a/>", "META-INF/container.xml": container, "s.xml": score})


def track(notes=(), channel=0, meta=()):
    """A MIDI track from (tick, ticks, pitch) notes and (tick, type, bytes) meta events."""
    events = [(tick, 0, bytes([0xFF, kind, len(data)]) + data) for tick, kind, data in meta]
    for tick, length, pitch in notes:
        events.append((tick, 2, bytes([0x90 + channel, pitch, 80])))
        events.append((tick + length, 1, bytes([0x80 + channel, pitch, 0])))
    body, now = b"", 0
    for tick, _, event in sorted(events):
        delta, now = tick - now, tick
        body += bytes(delta >> shift & 127 | 128 for shift in (21, 14, 7) if delta >> shift)
        body += bytes([delta & 127]) + event
    body += b"\0\xff\x2f\0"
    return b"MTrk" + struct.pack(">I", len(body)) + body


def metre(tick, numerator, denominator):
    return tick, 0x58, bytes([numerator, denominator.bit_length() - 1, 24, 8])


def midi(*tracks, division=480, kind=1):
    return struct.pack(">4sIHHH", b"MThd", 6, kind, len(tracks), division) + b"".join(tracks)


def kern(text):
    """Humdrum from records that ; separates, with fields that | separates."""
    records = (record.strip().replace(" | ", "\t") for record in text.split(";"))
    return "\n".join(records) + "\n"


KERN = kern(
    """!!!COM: Nobody; !!!OTL: Duet; **kern | **dynam | **kern; *I"Cello | * | *I"Flute;
    *M3/4 | * | *M3/4; *d: | * | *d:; 4r | p | 4a; =1 | =1 | =1; * | * | *^;
    2D | . | 4dd | 2f; . | . | 8qee | .; . | . | [4cc# | .; 4AA 4A | . | 4cc#] | 4e;
    * | * | *v | *v; =2 | =2 | =2; 12D | . | 2dd; 12F | . | .; 12A | . | .; 4D | . | .;
    == | == | ==; *- | *- | *-"""
)
ABC = """%abc
L:1/8

X:1
T:Reel
C:Nobody
M:4/4
K:Edor
D|:"Em"E>F (3GAB {c}^A2- A2|[EB]2 !trill!d2 [K:D] z/f/g a2 & z4 A4|1 e7:|2 [M:3/4] e6|]

X:2
T:Duet
M:6/8
V:1 name="Pipe" transpose=-2
V:2 clef=bass octave=-1
K:F
[V:1] cde f3|Z2|g6|]
[V:2] F3 =B3|C6-|C6|F6|]
"""
_TRIPLET = (
    "<type>eighth</type><time-modification><actual-notes>3</actual-notes>"
    "<normal-notes>2</normal-notes></time-modification>"
)
MUSICXML = musicxml(
    [
        attributes(
            6,
            (2, 4),
            "<key><fifths>2</fifths><mode>major</mode></key>"
            "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>",
        )
        + note("D5", 6, START),
        note("D5", 6, STOP) + "".join(note(name, 2, _TRIPLET) for name in ("E5", "F#5", "G5")),
    ],
    [
        attributes(2, (2, 4), "<staves>2</staves>") + note("r", 2, on(1)),
        note("D4", 0, on(1), "<grace/>")
        + note("E4", 4, on(1))
        + note("G4", 4, on(1), "<chord/>")
        + backup(4)
        + "<forward><duration>2</duration></forward>"
        + note("C3", 2, on(5, 2)),
    ],
    head="<work><work-title>Duet</work-title></work>",
    first_bar=0,
)
MIDI = midi(
    track(meta=[(0, 3, b"Duet"), metre(0, 3, 4), (0, 0x59, b"\xff\1"), (0, 0x51, b"\7\xa1\x20")]),
    track([(0, 479, 62), (480, 239, 65), (720, 719, 69), (1440, 960, 74)], meta=[(0, 3, b"Oboe")]),
    track([(0, 1440, 50), (1440, 960, 38)], channel=1),
    track([(0, 10, 36)], channel=9),
)
DCML = "".join(
    line.replace(" ", "\t").replace("~", "") + "\n"
    for line in (
        "mc mn quarterbeats quarterbeats_all_endings mc_onset mn_onset timesig staff voice "
        "duration tied tpc midi",
        "1 0 0 0 0 1/2 3/4 1 1 1/4 ~ 1 67",
        "2 1 1 1 0 0 3/4 2 1 3/4 ~ -3 51",
        "2 1 1 1 0 0 3/4 1 1 0 ~ 2 74",
        "2 1 1 1 0 0 3/4 1 1 1/2 1 0 72",
        "2 1 3 3 1/2 1/2 3/4 1 1 1/4 -1 0 72",
        "4 3 ~ 7 0 0 3/4 1 1 1/2 ~ 5 71",
        "5 3 7 10 0 0 3/4 1 2 3/4 ~ 0 72",
    )
)


def barline(location, *contents):
    return f'<barline location="{location}">{"".join(contents)}</barline>\n'


def direction(words, more=""):
    return f"<direction><direction-type><words>{words}</words></direction-type>{more}</direction>\n"


def harmony(step, kind, more=""):
    root = f"<root><root-step>{step}</root-step></root>"
    return f"<harmony>{root}<kind>{kind}</kind>{more}</harmony>\n"


def clef(sign, line, octave=0, staff=1):
    change = f"<clef-octave-change>{octave}</clef-octave-change>"
    return f'<clef number="{staff}"><sign>{sign}</sign><line>{line}</line>{change}</clef>'


def signature(sharps, mode=""):
    return f"<key><fifths>{sharps}</fifths>{f'<mode>{mode}</mode>' * bool(mode)}</key>"


def software(name):
    return f"<identification><encoding><software>{name}</software></encoding></identification>"


FINAL = barline("right", "<bar-style>light-heavy</bar-style>")
# One tune in three formats, with a sign of every kind.
NOTATED = {
    ".musicxml": musicxml(
        [
            attributes(1, (2, 4), signature(-1, "minor") + clef("C", 3))
            + barline("left", '<repeat direction="forward"/>')
            + direction("Lento", '<sound tempo="60"/>')
            + harmony("D", "minor")
            + harmony("A", "dominant", "<bass><bass-step>E</bass-step></bass><offset>1</offset>")
            + note("D4", 2),
            barline("left", '<ending number="1" type="start"/>')
            + note("E4", 2)
            + barline(
                "right",
                "<bar-style>light-heavy</bar-style>",
                '<ending number="1" type="stop"/><repeat direction="backward"/>',
            ),
            barline("left", '<ending number="2" type="start"/>')
            + note("F4", 1)
            + note("r", 1, "<notations><fermata/></notations>")
            + barline(
                "right", '<bar-style>light-light</bar-style><ending number="2" type="discontinue"/>'
            ),
            f"<attributes>{signature(2)}{clef('G', 2)}</attributes>"
            + direction("Trio")
            + note("F#4", 2)
            + FINAL,
        ]
    ),
    ".krn": kern(
        """!!!OMD: Lento; **kern | **mxhm; *clefC3 | *; *k[b-] | *; *d: | *; *M2/4 | *; *MM60 | *;
        *>A | *>A; =1!|: | =1!|:; 2d | D minor; . | A dominant/E; =2 | =2; *>A1 | *>A1; 2e | .;
        =3:|! | =3:|!; *>A2 | *>A2; 4f | .; 4r@ | .; =4|| | =4||; !!!OMD: Trio; *>B | *>B;
        *clefG2 | *; *k[f#c#] | *; 2f# | .; == | ==; *- | *-"""
    ).replace("@", ";"),
    ".abc": 'X:1\nM:2/4\nL:1/4\nQ:"Lento" 1/4=60\nK:Dm clef=alto\n'
    '|:"Dm"D-"A7/E"D|1 E2:|2 F Hz||[K:^f ^c clef=treble]"^Trio"F2|]\n',
}
ADAGIO = attributes(1, (3, 4), signature(-1, "minor")) + direction("Adagio", '<sound tempo="50"/>')


def work(numbers=(1, 2, 0, 1), closing=FINAL, opening=ADAGIO, end=""):
    """Two bars in G major, and then a pickup and a bar."""
    bars = [
        attributes(1, (2, 4), signature(1, "major") + clef("C", 3)) + note("G4", 2),
        note("B4", 2) + closing,
        opening + note("A4", 1),
        note("D5", 3) + end + FINAL,
    ]
    text = musicxml(bars, bars, head="<work><work-title>Sonata</work-title></work>")
    return re.sub(
        r'<measure number="(\d)"', lambda m: f'<measure number="{numbers[int(m[1]) - 1]}"', text
    )


KERN_WORK = kern(
    """!!!OTL: Sonata; **kern; *clefC3; *G:; *M2/4; =1; 2g; =2; 2b; ==; !!!OMD: Adagio; *d:; *M3/4;
    *MM50; 4a; =1; 2.dd; ==; *-"""
)
# A volume of 128, a drum bank on channel 3, and a note that is never released.
_UNTIDY = bytes.fromhex("00b00780 00b2007f 00922440 00903c40 60903c40 10803c00 00822400 60ff2f00")
UNTIDY_MIDI = midi(b"MTrk" + len(_UNTIDY).to_bytes(4) + _UNTIDY, division=96)
SAMPLES = {f"notated{suffix}": text.encode() for suffix, text in NOTATED.items()} | {
    "sample.krn": KERN.encode(),
    "sample.abc": ABC.encode(),
    "sample.musicxml": MUSICXML.encode(),
    "sample.mxl": mxl(MUSICXML),
    "sample.mid": MIDI,
    "sample.tsv": DCML.encode(),
}
