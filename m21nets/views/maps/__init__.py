"""Maps drawn for musicians, as plain shapes that need no matplotlib.

`drawing` lays out the `cards` of the nodes in `rows`. A card's `staff` is set from a `rhythm` with
the signs of a music `font`. `svg` writes the `shapes`, and `plots.shapes` paints them on axes.
"""
