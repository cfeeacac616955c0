"""Viewpoints, the transition recognition (TR) network, and its maps."""
