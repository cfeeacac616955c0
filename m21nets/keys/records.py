"""Results that lie in a key, to and from the values of JSON and CSV."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from m21nets.score.key import Key

_READERS: dict[Any, Callable[[Any], Any]] = {
    Key: Key.parse,
    bool: lambda value: str(value).lower() in ("true", "1"),
    int: int,
    float: float,
    str: str,
}


@dataclass(frozen=True, repr=False)
class KeyedRecord:
    """A record of scalars, a `key` and a `probability`."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"key": str(values["key"]), "probability": round(values["probability"], 4)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The record that `to_dict` describes.

        Parameters
        ----------
        values
            What `to_dict` gave, or a row of a table with the same columns as text.
        """
        given = (field for field in fields(cls) if field.name in values)
        return cls(**{field.name: _READERS[field.type](values[field.name]) for field in given})
