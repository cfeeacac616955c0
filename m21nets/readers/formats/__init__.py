"""One module per file format, each with `SUFFIXES` and ``read(content) -> Piece``.

A format whose files can hold several pieces also has ``split(data)``, which gives the bytes and
the first line of each. One that needs more room than `limits.MAX_MEGABYTES` sets `MEGABYTES`, and
one whose suffix other files use too has ``recognises(suffix, opening_bytes)``.
All are imported to learn their suffixes, so each loads its library only when it reads.
"""
