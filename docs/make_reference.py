"""Write api.md from the docstrings of the public names and the help of the commands."""

import inspect
import re
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from textwrap import dedent

import click

import m21nets
from m21nets.cli.main import main

PAGE = Path(__file__).with_name("api.md")
_DEFINED = ("Parameters", "Attributes", "Returns", "Yields", "Raises")


def documented():
    """The public names, and then those that the manual takes from submodules."""
    names = {name: getattr(m21nets, name) for name in m21nets.__all__ if name[0] != "_"}
    manual = "".join(page.read_text("utf-8") for page in PAGE.parent.glob("*.md") if page != PAGE)
    paths = {
        f"{module}.{name.strip()}"
        for module, imported in re.findall(
            r"^from (m21nets\.[\w.]+) import ([\w, ]+)", manual, re.M
        )
        for name in imported.split(",")
    }
    paths |= set(re.findall(r"`(m21nets\.(?!key\.)\w+\.\w+\.\w+)", manual))
    found = {path: resolve_name(path) for path in sorted(paths)}
    public = dict(sorted(names.items(), key=lambda item: item[0].lower()))
    return public | {path: thing for path, thing in found.items() if not inspect.ismodule(thing)}


def _members(thing):
    """The public members that a class has from m21nets, and not from a library."""
    classes = reversed(inspect.getmro(thing)) if inspect.isclass(thing) else ()
    return {
        name: member
        for each in classes
        if each.__module__.startswith("m21nets")
        for name, member in vars(each).items()
        if name[0] != "_"
    }


def methods(thing):
    """The public methods of a class, by name."""
    members = {name: getattr(thing, name) for name in _members(thing)}
    return {
        name: member
        for name, member in members.items()
        if inspect.isfunction(member) or inspect.ismethod(member)
    }


def parameters(thing):
    """The names that a function or class takes, each with its form in a signature."""
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return {}
    return {
        name: parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(thing).parameters.items()
        if name != "self" and name[0] != "_"
    }


def sections(thing):
    """The parts of a NumPy-style docstring by their headings; the first has none."""
    first, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(thing) or "", flags=re.M)
    return {"": first.strip()} | dict(zip(rest[::2], rest[1::2], strict=True))


def definitions(text):
    """The terms of a section such as Parameters, each with its indented explanation."""
    for term, meaning in re.findall(r"^(\S.*)\n?((?:(?:[ ]+.*)?(?:\n|$))*)", text, re.M):
        yield term.partition(" : ")[0], " ".join(meaning.split())


def _signature(name, thing):
    def shown(parameter):
        simple = isinstance(parameter.default, str | int | float | tuple | None)
        if simple or parameter.default is parameter.empty:
            return parameter
        return parameter.replace(default=...)

    listed = inspect.Signature(list(map(shown, parameters(thing).values())))
    return f"`{name}{listed}`".replace("Ellipsis", "...")


def _describe(thing):
    for heading, text in sections(thing).items():
        prose, prompt, example = dedent(text).strip().partition(">>>")
        if heading in _DEFINED:
            items = [f"- `{term}`" + f": {m}" * bool(m) for term, m in definitions(text)]
            yield "\n".join([f"{heading}:", *items])
        elif prose.strip():
            yield f"{heading}: " * (heading not in ("", "Examples")) + prose.strip()
        if prompt:
            yield f"```pycon\n{prompt}{example}\n```"


def _entry(name, thing):
    yield f"### {name}"
    if not callable(thing):
        yield "A constant; see the page that uses it."
        return
    yield _signature(name.rpartition(".")[2], thing)
    yield from _describe(thing)
    properties = [
        f"- `{label}`: {' '.join(sections(member)[''].split())}"
        for label, member in _members(thing).items()
        if isinstance(member, property | cached_property)
    ]
    if properties:
        yield "\n".join(["Properties:", *properties])
    for label, method in methods(thing).items():
        yield f"#### {_signature(f'.{label}', method)}"
        yield from _describe(method)


def reference():
    """The text of the page."""
    names = documented()
    parts = [
        "# Every function and command",
        "`python docs/make_reference.py` writes this page from the docstrings.",
        " · ".join(f"[{name}](#{name.lower().replace('.', '')})" for name in names),
        "## Python",
        *(part for name, thing in names.items() for part in _entry(name, thing)),
        "## Commands",
    ]
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        context = click.Context(
            command, None, f"m21nets {name}", terminal_width=100, **main.context_settings
        )
        parts += [f"### m21nets {name}", f"```\n{command.get_help(context)}\n```"]
    return re.sub("(?<!`)``(?!`)", "`", "\n\n".join(parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
