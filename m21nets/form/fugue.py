"""Fugue: an exposition in which each voice enters with the subject, then entries and episodes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from m21nets.form.bars import Bars
from m21nets.form.outline import Part, Plan
from m21nets.motifs.results import Motif, Occurrence
from m21nets.score.piece import Piece

_LEAST_ENTRIES = 5
_LATE = 0.6  # the subject must still be heard after this share of the piece
_LEAST_SHARE = 0.15  # of the time, for the subject
_FULL_TEXTURE = 0.08  # the share of the time in which all voices must sound together
_FOURTH, _FIFTH = 5, 7  # semitones
_SHORTEST_EPISODE = 1.25  # bars; a shorter gap between entries is a link


def fugue(piece: Piece, bars: Bars, motifs: Sequence[Motif]) -> Plan | None:
    """A fugue, if a subject is answered at the fifth and goes on entering to the end."""
    subject = next((motif for motif in motifs if motif.role == "subject"), None)
    if not subject or len(subject.occurrences) < _LEAST_ENTRIES or bars.repeat_end.any():
        return None
    entries = sorted(subject.occurrences, key=lambda entry: entry.start)
    begin, length = entries[0].start, piece.end - entries[0].start
    bar = float(np.median(np.diff(bars.downbeat, append=piece.end)))
    voices = _voice_count(piece)
    exposition = _exposition(entries, voices)
    groups = _groups(entries[len(exposition) :], _SHORTEST_EPISODE * bar)
    stated = sum(_end(group) - group[0].start for group in [exposition, *groups])
    lasting = entries[-1].end >= begin + _LATE * length and stated >= _LEAST_SHARE * length
    if not lasting or not _answered_at_the_fifth(entries[0], entries[1]):
        return None

    def part(start: float, role: str, family: str | None, inner: Sequence[Part] = ()) -> Part:
        first = max(int(np.searchsorted(bars.downbeat, start + 1e-6)) - 1, 0)
        return Part(first, role, family, start, tuple(inner))

    def divide(group: list[Occurrence], roles: Sequence[str]) -> list[Part]:
        inner = []
        for entry, role, following in zip(group, roles, [*group[1:], None], strict=True):
            if not inner or entry.start > (inner[-1].start or 0):
                inner.append(part(entry.start, role, "subject"))
            if following and following.start - entry.end >= _SHORTEST_EPISODE * bar:
                inner.append(part(entry.end, "codetta", None))
        return inner if len(inner) > 1 else []

    roles = ["answer" if _answered_at_the_fifth(entries[0], e) else "subject" for e in exposition]
    parts = [part(begin, "exposition", "A", divide(exposition, roles))]
    for before, group in pairwise([exposition, *groups, []]):
        following = group[0].start if group else piece.end
        if following - _end(before) >= _SHORTEST_EPISODE * bar:
            closing = not group and following - _end(before) <= length / 6
            parts.append(part(_end(before), "coda" if closing else "episode", None))
        if group:
            roles = [
                "entry",
                *("stretto" if _overlap(*pair) else "entry" for pair in pairwise(group)),
            ]
            parts.append(part(following, "entry", "A", divide(group, roles)))
    return Plan("fugue", parts)


def _end(group: Sequence[Occurrence]) -> float:
    return max(entry.end for entry in group)


def _overlap(entry: Occurrence, following: Occurrence) -> bool:
    """Whether an entry comes well before the last has ended."""
    return following.start - entry.start < 0.65 * (entry.end - entry.start)


def _answered_at_the_fifth(subject: Occurrence, answer: Occurrence) -> bool:
    """Whether most notes lie a fourth or fifth from the subject's, in whatever octave."""
    pitch = subject.piece.notes["pitch"]
    shared = min(len(subject.notes), len(answer.notes))
    moves = (pitch[answer.notes[:shared]] - pitch[subject.notes[:shared]]) % 12
    fifths = np.isin(moves, (_FOURTH, _FIFTH))
    return bool(fifths[0] or fifths.mean() > 0.5)


def _voice_count(piece: Piece) -> int:
    """The most notes that sound together for any fair share of the time."""
    onset, end = piece.timing
    times = np.linspace(onset[0], piece.end, 499, endpoint=False)
    sounding = np.searchsorted(onset, times, "right") - np.searchsorted(
        np.sort(end), times, "right"
    )
    return max(int(np.quantile(sounding, 1 - _FULL_TEXTURE)), 2)


def _exposition(entries: list[Occurrence], voices: int) -> list[Occurrence]:
    """The first entry in each voice, as long as no long episode comes between."""
    longest_gap = 3 * (entries[1].start - entries[0].start)
    count = 2
    while count < min(voices, len(entries)) and (
        entries[count].start - entries[count - 1].end <= longest_gap
    ):
        count += 1
    return entries[:count]


def _groups(entries: list[Occurrence], episode: float) -> list[list[Occurrence]]:
    """Runs of entries with no episode between them."""
    groups: list[list[Occurrence]] = []
    for entry in entries:
        if not groups or entry.start - _end(groups[-1]) >= episode:
            groups.append([])
        groups[-1].append(entry)
    return groups
