"""What sets groups of pieces apart."""
