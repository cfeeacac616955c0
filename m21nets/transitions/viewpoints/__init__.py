"""Viewpoints turn a piece into sequences of symbols.

To add one, write a function in `melodic` (a symbol per note), `vertical` (a symbol per moment) or
`harmonic` (a symbol per chord or key), and enter it in the table at the foot of that file.
"""
