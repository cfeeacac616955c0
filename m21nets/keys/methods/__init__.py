"""One module per method of `find_key`, each with ``weigh(piece) -> Evidence``.

A method is called by the name of its module, with hyphens for underscores.
"""
