"""Motifs, chosen from the repeats of the TR network.

`finding` runs the steps. `melodies` lays the voices end to end, `salience` rates each note, and
`seeds` picks figures among the repeats. `scanning`, `comparing` and `matching` find where each
recurs, which gives `candidates`. `subjects`, `countersubjects` and `figuration` find the `patterns`
on which a fugue or a prelude is built. `ranking` chooses a short list, `split_voices` completes it,
and `describing` and `kinds` make the `results`.
"""
