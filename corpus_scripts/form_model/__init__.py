"""Fitting and measuring the search for forms."""
