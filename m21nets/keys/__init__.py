"""The key and mode of a piece, and its local keys."""
