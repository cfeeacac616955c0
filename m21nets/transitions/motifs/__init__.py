"""Motifs and repeated sections, chosen from the repeats of the TR network.

`finding` runs the steps in order: `melodies` lays the voices end to end, `salience` rates each
note, `seeds` picks figures among the repeats, `scanning` and `matching` find where each recurs,
`ranking` chooses among them and `kinds` says how each occurrence is changed.
"""
