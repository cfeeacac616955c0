"""Viewpoints turn a piece into sequences of symbols.

To add one, write a function in `melodic` (a symbol per note) or `vertical` (a symbol per moment)
and enter it in the table at the foot of that file.
"""
