"""Merging tied noteheads into notes."""

from collections import defaultdict, deque

import numpy as np

from m21nets.numeric.arrays import Bools, Floats

TIE_START, TIE_STOP = 1, 2  # a note in the middle of a tie has both
_MEETING_GRID = 24  # per quarter note: coarse enough to bridge the gap left by a rounded tuplet
_LONGEST_GAP = 1.0  # quarter notes


def merge_ties(
    tie: Floats, onset: Floats, duration: Floats, reach: Floats, line: tuple[Floats, Floats, Floats]
) -> Bools | None:
    """Lengthen the first head of each tie in place, and tell which heads remain (None: all).

    `reach` is when a head tied to each would start, and `line` holds pitch, part and voice.
    """
    tied = tie.nonzero()[0]
    if not len(tied):
        return None
    tied = tied[np.lexsort((duration[tied] > 0, onset[tied]))]
    begin = onset[tied]
    end = begin + duration[tied]
    lines = [column[tied].tolist() for column in line]
    begins, ends = (
        list(zip(np.rint(times * _MEETING_GRID).tolist(), *lines, strict=True))
        for times in (begin, reach[tied])
    )
    flags = tie[tied].tolist()
    starts = [head for head, flag in enumerate(flags) if flag != TIE_STOP]
    stops = [head for head, flag in enumerate(flags) if flag != TIE_START]

    # Ties may cross voices and staves, so what finds no match in its voice (time, pitch, part,
    # voice) looks in its part, and then anywhere.
    before: dict[int, int] = {}
    for width in (4, 3, 2):
        waiting: defaultdict[tuple[float, ...], deque[int]] = defaultdict(deque)
        for head in starts:
            waiting[ends[head][:width]].append(head)
        for head in stops:
            queue = waiting.get(begins[head][:width])
            if queue and queue[0] < head:
                before[head] = queue.popleft()
        stops = [head for head in stops if head not in before]
        if not stops:
            break
        starts = [head for queue in waiting.values() for head in queue]

    # An arpeggio is tied to its chord across the notes between, and encoders slip by a beat.
    loose: dict[tuple[float, ...], int] = {}
    left = [(head, False) for head in stops] + [(head, True) for head in starts if stops]
    for head, is_start in sorted(left):
        if is_start:
            loose[begins[head][1:3]] = head
            continue
        start = loose.pop(begins[head][1:3], head)
        if begin[start] < begin[head] <= end[start] + _LONGEST_GAP and end[start] <= end[head]:
            before[head] = start

    first: dict[int, int] = {}
    for head in sorted(before):
        first[head] = first.get(before[head], before[head])
    last = {opening: head for head, opening in first.items()}
    openings = list(last)
    duration[tied[openings]] = end[list(last.values())] - begin[openings]
    keep = np.ones(len(onset), bool)
    keep[tied[list(first)]] = False
    return keep
