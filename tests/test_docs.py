"""The examples in the README and the manual run, and their links and names are right."""

import re
from pathlib import Path

import matplotlib
import pytest

import m21nets
from m21nets.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {
    page: re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    for page in PAGES
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCKS[page]], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for number, block in enumerate(BLOCKS[page], 1):
        exec(compile(block, f"{page.name}, example {number}", "exec"), names)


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


def test_the_reference_lists_every_public_name_and_command():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for name in m21nets.__all__ if not re.search(rf"`{name}\b", text)] == []
    assert [name for name in main.list_commands(None) if f"`m21nets {name}" not in text] == []
    assert all(getattr(m21nets, name) for name in m21nets.__all__)
