"""The outlines of clefs, notes and accidentals, from the Leipzig font that verovio installs.

Its files are read as they lie, since importing verovio would take longer than drawing a map.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

UNITS_PER_SPACE = 250  # y grows upward
# The code points are those of SMuFL, the Standard Music Font Layout.
_CODES = {
    "treble": "E050",
    "bass": "E062",
    "whole": "E0A2",
    "half": "E0A3",
    "black": "E0A4",
    "dot": "E1E7",
    **{f"accidental{n}": f"E26{digit}" for n, digit in {-2: 4, -1: 0, 0: 1, 1: 2, 2: 3}.items()},
    **{f"flag{n}up": f"E24{2 * n - 2}" for n in range(1, 5)},
    **{f"flag{n}down": f"E24{2 * n - 1}" for n in range(1, 5)},
    **{f"rest{n}": f"E4E{n + 5}" for n in range(-2, 5)},
    **{f"tuplet{n}": f"E88{n}" for n in (3, 5, 7)},
}


@cache
def outlines() -> dict[str, str]:
    """The path data of each sign, or nothing if verovio is not installed."""
    spec = find_spec("verovio")
    if not spec or not spec.origin:
        return {}
    folder, found = Path(spec.origin).parent / "data" / "Leipzig", {}
    for name, code in _CODES.items():
        path = folder / f"{code}.xml"
        if not path.is_file() or not (data := re.search(r'\sd="([^"]*)"', path.read_text("utf-8"))):
            return {}
        found[name] = data[1]
    return found
