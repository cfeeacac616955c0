import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from m21nets.sequences.matching import Pattern, Symbol, Text, find_pattern

SYMBOLS = st.one_of(
    *[st.integers(0, 3).map(lambda value: Symbol((value,)))] * 4,
    st.sampled_from([Symbol(), Symbol(optional=True)]),
)
LINES = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=12), min_size=1, max_size=3)


def text_of(lines, times=None):
    stops = np.cumsum([len(line) for line in lines])
    values = np.concatenate(lines).astype(np.int8)
    return Text(values, np.append(0, stops[:-1]), stops, lambda: np.array(times, float))


def distance(pattern, passage):
    """The textbook edit distance, under the best shift."""
    best = len(pattern.symbols) + len(passage)
    for shift in range(-3, 4) if pattern.movable else [0]:
        row = list(range(len(passage) + 1))
        for symbol in pattern.symbols:
            above, row = row, [row[0] + (not symbol.optional)]
            for j, value in enumerate(passage):
                wrong = symbol.values is not None and value - shift not in symbol.values
                row.append(min(above[j] + wrong, above[j + 1] + (not symbol.optional), row[j] + 1))
        best = min(best, row[-1])
    return best


@settings(max_examples=150)
@given(LINES, st.lists(SYMBOLS, min_size=2, max_size=6), st.booleans(), st.integers(0, 2))
def test_matches_are_true_and_no_line_is_missed(lines, symbols, movable, errors):
    pattern, text = Pattern(symbols, movable), text_of(lines)
    assume(len(pattern.definite) > errors)
    found = find_pattern(text, pattern, errors)
    for start, stop, count in zip(found.start, found.stop, found.errors, strict=True):
        assert distance(pattern, text.values[start:stop].tolist()) <= count <= errors
        assert stop <= text.stops[np.searchsorted(text.starts, start, "right") - 1]
    for line, start, stop in zip(lines, text.starts, text.stops, strict=True):
        passages = [line[i:j] for i in range(len(line)) for j in range(i + 1, len(line) + 1)]
        least = min(distance(pattern, passage) for passage in passages)
        inside = found.errors[(start <= found.start) & (found.start < stop)]
        assert inside.min(initial=errors + 1) == min(least, errors + 1)


def exactly(*values):
    return Pattern([Symbol((value,)) for value in values])


def test_exact_matches_may_overlap_and_near_ones_are_given_once():
    assert find_pattern(text_of([[1, 1, 1, 1]]), exactly(1, 1)).start.tolist() == [0, 1, 2]
    text = text_of([[0, 1, 2, 3, 4, 5, 0, 0, 9, 2, 3, 4, 5, 0, 0, 1, 2, 9, 3, 4, 5]])
    found = find_pattern(text, exactly(1, 2, 3, 4, 5), errors=2)
    assert list(zip(found.start, found.stop, found.errors, strict=True)) == [
        (1, 6, 0),
        (8, 13, 1),
        (15, 21, 1),
    ]


def test_a_wrong_duration_is_an_error_at_any_speed():
    durations = [1, 1, 2, 1, np.nan]
    symbols = [Symbol((value,), duration=time) for value, time in enumerate(durations)]
    text = text_of([[0, 1, 2, 3, 4]], times=[0, 3, 5, 9, 11])
    assert not len(find_pattern(text, Pattern(symbols, scalable=True)).start)
    assert find_pattern(text, Pattern(symbols, scalable=True), 1).errors.tolist() == [1]
    assert find_pattern(text, Pattern(symbols), 3).errors.tolist() == []
