"""Motifs, chosen from the repeats of the TR network.

`finding` runs the steps. For sections: `chords`, then `returns`, then `sections`. For motifs:
`melodies` lays the voices end to end, `salience` rates each note, `seeds` picks figures among the
repeats, `scanning`, `comparing` and `matching` find where each recurs, `subjects` deals with
fugues, `ranking` chooses a short list, and `describing`, `kinds` and `strays` make the results.
"""
