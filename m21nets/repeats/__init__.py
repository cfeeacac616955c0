"""Passages that come back in all their voices. Motifs and form are both built on them."""
