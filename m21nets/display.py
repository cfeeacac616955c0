"""How results show themselves: in Jupyter, and as rows of a table."""

from typing import Any


class Displayable:
    """A result that `views.notebook` knows how to show."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        from m21nets.views.notebook import html_of

        return html_of(self)


class Results[Item](list[Item], Displayable):
    """An ordinary list, which a notebook shows as a table."""


def rows_of(result: Any) -> list[dict[str, Any]]:
    """A result as rows of scalars: those of its ``to_rows()``, or else its ``to_dict()``."""
    return list(result.to_rows()) if hasattr(result, "to_rows") else [result.to_dict()]
