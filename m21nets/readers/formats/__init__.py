"""One module per file format, each with ``read(content) -> Piece``, imported when first needed.

A format whose files can hold several pieces also has ``split(text)``, which gives the text and
the first line of each. One that needs more room than `limits.MAX_MEGABYTES` sets `MEGABYTES`, and
one whose suffix other files use too has ``recognises(suffix, opening_bytes)``. One that can
hold movements has ``count_movements(content)``, a quick scan that gives None if it cannot tell.
One that is read with a second file has ``companions(path)``, the places where that may be.
"""

MUSIC21_FORMATS = {
    "capella": (".capx",),
    "musedata": (".md", ".musedata"),
    "noteworthytext": (".nwctxt",),
    "noteworthy": (".nwc",),
    "tinynotation": (".tntxt", ".tinynotation"),
    "romantext": (".rntxt", ".rntext", ".romantext", ".rtxt"),
    "clercqtemperley": (".cttxt", ".har"),
    "volpiano": (".volpiano", ".vp"),
}
SUFFIXES = {
    "abc": (".abc",),
    "dcml": (".tsv", ".csv"),
    "kern": (".krn", ".kern", ".hum", ".hmd", ".humdrum"),
    "mei": (".mei",),
    "midi": (".mid", ".midi", ".smf", ".kar", ".rmi"),
    "musescore": (".mscz", ".mscx"),
    "musicxml": (".musicxml", ".xml", ".mxl"),
    "through_music21": tuple(suffix for each in MUSIC21_FORMATS.values() for suffix in each),
}
