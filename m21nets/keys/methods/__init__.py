"""One module per method of `find_key`, each with ``weigh(piece) -> Evidence``.

A method is called by the name of its module, with hyphens for underscores. One that also has
``follow(piece) -> LocalEvidence`` serves `local_keys` too.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from m21nets.errors import check_choice

DEFAULT_METHOD = "network"


@cache
def method_names() -> tuple[str, ...]:
    """The values that `method` can take."""
    return tuple(module.name.replace("_", "-") for module in iter_modules(__path__))


def load_method(name: str) -> ModuleType:
    """The module of a method."""
    check_choice("method", name, method_names())
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def finds_local_keys(name: str) -> bool:
    """Whether a method serves `local_keys`."""
    return hasattr(load_method(name), "follow")
