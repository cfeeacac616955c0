"""One module per file format, each with `SUFFIXES` and ``read(data, origin) -> pieces``.

All of them are imported to learn their suffixes, so each loads its library only when it reads.
"""
