"""The examples in the README and the manual print what they claim, and their links are right."""

import ast
import doctest
import inspect
import io
import json
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from matplotlib import pyplot

from docs import make_reference
from m21nets.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n(?:\n?```text\n(?P<printed>.*?)^```)?"
    r"|^```console\n(?P<session>.*?)^```",
    re.M | re.S,
)
COMMAND = re.compile(r"^\$ m21nets (.*)\n((?:(?!\$ ).*\n)*)", re.M)
PUBLIC = {name: thing for name, thing in make_reference.documented().items() if callable(thing)}
DOWNLOADED = re.compile("example:bwv847-(fugue|prelude)")


@pytest.fixture(autouse=True)
def _figures_stay_off_screen_and_are_closed():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def examples(page):
    return list(EXAMPLE.finditer(page.read_text("utf-8")))


def outputs(page, cli):
    """What each example claims to print, if anything, and what it does print."""
    names = {}
    for example in examples(page):
        if example["code"]:
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(example["code"], page.name, "exec"), names)
            yield example["code"], example["printed"], printed.getvalue()
        for line, claimed in COMMAND.findall(example["session"] or ""):
            result = cli(*shlex.split(line, comments=True))
            assert result.exit_code == 0, (line, result.output)
            # A terminal shows messages too, but an example may leave them out.
            with_messages = agree(claimed, result.output)
            yield line, claimed or None, result.output if with_messages else result.stdout


def agree(claimed, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(claimed, printed, flags)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_print_what_they_claim(page, cli, tmp_path, monkeypatch, request):
    if any(DOWNLOADED.search(example[0]) for example in examples(page)):
        monkeypatch.setenv("M21NETS_DATA", str(request.getfixturevalue("shared") / "data/bwv847"))
    monkeypatch.chdir(tmp_path)
    wrong = [
        f"{source}\n--- claims\n{claimed}--- prints\n{printed}"
        for source, claimed, printed in outputs(page, cli)
        if claimed is not None and not agree(claimed, printed)
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for name, rest in re.findall(r"(?:^|`|\$ )m21nets ([a-z]+) ([^`#\n]*)", text, re.M):
        if command := main.get_command(None, name):
            known = {word for p in command.params for word in p.opts + p.secondary_opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= known | {"--help"}


@pytest.mark.parametrize("name", PUBLIC)
def test_docstrings_explain_every_parameter(name):
    thing, faults = PUBLIC[name], []
    for label, each in {name: thing, **make_reference.methods(thing)}.items():
        sections = make_reference.sections(each)
        listed = sections.get("Parameters", "") + "\n" + sections.get("Attributes", "")
        explained = {
            word.strip("* ")
            for term, meaning in make_reference.definitions(listed)
            for word in term.split(",")
            if meaning
        }
        faults += [f"{label}: {p}" for p in make_reference.parameters(each) if p not in explained]
        faults += [f"{label}: no summary"] * (not sections[""])
    if inspect.isfunction(thing):
        gives = thing.__annotations__.get("return") is not None
        sections = make_reference.sections(thing)
        faults += ["no Returns"] * (gives and not {"Returns", "Yields"} & set(sections))
        faults += ["no Examples"] * ("Examples" not in sections)
    assert not faults


def test_the_reference_is_that_of_the_docstrings():
    assert make_reference.PAGE.read_text("utf-8") == make_reference.reference(), (
        "run python docs/make_reference.py"
    )


def test_the_notebook_runs_and_shows_its_results(shared, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("M21NETS_DATA", str(shared / "data/bwv847"))
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((ROOT / "docs/bwv847.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            code = "".join(cell["source"])
            *statements, last = ast.parse(code).body
            shown = isinstance(last, ast.Expr) and not code.endswith(";")
            exec(ast.unparse(statements) if shown else code, names)
            if shown and (result := eval(ast.unparse(last), names)) is not None:
                assert result._repr_html_(), code
    assert "in bars [1, 3, 7, 11, 15, 20, 26, 29]" in capsys.readouterr().out
    assert {path.suffix for path in tmp_path.iterdir()} == {".svg", ".graphml", ".html"}
