"""Colours as readers with each kind of colour blindness see them."""

from itertools import combinations

import numpy as np
import pytest

from m21nets import Key
from m21nets.export import palette
from m21nets.views.text import KEYS_IN_FIFTHS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
# fmt: off
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
# fmt: on
LEAST_DISTANCE = 0.035  # in Oklab, where about 0.02 can just be noticed


def linear(color):
    rgb = np.array(list(bytes.fromhex(color[1:]))) / 255
    return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def distance(one, other, vision="usual"):
    seen = np.clip(np.dot(VISIONS[vision], np.transpose([linear(one), linear(other)])), 0, 1)
    return np.linalg.norm(np.diff(np.dot(TO_OKLAB, np.cbrt(np.dot(TO_CONES, seen)))))


@pytest.mark.parametrize("vision", VISIONS)
def test_any_two_keys_or_motifs_can_be_told_apart(vision):
    for colors in (map(palette.key_color, KEYS_IN_FIFTHS), [*palette.CATEGORIES, palette.FAINT]):
        nearest = min(distance(*pair, vision) for pair in combinations(colors, 2))
        assert nearest > LEAST_DISTANCE


@pytest.mark.parametrize("key", KEYS_IN_FIFTHS, ids=str)
def test_a_key_looks_more_like_its_neighbours_than_like_any_remote_key(key):
    relative = Key(key.tpc + 3, "minor") if key.mode == "major" else Key(key.tpc - 3)
    near = [relative, Key(key.tpc + 1, key.mode), Key(key.tpc - 1, key.mode)]
    remote = [other for other in KEYS_IN_FIFTHS if 4 <= (other.sharps - key.sharps) % 12 <= 8]

    def distances(keys):
        return [distance(palette.key_color(key), palette.key_color(other)) for other in keys]

    assert max(distances(near)) < min(distances(remote))


def test_names_of_keys_have_the_contrast_that_wcag_asks():
    for color in map(palette.key_color, KEYS_IN_FIFTHS):
        pair = (color, palette.text_color(color))
        dark, light = sorted(linear(each) @ [0.2126, 0.7152, 0.0722] + 0.05 for each in pair)
        assert light / dark >= 4.5
