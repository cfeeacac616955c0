"""How alike whole melodies are, and the families that they form."""
