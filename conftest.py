import pytest


@pytest.fixture(autouse=True)
def _examples_write_elsewhere(request, monkeypatch):
    """The examples in docstrings write files in their working folder."""
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
