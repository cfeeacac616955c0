"""The figures of the reproduction. Each function returns a matplotlib `Figure`."""
