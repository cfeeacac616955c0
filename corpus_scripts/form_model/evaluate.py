"""Measure named forms, fugues, songs and boundaries against labels.

    python -m corpus_scripts.form_model.evaluate DATA

What was held out of all fitting and tuning is reported apart from the rest.
"""

import sys
from collections import Counter
from pathlib import Path

import m21nets
from benchmarks.timing import print_table
from corpus_scripts.form_model.dataset import (
    PHRASE_LABELS,
    movements,
    songs,
    without_endings,
    without_repeat_signs,
)

SCORED_ROLES = ("development", "recapitulation", "trio", "variation")
NOT_FUGUES = {"preludes": "wtc1/wtc1p*", "chorales": "chorales/*", "sonatas": "beethoven/*"}
SIDES = {"tuned on": False, "held out": True}


def share(part, total):
    return f"{part} of {total} ({part / total:.0%})" if total else "none"


def start_counts(movement, form):
    """Whether the form is named, and how many starts are due, found, claimed and right."""
    claimed = [(each.role, each.bar) for each in form.segments if each.role in SCORED_ROLES]
    agree = [
        [role == other and abs(bar - near) <= movement.tolerance for other, near in claimed]
        for role, bar in movement.starts
    ]
    return Counter(
        movements=1,
        named=int(movement.form in (form.name or "")),
        due=len(agree),
        found=sum(map(any, agree)),
        claimed=len(claimed) if agree else 0,
        right=sum(map(any, zip(*agree, strict=True))),
    )


def named_forms(data):
    for side, held_out in SIDES.items():
        chosen = [
            each for each in movements(data / "patterns" / "form") if each.held_out == held_out
        ]
        pieces = [m21nets.read(movement.score) for movement in chosen]
        for signs, strip in (("with", without_endings), ("without", without_repeat_signs)):
            forms = (m21nets.find_form(strip(piece)) for piece in pieces)
            total = sum(map(start_counts, chosen, forms, strict=True), Counter())
            pairs = ("named", "movements"), ("found", "due"), ("right", "claimed")
            yield side, signs, *(share(total[part], total[of]) for part, of in pairs)


def fugues(data):
    for name, pattern in ({"fugues": "wtc1/wtc1f*"} | NOT_FUGUES).items():
        scores = sorted(data.glob(f"formats/kern/{pattern}.krn"))
        yield name, share(sum(m21nets.find_form(s).name == "fugue" for s in scores), len(scores))


def phrases(data):
    """The starts of the innermost segments, to the bar."""
    for name, collection in PHRASE_LABELS.items():
        total = Counter()
        for piece, starts in collection(data, held_out=True):
            bars = {segment.bar for _, segment in m21nets.find_form(piece).walk()} & set(starts)
            total += Counter(
                claimed=len(bars), right=sum(map(starts.get, bars)), due=sum(starts.values())
            )
        yield name, share(total["right"], total["due"]), share(total["right"], total["claimed"])


def verses_and_choruses(data):
    """How many songs with both are named, and how many of the sung bars given a role have it."""
    total = Counter()
    for piece, sections in songs(data, held_out=True):
        form = m21nets.find_form(piece)
        if {"verse", "chorus"} <= set(sections.values()):
            total += Counter(due=1, named=int(form.name == "verse-chorus"))
        for bar in set(piece.notes["bar"].tolist()) if sections else ():
            label = sections[
                max((first for first in sections if first <= bar), default=min(sections))
            ]
            for segment in form.segments:
                if segment.bar <= bar <= segment.last_bar:
                    total += Counter({segment.role: 1, (segment.role, label): 1})
    roles = (share(total[role, role], total[role]) for role in ("verse", "chorus"))
    yield share(total["named"], total["due"]), *roles


def main(data):
    header = "Movements", "Repeat signs", "Form named", "Starts found", "Starts right"
    print_table(header, named_forms(data))
    print_table(("Pieces", "Called fugues"), fugues(data))
    print_table(("Held-out phrases", "Starts found", "Starts right"), phrases(data))
    header = "Held-out songs named", "Bars of verse right", "Bars of chorus right"
    print_table(header, verses_and_choruses(data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
