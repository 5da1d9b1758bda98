"""From tracks to the rival readings of each round, their probabilities, and events. Knows no scores."""
