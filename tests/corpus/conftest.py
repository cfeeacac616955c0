import random

import pytest


def kern_tune(seed, length=40):
    rng = random.Random(seed)
    phrase = [rng.choice(["8", "4"]) + rng.choice("cdefgab") for _ in range(length)]
    return "\n".join([f"!!!OTL: Tune {seed}", "**kern", "*C:", *phrase, *phrase[:12], "2c", "*-\n"])


@pytest.fixture
def scores(tmp_path):
    """Makes a folder of so many small tunes."""

    def make(count, length=40):
        folder = tmp_path / "scores"
        folder.mkdir(exist_ok=True)
        for seed in range(count):
            (folder / f"{seed:03}.krn").write_text(kern_tune(seed, length))
        return folder

    return make


@pytest.fixture
def outputs():
    """The files that a run wrote, by name."""
    return lambda folder: {p.name: p.read_bytes() for p in folder.iterdir() if p.is_file()}
