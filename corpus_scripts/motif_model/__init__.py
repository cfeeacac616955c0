"""Training and evaluating the networks that separate voices and rank motifs."""
