"""Fugue: an exposition in which each voice enters with the subject, then entries and episodes."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from m21nets.form.dividing import section_starts
from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.rhyme import find_rhyme
from m21nets.form.sampling import EPSILON
from m21nets.motifs.results import Motif, Occurrence
from m21nets.score.piece import Piece

_LEAST_ENTRIES = 3
# Shares of the piece.
_LATE = 0.45  # the subject must still be heard after this
_LEAST_SHARE = 0.1  # for the time in which it sounds
_FUGATO = 0.25  # with less, and a second subject brought home, it only opens like a fugue
_FULL_TEXTURE = 0.08  # for the time in which all voices sound together
_LONGEST_CODA = 1 / 6
_FOURTH, _FIFTH = 5, 7  # semitones
_SHORTEST_EPISODE = 1.25  # bars; a shorter gap between entries is a link
_LONGEST_FLOURISH = 2  # bars before the subject; after more, the fugue is only part of the piece
_LONGEST_CODETTA = 3  # times the wait for the answer
_STRETTO = 0.65  # an entry that comes before this share of the last has been heard
_PROBES = 499  # times at which voices are counted; a prime, so that they fall on all beats


def fugue(piece: Piece, outline: Outline, motifs: Sequence[Motif]) -> Plan | None:
    """A fugue, if a subject is answered at the fifth and goes on entering through the piece."""
    subject = next((motif for motif in motifs if motif.role == "subject"), None)
    if not subject or len(subject.occurrences) < _LEAST_ENTRIES:
        return None
    entries = sorted(subject.occurrences, key=lambda entry: entry.start)
    begin, length = entries[0].start, piece.end - entries[0].start
    if entries[-1].end < begin + _LATE * length or not _is_answer(entries[0], entries[1]):
        return None
    downbeats = outline.bars.downbeat
    first_bar = int(np.searchsorted(downbeats[1:], begin + EPSILON))
    if any(stop > first_bar + 1 for _, stop in outline.strains):  # a gigue, or a sonata's fugato
        return None
    episode = _SHORTEST_EPISODE * median(np.diff(downbeats, append=piece.end).tolist())
    exposition = _exposition(entries, _voice_count(piece, begin))
    groups = _groups(entries[len(exposition) :], episode)
    share = sum(_end(group) - group[0].start for group in [exposition, *groups]) / length
    if share < _LEAST_SHARE or (share < _FUGATO and find_rhyme(outline)):
        return None

    def part(start: float, role: str, family: str | None, inner: Sequence[Part] = ()) -> Part:
        first = int(np.searchsorted(downbeats[1:], start + EPSILON))
        return Part(first, role, family, start, tuple(inner))

    def single_entries(group: Sequence[Occurrence], roles: Sequence[str]) -> list[Part]:
        inner = [part(group[0].start, roles[0], "A")]
        for (before, entry), role in zip(pairwise(group), roles[1:], strict=True):
            if entry.start - before.end >= episode:
                inner.append(part(before.end, "codetta", None))
            inner.append(part(entry.start, role, "A"))
        return inner

    roles = ["answer" if _is_answer(entries[0], entry) else "subject" for entry in exposition]
    parts = [part(begin, "exposition", "A", single_entries(exposition, roles))]
    closing = _split_off_coda(piece, groups)
    for before, group in pairwise([exposition, *groups]):
        if group[0].start - _end(before) >= episode:
            parts.append(part(_end(before), "episode", None))
        roles = ["entry", *("stretto" if _overlap(*pair) else "entry" for pair in pairwise(group))]
        role = "coda" if group is closing else "entry"
        parts.append(part(group[0].start, role, "A", single_entries(group, roles)))
    if not closing and (left := piece.end - _end(entries)) >= episode:
        role = "coda" if left <= _LONGEST_CODA * length else "episode"
        parts.append(part(_end(entries), role, None))
    if first_bar > _LONGEST_FLOURISH:
        return Plan(None, [*map(Part, section_starts(outline, 0, first_bar)), *parts])
    return Plan("fugue", parts)


def _end(group: Sequence[Occurrence]) -> float:
    return max(entry.end for entry in group)


def _overlap(entry: Occurrence, following: Occurrence) -> bool:
    return following.start - entry.start < _STRETTO * (entry.end - entry.start)


def _is_answer(subject: Occurrence, entry: Occurrence) -> bool:
    """Whether its first note, or most, lie a fourth or fifth from the subject's, in any octave."""
    pitch = subject.piece.notes["pitch"]
    shared = min(len(subject.notes), len(entry.notes))
    moves = (pitch[entry.notes[:shared]] - pitch[subject.notes[:shared]]) % 12
    fifths = (moves == _FOURTH) | (moves == _FIFTH)
    return bool(fifths[0] or fifths.mean() > 0.5)


def _voice_count(piece: Piece, begin: float) -> int:
    """The most notes that sound together for any fair share of the time."""
    onset, end = piece.timing
    times = np.linspace(begin, piece.end, _PROBES, endpoint=False)
    begun, ended = (np.searchsorted(edges, times, "right") for edges in (onset, np.sort(end)))
    return int(np.sort(begun - ended)[-int(_FULL_TEXTURE * _PROBES)])


def _exposition(entries: list[Occurrence], voices: int) -> list[Occurrence]:
    """The first entry in each voice, as long as no long episode comes between."""
    longest_gap = _LONGEST_CODETTA * (entries[1].start - entries[0].start)
    exposition = entries[:2]
    for entry in entries[2:voices]:
        if entry.start - exposition[-1].end > longest_gap:
            break
        exposition.append(entry)
    return exposition


def _groups(entries: list[Occurrence], episode: float) -> list[list[Occurrence]]:
    """Runs of entries with no episode between them."""
    groups: list[list[Occurrence]] = []
    for entry in entries:
        if not groups or entry.start - _end(groups[-1]) >= episode:
            groups.append([])
        groups[-1].append(entry)
    return groups


def _split_off_coda(piece: Piece, groups: list[list[Occurrence]]) -> list[Occurrence] | None:
    """Make the entries over a final pedal note a group of their own, and return it."""
    onset, end = piece.timing
    last_chord = np.flatnonzero(end >= onset[-1] + EPSILON)
    pedal = (
        onset[last_chord[piece.notes["pitch"][last_chord].argmin()]] if len(last_chord) else np.inf
    )
    closing = [entry for entry in groups[-1] if entry.start >= pedal] if groups else []
    if not closing:
        return None
    earlier = groups.pop()[: -len(closing)]
    groups += [earlier, closing] if earlier else [closing]
    return closing
