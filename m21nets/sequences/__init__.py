"""Suffix arrays, alignment and approximate matching. Nothing here knows about music."""
