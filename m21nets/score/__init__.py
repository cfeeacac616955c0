"""The note table, and pitches, keys, bars and times as values."""
