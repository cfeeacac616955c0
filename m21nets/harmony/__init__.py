"""Chords, Roman numerals and cadences."""
