"""What a viewpoint may know about a piece."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.score.key import Key
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    from m21nets.harmony.results import Harmony
    from m21nets.keys.local import KeySpan


class Tonality(Protocol):
    """The tonal analyses that viewpoints draw on. An `Analysis` hands on its own."""

    @property
    def key(self) -> Key: ...

    @property
    def local_keys(self) -> list["KeySpan"]: ...

    @property
    def harmonies(self) -> list["Harmony"]: ...


@dataclass
class DefaultTonality:
    """The same, found by the default method when a viewpoint first asks."""

    piece: Piece

    @cached_property
    def key(self) -> Key:
        from m21nets.keys.finding import find_key

        return find_key(self.piece)

    @cached_property
    def local_keys(self) -> list["KeySpan"]:
        from m21nets.keys.local import local_keys

        return local_keys(self.piece, main_key=self.key)

    @cached_property
    def harmonies(self) -> list["Harmony"]:
        from m21nets.harmony.finding import find_harmonies

        return find_harmonies(self.piece, self.local_keys)


@dataclass
class Context:
    """A piece, and the settings under which it is viewed."""

    piece: Piece
    tonality: Tonality
    key: Key | None = None  # overrules the local keys
    tick: float | None = None  # overrules the grid that the rhythms call for

    @cached_property
    def key_changes(self) -> tuple[Floats, list[Key]]:
        """When each key takes over, and the keys."""
        if self.key:
            return self.piece.timing.onset[:1], [self.key]
        spans = self.tonality.local_keys
        return np.array([s.start for s in spans]), [Key(s.key.tpc, s.key.mode) for s in spans]

    @cached_property
    def harmonies(self) -> list["Harmony"]:
        """The chords, named in the local keys or in `key`."""
        from m21nets.harmony.finding import find_harmonies

        return find_harmonies(self.piece, self.key) if self.key else self.tonality.harmonies

    def keys_at(self, times: Floats) -> list[Key]:
        """The key at each time."""
        starts, keys = self.key_changes
        return [keys[index] for index in np.searchsorted(starts[1:], times, "right").tolist()]
