"""Train the card classifier."""
