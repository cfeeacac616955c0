"""The report on one piece."""
