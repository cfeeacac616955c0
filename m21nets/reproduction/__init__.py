"""The published claims about the three models, measured again, and their figures."""
