import json

import pytest
from matplotlib.image import imread

from m21nets.reproduction.figures import gallery
from m21nets.scales.trained import trained_network

FIGURES = "completion hidden-space weights spokes mds-2d mds-3d tonnetz transition-map"


def test_the_command_prints_the_claims_and_writes_the_figures(cli, tmp_path):
    result = cli("reproduce", "corpus:bach/bwv269", "--seeds", 3, "-o", tmp_path / "new")
    assert result.exit_code == 0
    saved = json.loads((tmp_path / "new" / "claims.json").read_text())
    assert (saved["version"], len(saved["claims"])) == (1, 15)
    for claim in saved["claims"]:
        assert f"{claim['number']} {claim['verdict'].upper()}: " in result.stdout
    completion = saved["claims"][1]["checks"][-1]
    assert "your scores" in completion["what"]
    assert completion["ours"].startswith("3 of 3 seeds")
    assert "| 58.1% | 58.1% | holds |" in (tmp_path / "new" / "claims.md").read_text()
    for name in FIGURES.split():
        assert imread(tmp_path / "new" / f"{name}.png").std() > 0.05


def test_no_title_or_caption_runs_off_its_figure():
    for name, draw in gallery.FIGURES.items():
        figure = draw(trained_network("mode"))
        assert max(text.get_window_extent().x1 for text in figure.texts) < figure.bbox.x1, name


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--seeds", 0), 2, "seeds is 0"),
        (("--seeds", 10**9), 2, "at most 10,000"),
        (("absent.krn",), 1, "absent.krn"),
        (("corpus:bach/bwv66.6",), 1, "none of the scores is in a major key"),
    ],
)
def test_mistakes_are_named(cli, words, status, message):
    result = cli("reproduce", *words)
    assert result.exit_code == status
    assert message in result.stderr
