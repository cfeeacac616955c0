"""Keys as files state them."""

from collections.abc import Sequence
from functools import lru_cache

from m21nets.score.key import CHURCH_MODES, Key

SHORT_MODES = {mode[:3]: mode for mode in CHURCH_MODES} | {"aeo": "minor", "ion": "major"}
_OTHER_NAMES = {"ionian": "major", "aeolian": "minor"}


@lru_cache(maxsize=256)
def key_of_signature(sharps: int, mode: str) -> Key | None:
    """The key with so many sharps in a named mode; a signature alone states no key.

    >>> str(key_of_signature(2, "dorian")), key_of_signature(2, "none")
    ('E dorian', None)
    """
    mode = mode.strip().lower()
    mode = _OTHER_NAMES.get(mode, mode)
    return Key(sharps - Key(0, mode).sharps, mode) if mode in CHURCH_MODES else None


def only_music21(software: Sequence[str]) -> bool:
    """Whether music21 alone made a score. Unlike other programs, it has no default key."""
    # Its own streams name it by a bare version number.
    return bool(software) and all("music21" in name or name[:1].isdigit() for name in software)
