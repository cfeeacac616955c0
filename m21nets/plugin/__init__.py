"""Adapters to music21's own interfaces, which is why their methods are in camelCase."""
