"""Keys, harmony, motifs, form and transition recognition networks for music21.

The public names are listed in ``__init__.pyi`` and load on first use, which keeps start-up short.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
