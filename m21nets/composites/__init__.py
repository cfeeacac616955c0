"""Composites, which are 12-vectors over pitch classes, and the autoassociator."""
