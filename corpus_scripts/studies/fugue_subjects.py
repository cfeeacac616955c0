"""The subjects of fugues, such as those of the Well-Tempered Clavier.

python fugue_subjects.py FILE...

Kern files of the 48 are in the repository humdrum-tools/bach-wtc, named wtc1f01.krn and so on.
"""

import sys
from collections import Counter

import numpy as np

import m21nets


def main(*sources: str) -> None:
    for source in sources:
        piece = m21nets.read(source)
        for subject in m21nets.find_motifs(piece, top=1):
            notes = piece.notes[subject.statement.notes]
            kinds = Counter(entry.kind for entry in subject.occurrences)
            print(f"{piece.name} ({m21nets.find_key(piece)})")
            print("  Subject:", *piece.note_names(subject.statement.notes))
            print(f"  {len(notes)} notes over {np.ptp(notes['pitch'])} semitones")
            print("  Entries in bars", ", ".join(str(entry.bar) for entry in subject.occurrences))
            print("  of which", ", ".join(f"{n} {kind}" for kind, n in kinds.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
