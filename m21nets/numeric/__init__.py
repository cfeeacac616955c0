"""Array helpers, probabilities and the small perceptron. Nothing here knows about music."""
