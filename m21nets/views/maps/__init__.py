"""Maps drawn for musicians, as plain shapes that need no matplotlib.

`drawing` puts the `cards` of the nodes in `rows` on a `page`. A card's `staff` is set from a
`rhythm` with the signs of a music `font`.
`svg` writes the `shapes`, and `plots.shapes` paints them on axes.
"""
