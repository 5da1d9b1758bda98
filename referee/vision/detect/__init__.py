"""From frames to observations: what each look shows, with probabilities. Knows no rounds."""
