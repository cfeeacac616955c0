"""Value units, the networks that learn scales with them, and what those networks find."""
