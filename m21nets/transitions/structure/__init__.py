"""The structure map: how a piece is built, from cells through motifs and segments to the whole.

`lines` holds the network of the voices' steps. `motifs`, `figures` and `cells` choose its patterns,
`passages` groups the segments of the form, and `building` joins them all in a `graph`.
"""
