"""Small MEI documents, from a short way of writing their notes."""

import re

TREBLE = '<staffDef n="1" clef.shape="G" clef.line="2"/>'
_NOTE = re.compile(r"(?<![\w\"#])([a-gr])([0-9]?)([sfn]?)/(\w+)(\.?)(?:\[(.*?)\])?")


def events(text):
    """c4s/8.[tie="i"] is a dotted C sharp with that attribute, and r/4 a rest; XML stays."""

    def element(match):
        letter, octave, accidental, value, dot, more = match.groups()
        what = "rest" if letter == "r" else f'note pname="{letter}" oct="{octave}"'
        what += f' accid="{accidental}"' * bool(accidental) + ' dots="1"' * bool(dot)
        return f'<{what} dur="{value}" {more or ""}/>'

    return _NOTE.sub(element, text)


def bar(*staves, more="", head=""):
    """A measure with a staff for each text, in which | parts the layers."""
    body = "".join(
        f'<staff n="{n}">'
        + "".join(f"<layer>{events(layer)}</layer>" for layer in staff.split("|"))
        + "</staff>"
        for n, staff in enumerate(staves, 1)
    )
    return f"<measure {head}>{body}{more}</measure>\n"


def score(*bars, staves=TREBLE, metre="2/4", head=""):
    count, unit = metre.split("/")
    return (
        f'<score><scoreDef meter.count="{count}" meter.unit="{unit}" {head}>'
        f"<staffGrp>{staves}</staffGrp></scoreDef>\n<section>{''.join(bars)}</section></score>"
    )


def document(body, header=""):
    return (
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">\n'
        f"<meiHead>{header}</meiHead>\n<music><body>{body}</body></music></mei>"
    )


def mei(*bars, header="", **options):
    return document(f"<mdiv>{score(*bars, **options)}</mdiv>", header)


def title_statement(text):
    return f"<fileDesc><titleStmt>{text}</titleStmt></fileDesc>"


CLARINET_AND_PIANO = (
    '<staffDef n="1" clef.shape="G" clef.line="2" keysig="1s" trans.semi="-2" trans.diat="-1">'
    '<label>Clarinet</label></staffDef><staffGrp symbol="brace"><label>Piano</label>'
    '<staffDef n="2"><clef shape="G" line="2"/></staffDef>'
    '<staffDef n="3" clef.shape="F" clef.line="4"/></staffGrp>'
)
MEI = mei(
    bar(
        'f5/4[xml:id="a"] <tuplet num="3" numbase="2">'
        '<beam>g5/8 a5/8 b5/8[tie="i"]</beam></tuplet>',
        '<chord dur="2"><note pname="b" oct="4"/><note pname="d" oct="5"/></chord>',
        'g2/4 <clef shape="G" line="2"/> d4/4[xml:id="b"] | <space/> g3/4',
        more='<tempo tstamp="1" mm="40" mm.unit="2">Andante</tempo>'
        '<harm staff="2" tstamp="2">Gm7</harm>'
        '<fermata startid="#b"/><octave staff="1" startid="#a" endid="#a" dis="8"/>',
        head='n="1" left="rptstart"',
    ),
    '<ending n="1">',
    bar("b5/4 r/4", "<mRpt/>", "<app><lem>c3/2</lem><rdg>d3/2</rdg></app>", head='right="rptend"'),
    '</ending><ending n="2">',
    bar('<note copyof="#b"/><beatRpt/>', "<mRest/>", "f3/2", head='n="3" right="end"'),
    "</ending>",
    staves=CLARINET_AND_PIANO,
    head='keysig="1f" key.mode="major"',
    header=title_statement("<title>Duet</title><composer>Nobody</composer>"),
)
