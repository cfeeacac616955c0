"""The hook by which results show themselves in Jupyter."""

from typing import TypeVar

Item = TypeVar("Item")


class Displayable:
    """A result that `views.notebook` knows how to show."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        from m21nets.views.notebook import html_of

        return html_of(self)


class Results(list[Item], Displayable):
    """An ordinary list, which a notebook shows as a table."""
