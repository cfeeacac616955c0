"""One module per command, each with a click command called `command`.

``m21nets --help`` imports them all, so they import numpy and the rest only when they run.
"""
