"""Viewpoints, the transition recognition (TR) network, its maps, and motifs."""
