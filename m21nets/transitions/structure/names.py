"""What the patterns of a structure map are called."""

from collections.abc import Sequence
from itertools import pairwise

from m21nets.transitions.labels import numbered
from m21nets.transitions.structure.lines import Lines, Pattern

_TURNS = {(-1, 1): "lower neighbour", (1, -1): "upper neighbour", (-1, -1, 1): "turn"}
_CHORD_STEPS = {2, 3, 4, 5, 7}  # thirds, fourths, fifths, sixths and octaves
_NAMED_FORMS = {"inverted": "inversion", "augmented": "augmentation", "diminished": "diminution"}


def pattern_names(lines: Lines, patterns: Sequence[Pattern]) -> dict[Pattern, str]:
    """A different name for each pattern."""
    names = {pattern: _own_name(lines, pattern) for pattern in patterns if not pattern.source}
    names = _numbered(names)
    for pattern in patterns:
        if pattern.source:
            names[pattern] = _derived_name(lines, pattern, names[pattern.source])
    return _numbered(names)


def shape_name(steps: Sequence[int]) -> str | None:
    """What musicians call a run of steps, if they have a word for it.

    >>> shape_name([-1, 1]), shape_name([1, 1, 1, 1]), shape_name([4, -2, 2, -4])
    ('lower neighbour', 'rising scale', 'broken chord')
    """
    kinds = set(steps)
    if kinds == {0}:
        return "repeated note"
    if kinds in ({1}, {-1}):
        return f"{'rising' if steps[0] > 0 else 'falling'} {'scale' if len(steps) > 3 else 'steps'}"
    if tuple(steps) in _TURNS:
        return _TURNS[tuple(steps)]
    if len(steps) > 3 and all(a == -b for a, b in pairwise(steps)):
        return "trill" if abs(steps[0]) == 1 else "tremolo"
    degrees = {sum(steps[:count]) % 7 for count in range(len(steps) + 1)}
    in_a_triad = any(degrees <= {root, (root + 2) % 7, (root + 4) % 7} for root in degrees)
    if in_a_triad and len(degrees) > 2 and set(map(abs, steps)) <= _CHORD_STEPS:
        return "broken chord"
    return None


def _own_name(lines: Lines, pattern: Pattern) -> str:
    if pattern.role == "motif":
        return f"Motif {pattern.motif}"
    shape = shape_name(lines.steps_of(pattern)) if pattern.role in ("cell", "figure") else None
    return (shape or pattern.role).capitalize()


def _derived_name(lines: Lines, pattern: Pattern, source: str) -> str:
    if pattern.role in ("head", "fragment"):
        return f"{source}: {'head' if pattern.role == 'head' else 'part'}"
    if pattern.role == "tonal answer":
        return "Tonal answer" if source == "Subject" else f"{source}: answer"
    if pattern.role == "figure" and (shape := shape_name(lines.steps_of(pattern))):
        return shape.capitalize()
    named = pattern.change[0].isalpha()
    return f"{source}: {_NAMED_FORMS.get(pattern.change, pattern.change) if named else 'variant'}"


def _numbered(names: dict[Pattern, str]) -> dict[Pattern, str]:
    return dict(zip(names, numbered(list(names.values())), strict=True))
