"""Results as plain values, for JSON and CSV."""

FORMAT_VERSION = 1
