"""Train the voice models."""
