"""Repeated sections, segments and named forms."""
