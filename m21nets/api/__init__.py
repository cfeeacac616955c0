"""The public functions. This is the only layer in which a source becomes a `Piece`."""
