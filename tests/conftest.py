from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from m21nets.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party scores beside the checkout, which is not ours to ship."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the third-party scores in ../shared")
    return SHARED


@pytest.fixture
def cli():
    """Runs the command line in this process; a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
